package dev.checkgate.route;

import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the longest match for a path. It is a tree of path segments, so a look-up takes no longer
 * with many entries than with one. It does not change once built.
 */
public final class PathTree<T> {
  /**
   * A path's entry.
   *
   * @param subpath what follows the entry's prefix, as the caller wrote it
   */
  public record Match<T>(T value, String subpath) {}

  private final class Node {
    final Map<String, Node> children = new HashMap<>();
    @Nullable T exact;
    @Nullable T prefix;
  }

  private final Node root = new Node();

  public PathTree(Map<RoutePath, T> entries) {
    entries.forEach(
        (path, value) -> {
          Node node = root;
          for (String segment : path.segments()) {
            node = node.children.computeIfAbsent(segment, absent -> new Node());
          }
          if (path.isPrefix()) {
            node.prefix = value;
          } else {
            node.exact = value;
          }
        });
  }

  /**
   * Segments are compared decoded, so that escaping a letter does not lead a check past its entry.
   *
   * @param path a valid path, still encoded
   */
  public @Nullable Match<T> find(String path) {
    T longest = null;
    int longestEnd = 0;
    int end = 0;
    for (Node node = root; node != null; ) {
      if (node.prefix != null) {
        longest = node.prefix;
        longestEnd = end;
      }
      if (end == path.length()) {
        if (node.exact != null) {
          return new Match<>(node.exact, "");
        }
        break;
      }
      int start = end + 1;
      int slash = path.indexOf('/', start);
      end = slash < 0 ? path.length() : slash;
      node = node.children.get(RoutePath.decode(path.substring(start, end)));
    }
    return longest == null ? null : new Match<>(longest, path.substring(longestEnd));
  }
}
