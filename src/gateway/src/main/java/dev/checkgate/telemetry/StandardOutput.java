package dev.checkgate.telemetry;

import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The decision log for a container that has no disk. It shares the stream's lock with the other
 * log, so lines stay whole.
 */
public final class StandardOutput implements DecisionLog.Disk {
  /** As a setting, it means the process's output on every system. */
  public static final String PATH = "/dev/stdout";

  @Override
  @SuppressWarnings("SystemOut")
  public void append(ByteBuffer lines) throws IOException {
    System.out.write(lines.array(), lines.arrayOffset() + lines.position(), lines.remaining());
    if (System.out.checkError()) {
      throw new IOException("standard output is closed or full");
    }
    lines.position(lines.limit());
  }
}
