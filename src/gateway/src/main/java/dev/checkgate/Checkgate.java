package dev.checkgate;

import dev.checkgate.cli.CheckConfigCommand;
import dev.checkgate.cli.DemoCommand;
import dev.checkgate.cli.ServeCommand;
import dev.checkgate.cli.SimulateCommand;
import dev.checkgate.lifecycle.Logs;
import dev.checkgate.settings.StartupException;
import dev.checkgate.tools.load.LoadCommand;
import dev.checkgate.tools.load.SizeCommand;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** The entry point. */
@Command(
    name = "checkgate",
    description = "A gateway that answers every check inside its SLA.",
    mixinStandardHelpOptions = true,
    versionProvider = Checkgate.Version.class,
    scope = ScopeType.INHERIT,
    subcommands = {
      ServeCommand.class,
      CheckConfigCommand.class,
      DemoCommand.class,
      SimulateCommand.class,
      LoadCommand.class,
      SizeCommand.class
    })
public final class Checkgate {
  private static final Set<String> OWN_OPTIONS = Set.of("-h", "--help", "-V", "--version");

  private Checkgate() {}

  public static void main(String[] args) {
    // Leak detection samples stack traces, and the tests do it instead. The default allocator
    // fell back to fresh direct buffers under load. Each showed in the profile.
    System.getProperties().putIfAbsent("io.netty.leakDetection.level", "disabled");
    System.getProperties().putIfAbsent("io.netty.allocator.type", "pooled");
    Logs.quietLibraries();
    boolean noCommand =
        args.length == 0 || (args[0].startsWith("-") && !OWN_OPTIONS.contains(args[0]));
    String[] line =
        noCommand
            ? Stream.concat(Stream.of("serve"), Stream.of(args)).toArray(String[]::new)
            : args;
    System.exit(
        new CommandLine(new Checkgate())
            .setExpandAtFiles(false)
            .setExecutionExceptionHandler(
                (error, command, parsed) -> {
                  if (!(error instanceof StartupException)) {
                    throw error;
                  }
                  command.getErr().println("Checkgate cannot start:");
                  command
                      .getErr()
                      .println(String.valueOf(error.getMessage()).indent(2).stripTrailing());
                  return CommandLine.ExitCode.USAGE;
                })
            .execute(line));
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      return new String[] {"Checkgate " + Checkgate.class.getPackage().getImplementationVersion()};
    }
  }
}
