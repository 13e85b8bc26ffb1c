package dev.checkgate.route;

import dev.checkgate.core.Priority;
import dev.checkgate.core.Standing;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Gives a check its priority and its caller. The operator's word about the caller counts first,
 * then that about the path, and only then the check's own header.
 */
public final class Classifier {
  /** What servers commonly skip in a path: empty and dot segments, and parameters. */
  private static final Pattern IGNORED = Pattern.compile("/(?:\\.|%2[eE])?(?=/)|;[^/]*");

  private final @Nullable String priorityHeader;
  private final PathTree<Priority> byPath;
  private final Map<String, Priority> byCaller;
  private final @Nullable CallerNames names;
  private final boolean hasPaths;
  private final boolean hasPriorities;

  /**
   * @param priorityHeader null if no header is trusted
   * @param names null if callers are not told apart
   */
  public Classifier(
      @Nullable String priorityHeader,
      Map<RoutePath, Priority> byPath,
      Map<String, Priority> byCaller,
      @Nullable CallerNames names) {
    this.priorityHeader = priorityHeader;
    this.byPath = new PathTree<>(byPath);
    this.byCaller = Map.copyOf(byCaller);
    this.names = names;
    this.hasPaths = !byPath.isEmpty();
    this.hasPriorities = priorityHeader != null || !byPath.isEmpty() || !byCaller.isEmpty();
  }

  public boolean hasPriorities() {
    return hasPriorities;
  }

  public boolean hasCallers() {
    return names != null;
  }

  /**
   * Classifies one check.
   *
   * @param headers all that were sent, since a Connection header could hide some from the rest
   * @param subject gives that of the client certificate, or an empty one
   */
  public Standing classify(String path, HttpHeaders headers, Supplier<String> subject) {
    if (names == null && !hasPriorities) {
      return Standing.ORDINARY;
    }
    String named = names == null ? "" : lastValue(headers, names.header());
    String name = named.isEmpty() && names != null ? subject.get() : named;
    String label = names == null ? null : names.labelOf(name);
    Priority assigned = assignedTo(name, path);
    if (assigned != null) {
      return new Standing(assigned, label);
    }
    Priority asked = Priority.of(lastValue(headers, priorityHeader));
    return new Standing(asked, label, asked == Priority.SHEDDABLE);
  }

  private @Nullable Priority assignedTo(String caller, String path) {
    Priority assigned = byCaller.get(caller);
    if (assigned != null || !hasPaths) {
      return assigned;
    }
    PathTree.Match<Priority> match = byPath.find(IGNORED.matcher(path).replaceAll(""));
    return match == null ? null : match.value();
  }

  /** A proxy that adds its own line to a visitor's adds it last. */
  private static String lastValue(HttpHeaders headers, @Nullable String name) {
    List<String> values = name == null ? List.of() : headers.getAll(name);
    return values.isEmpty() ? "" : values.get(values.size() - 1).strip();
  }
}
