package dev.checkgate.wiring;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The objects with state that one reading of the settings uses. Each is filed under the values that
 * it was made from, and the next reading takes it over if those are the same.
 */
final class Parts implements AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(Parts.class);

  private record Key(Class<?> type, List<?> madeFrom) {}

  private final Map<Key, Object> inUse = new LinkedHashMap<>();
  private final Map<Key, Object> earlier = new HashMap<>();

  /** An empty set that may take over from this one. */
  Parts successor() {
    var next = new Parts();
    next.earlier.putAll(inUse);
    return next;
  }

  boolean canTakeOver(Class<?> type, List<?> madeFrom) {
    return earlier.containsKey(new Key(type, madeFrom));
  }

  <T> T takeOverOrMake(Class<T> type, List<?> madeFrom, Supplier<T> make) {
    Object kept = earlier.get(new Key(type, madeFrom));
    return add(type, madeFrom, kept != null ? type.cast(kept) : make.get());
  }

  <T> T add(Class<T> type, List<?> madeFrom, T part) {
    inUse.put(new Key(type, madeFrom), part);
    return part;
  }

  /** Those that the other set does not use. */
  Parts without(Parts other) {
    var rest = new Parts();
    rest.inUse.putAll(inUse);
    rest.inUse.entrySet().removeIf(part -> part.getValue().equals(other.inUse.get(part.getKey())));
    return rest;
  }

  /** The same parts, with no hold on those that came before. */
  Parts alone() {
    return without(new Parts());
  }

  /** The newest first, because it may use an older one. */
  @Override
  public void close() {
    List<Object> parts = new ArrayList<>(inUse.values());
    Collections.reverse(parts);
    for (Object part : parts) {
      try {
        if (part instanceof AutoCloseable open) {
          open.close();
        }
      } catch (Exception failure) {
        log.warn("Closing a {} failed", part.getClass().getSimpleName(), failure);
      }
    }
  }
}
