package dev.checkgate.tools.load;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.stream.Stream;
import picocli.CommandLine;

/** One run of a command, without its warm-up unless the arguments ask for it. */
record Invocation(int exitCode, String out, String err) {
  static Invocation of(Tool command, Object... arguments) {
    var out = new StringWriter();
    var err = new StringWriter();
    int exitCode =
        new CommandLine(command)
            .setOverwrittenOptionsAllowed(true)
            .setOut(new PrintWriter(out))
            .setErr(new PrintWriter(err))
            .execute(
                Stream.concat(Stream.of("--warm-up=0s"), Stream.of(arguments))
                    .map(String::valueOf)
                    .toArray(String[]::new));
    return new Invocation(exitCode, out.toString(), err.toString());
  }
}
