package dev.checkgate;

import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The entry point. */
@Command(name = "checkgate", mixinStandardHelpOptions = true)
public final class Checkgate {
  private Checkgate() {}

  public static void main(String[] args) {
    System.exit(new CommandLine(new Checkgate()).execute(args));
  }
}
