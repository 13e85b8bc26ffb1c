package dev.checkgate.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.checkgate.blocking.BlockingCheck;
import dev.checkgate.check.Request;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;

/** A blocking check that always throws. */
public final class ThrowingCheck implements BlockingCheck {
  @Override
  public Optional<Answer> check(Request request) {
    throw new IllegalStateException();
  }

  /** Writes a jar that lists this check, whose class is on the test's own path. */
  public static Path jarIn(Path folder) throws IOException {
    Path jar = folder.resolve("throwing.jar");
    try (var out = new JarOutputStream(Files.newOutputStream(jar))) {
      out.putNextEntry(new JarEntry("META-INF/services/" + BlockingCheck.class.getName()));
      out.write(ThrowingCheck.class.getName().getBytes(UTF_8));
    }
    return jar;
  }
}
