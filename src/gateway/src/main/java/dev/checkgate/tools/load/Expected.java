package dev.checkgate.tools.load;

import static dev.checkgate.tools.load.Tool.require;

import dev.checkgate.protocol.GrpcStatus;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The statuses that count as an answer.
 *
 * @param names HTTP codes and classes such as {@code 2xx}, or gRPC's names
 */
record Expected(List<String> names) {
  /** These ask for less load, so to the gateway they are never on time. */
  private static final Set<String> BUSY = Set.of("429", "503");

  /** Without any names, it is 2xx or OK. */
  static Expected of(List<String> given, boolean grpc) {
    List<String> names = given.stream().map(String::strip).distinct().toList();
    for (String name : names) {
      if (grpc) {
        require(
            Stream.of(GrpcStatus.values()).anyMatch(status -> status.name().equals(name)),
            "With --grpc, --expect takes names such as OK,PERMISSION_DENIED, not '" + name + "'");
      } else {
        require(
            name.matches("[2-5](\\d\\d|xx)"),
            "--expect takes statuses from 200 to 599, or classes, such as 2xx,422, not '"
                + name
                + "'");
      }
    }
    return new Expected(names.isEmpty() ? List.of(grpc ? "OK" : "2xx") : names);
  }

  boolean includes(String status) {
    return names.contains(status)
        || (!BUSY.contains(status) && names.contains(status.charAt(0) + "xx"));
  }

  String label() {
    return String.join(",", names);
  }
}
