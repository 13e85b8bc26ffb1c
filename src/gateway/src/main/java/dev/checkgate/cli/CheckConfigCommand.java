package dev.checkgate.cli;

import dev.checkgate.wiring.ConfigCheck;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Unmatched;

@Command(
    name = "check-config",
    description = "Vets the settings of 'serve', and prints each with its source.",
    customSynopsis = "checkgate check-config [--KEY=VALUE...]",
    footer = {
      "",
      "It takes the flags, variables and files of 'serve', binds no port and calls",
      "nobody. Secrets are masked. The exit code is 0, or 2 for a mistake."
    })
public final class CheckConfigCommand implements Callable<Integer> {
  @Unmatched private List<String> flags = new ArrayList<>();

  @Override
  public Integer call() throws InterruptedException {
    return Launcher.start(
        ConfigCheck.class,
        flags,
        context -> {},
        context -> {
          context.getBean(ConfigCheck.class).lines().forEach(System.out::println);
          return CommandLine.ExitCode.OK;
        });
  }
}
