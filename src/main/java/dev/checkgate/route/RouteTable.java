package dev.checkgate.route;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds the route with the longest match for a path. It is a tree of path segments, so a look-up
 * takes no longer with many routes than with one. It does not change once built.
 */
public final class RouteTable {
  /**
   * A path's route.
   *
   * @param subpath what follows the route's prefix, as the caller wrote it
   */
  public record Match(Route route, String subpath) {}

  private static final class Node {
    final Map<String, Node> children = new HashMap<>();
    @Nullable Route exact;
    @Nullable Route prefix;
  }

  private final Node root = new Node();

  /** No two routes may have the same path. */
  public RouteTable(List<Route> routes) {
    for (Route route : routes) {
      Node node = root;
      for (String segment : route.path().segments()) {
        node = node.children.computeIfAbsent(segment, absent -> new Node());
      }
      if (route.path().isPrefix()) {
        node.prefix = route;
      } else {
        node.exact = route;
      }
    }
  }

  /**
   * Segments are compared decoded, so that escaping a letter does not lead a check past its route.
   *
   * @param path a valid path, still encoded
   */
  public @Nullable Match find(String path) {
    if (path.equals(RoutePath.HEALTH)) {
      return null;
    }
    Route longest = null;
    int longestEnd = 0;
    int end = 0;
    for (Node node = root; node != null; ) {
      if (node.prefix != null) {
        longest = node.prefix;
        longestEnd = end;
      }
      if (end == path.length()) {
        if (node.exact != null) {
          return new Match(node.exact, "");
        }
        break;
      }
      int start = end + 1;
      int slash = path.indexOf('/', start);
      end = slash < 0 ? path.length() : slash;
      node = node.children.get(RoutePath.decode(path.substring(start, end)));
    }
    return longest == null ? null : new Match(longest, path.substring(longestEnd));
  }
}
