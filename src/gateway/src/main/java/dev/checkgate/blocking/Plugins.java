package dev.checkgate.blocking;

import dev.checkgate.blocking.BlockingCheck.Answer;
import dev.checkgate.check.Request;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.util.ClassUtils;
import org.springframework.util.function.ThrowingFunction;

/** The blocking checks in an operator's jars, run in turn until one answers. */
public final class Plugins implements BlockingCheck, AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Plugins.class);

  private final URLClassLoader loader;
  private final List<BlockingCheck> checks = new ArrayList<>();

  /**
   * Loads every check that the jars list.
   *
   * @param places jars, or folders of jars
   * @throws IllegalArgumentException if a jar is missing, a check does not load or there is none
   */
  public Plugins(List<Path> places) {
    loader = loaderOf(places);
    // JDBC drivers and many SDKs look for their parts through the context class loader.
    ClassLoader before = ClassUtils.overrideThreadContextClassLoader(loader);
    try {
      forEachListed(loader, provider -> checks.add(provider.get()));
    } catch (IllegalArgumentException unusable) {
      close();
      throw unusable;
    } finally {
      ClassUtils.overrideThreadContextClassLoader(before);
    }
    checks.forEach(check -> log.info("Blocking check {} is loaded", check.getClass().getName()));
  }

  /** Fails as the constructor would, as far as that shows without running the checks' code. */
  public static void vet(List<Path> places) {
    URLClassLoader loader = loaderOf(places);
    try {
      forEachListed(loader, provider -> {});
    } finally {
      closeLogged(loader);
    }
  }

  private static void forEachListed(
      ClassLoader loader, Consumer<ServiceLoader.Provider<BlockingCheck>> action) {
    try {
      var listed = ServiceLoader.load(BlockingCheck.class, loader).stream().toList();
      if (listed.isEmpty()) {
        throw new IllegalArgumentException(
            "no jar lists a check in META-INF/services/" + BlockingCheck.class.getName());
      }
      listed.forEach(action);
    } catch (ServiceConfigurationError | LinkageError broken) {
      throw new IllegalArgumentException(
          broken.getMessage() + ": " + NestedExceptionUtils.getMostSpecificCause(broken), broken);
    }
  }

  /** Equal for as long as the places hold the same jars, unchanged. */
  public static List<?> versionOf(List<Path> places) {
    return jarsIn(places).stream()
        .map(Path::toFile)
        .map(jar -> List.of(jar, jar.length(), jar.lastModified()))
        .toList();
  }

  private static List<Path> jarsIn(List<Path> places) {
    List<Path> jars = new ArrayList<>();
    for (Path place : places) {
      if (!Files.exists(place)) {
        throw new IllegalArgumentException(place + " does not exist");
      }
      try (Stream<Path> files = Files.walk(place, 1, FileVisitOption.FOLLOW_LINKS)) {
        files.filter(file -> file.toString().endsWith(".jar")).sorted().forEach(jars::add);
      } catch (IOException unreadable) {
        throw new IllegalArgumentException(place + " cannot be read: " + unreadable, unreadable);
      }
    }
    return jars;
  }

  private static URLClassLoader loaderOf(List<Path> places) {
    URL[] urls =
        jarsIn(places).stream()
            .map(ThrowingFunction.of((Path jar) -> jar.toUri().toURL()))
            .toArray(URL[]::new);
    return new URLClassLoader(urls, BlockingCheck.class.getClassLoader());
  }

  @Override
  public Optional<Answer> check(Request request) throws Exception {
    Thread.currentThread().setContextClassLoader(loader);
    for (BlockingCheck check : checks) {
      Optional<Answer> answer = check.check(request);
      if (answer.isPresent()) {
        return answer;
      }
    }
    return Optional.empty();
  }

  @Override
  public void close() {
    for (BlockingCheck check : checks) {
      if (check instanceof AutoCloseable closeable) {
        closeLogged(closeable);
      }
    }
    closeLogged(loader);
  }

  private static void closeLogged(AutoCloseable open) {
    try {
      open.close();
    } catch (Exception failure) {
      log.warn("Closing {} threw {}", open.getClass().getName(), failure.getClass().getName());
    }
  }
}
