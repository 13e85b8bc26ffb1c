package dev.checkgate.route;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Every route, by its path. It does not change once built. */
public final class RouteTable {
  private final PathTree<Route> routes;

  /** No two routes may have the same path. */
  public RouteTable(List<Route> routes) {
    this.routes =
        new PathTree<>(routes.stream().collect(Collectors.toMap(Route::path, route -> route)));
  }

  /** The route with the longest match for a path that is still encoded. */
  public PathTree.@Nullable Match<Route> find(String path) {
    return path.equals(RoutePath.HEALTH) ? null : routes.find(path);
  }
}
