package dev.checkgate.route;

import dev.checkgate.check.Priority;
import dev.checkgate.check.Request;
import dev.checkgate.check.Standing;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives a check its priority and its caller. The operator's word about the caller counts first,
 * then that about the path, and only then the check's own header.
 */
public final class Classifier {
  private final @Nullable String priorityHeader;
  private final PathTree<Priority> byPath;
  private final Map<String, Priority> byCaller;
  private final @Nullable CallerNames names;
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
   * @param subject gives that of the client certificate, or an empty one
   */
  public Standing classify(Request request, Supplier<String> subject) {
    if (names == null) {
      return hasPriorities ? new Standing(priorityOf(request, ""), null) : Standing.ORDINARY;
    }
    String name = names.nameOf(request, subject);
    return new Standing(priorityOf(request, name), names.labelOf(name));
  }

  private Priority priorityOf(Request request, String caller) {
    Priority assigned = byCaller.get(caller);
    if (assigned != null) {
      return assigned;
    }
    PathTree.Match<Priority> match = byPath.find(request.path());
    if (match != null) {
      return match.value();
    }
    return priorityHeader == null
        ? Priority.NORMAL
        : Priority.of(request.headers().get(priorityHeader));
  }
}
