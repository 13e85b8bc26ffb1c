package dev.checkgate.telemetry;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.AccessMode;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.spi.FileSystemProvider;

/**
 * A file of lines. It is opened by name for each batch, so it can be renamed, emptied or deleted at
 * any time, with no signal.
 */
public final class LogFile implements DecisionLog.Disk {
  private final Path path;

  /** Creates the file if need be, and fails now if it cannot be written. */
  public LogFile(Path path) throws IOException {
    this.path = path;
    vet(path);
    append(ByteBuffer.allocate(0));
  }

  /** Fails as the constructor would, and creates nothing. */
  public static void vet(Path path) throws IOException {
    FileSystemProvider files = path.getFileSystem().provider();
    if (Files.isRegularFile(path)) {
      files.checkAccess(path, AccessMode.READ, AccessMode.WRITE);
    } else if (Files.exists(path)) {
      // Opening a pipe waits for a reader, and closing it after a batch would send that reader
      // away.
      throw new IOException("not a regular file");
    } else {
      files.checkAccess(path.toAbsolutePath().resolveSibling("."), AccessMode.WRITE);
    }
  }

  @Override
  public void append(ByteBuffer lines) throws IOException {
    try (var file = FileChannel.open(path, CREATE, APPEND)) {
      if (file.size() > 0 && endsInTornLine()) {
        file.write(ByteBuffer.wrap(new byte[] {'\n'}));
      }
      while (lines.hasRemaining()) {
        file.write(lines);
      }
    }
  }

  /** A full disk or a crash leaves part of a line, which must not swallow the next one. */
  private boolean endsInTornLine() throws IOException {
    try (var file = FileChannel.open(path)) {
      var last = ByteBuffer.allocate(1);
      return file.read(last, Math.max(0, file.size() - 1)) == 1 && last.get(0) != '\n';
    } catch (NoSuchFileException renamedJustNow) {
      return false;
    }
  }
}
