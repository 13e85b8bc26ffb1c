package dev.checkgate.settings;

import dev.checkgate.core.Priority;
import dev.checkgate.route.CallerNames;
import dev.checkgate.route.Classifier;
import dev.checkgate.route.RoutePath;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads a route's {@code priority.*} and {@code caller.*} settings. */
final class Classifiers {

  private Classifiers() {}

  /**
   * Builds the route's classifier.
   *
   * @param certificates whether callers are asked for a client certificate
   * @throws StartupException if a setting is wrong; the message quotes no caller's name
   */
  static Classifier of(RouteSettings route, boolean certificates) {
    RouteProperties.Priorities given = route.properties().priority();
    RouteProperties.Caller caller = route.properties().caller();
    String callerHeader = header(route.key("caller.header"), caller.header());
    CallerNames names =
        callerHeader == null && !certificates
            ? null
            : new CallerNames(callerHeader, caller.reveal());
    Map<RoutePath, Priority> byPath = new HashMap<>();
    Map<String, Priority> byCaller = new HashMap<>();
    for (Priority priority : List.of(Priority.CRITICAL, Priority.SHEDDABLE)) {
      var assigned = priority == Priority.CRITICAL ? given.critical() : given.sheddable();
      String key = route.key("priority." + priority.label());
      assigned
          .paths()
          .forEach(path -> assign(byPath, path(key + ".paths", path), priority, key + ".paths"));
      assigned.callers().forEach(name -> assign(byCaller, name, priority, key + ".callers"));
      if (assigned.callers().contains("")) {
        throw new StartupException(key + ".callers has an empty name.");
      }
      if (names == null && !assigned.callers().isEmpty()) {
        throw new StartupException(
            key + ".callers needs " + route.key("caller.header") + " or server.ssl.client-auth.");
      }
    }
    return new Classifier(
        header(route.key("priority.header"), given.header()), byPath, byCaller, names);
  }

  private static <K> void assign(
      Map<K, Priority> assigned, K entry, Priority priority, String key) {
    if (assigned.getOrDefault(entry, priority) != priority) {
      throw new StartupException(key + " has an entry that is also critical.");
    }
    assigned.put(entry, priority);
  }

  private static RoutePath path(String key, String text) {
    try {
      return RoutePath.parse(text);
    } catch (IllegalArgumentException malformed) {
      throw new StartupException(key + " (" + text + ") " + malformed.getMessage() + ".");
    }
  }

  private static @Nullable String header(String key, String name) {
    if (!name.isEmpty() && !HeaderSettings.NAME.matcher(name).matches()) {
      throw new StartupException(key + " must be the name of one header, such as X-Priority.");
    }
    return name.isEmpty() ? null : name;
  }
}
