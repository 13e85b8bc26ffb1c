package dev.checkgate.settings;

import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.unit.DataSize;

/** The value that each setting has in the end, and where that comes from. */
public final class EffectiveSettings {
  private static final String DEFAULT = "default";

  /** Spring Boot's own keys that bear on the gateway. They are listed only if they are given. */
  private static final Pattern BOOTS =
      Pattern.compile(
          "(server\\.ssl|logging|spring\\.(ssl|config|profiles))\\..*|spring\\.application\\.name");

  private record Entry(List<String> values, String source) {}

  private final Map<String, Entry> entries = new LinkedHashMap<>();
  private final Set<String> given = new HashSet<>();
  private final Origins origins;

  public EffectiveSettings(Settings settings, ConfigurableEnvironment environment) {
    origins = new Origins(environment);
    settings.routes().forEach(this::addRoute);
    addAll(RouteSettings.TOP_LEVEL, settings.properties());
    addPorts(settings);
    addAll(TracingSettings.OTLP, settings.tracing().otlp());
    addAll(TracingSettings.SAMPLING, settings.tracing().sampling());
    origins
        .givenKeys(BOOTS)
        .forEach(key -> add(key, environment.resolvePlaceholders(origins.valueOf(key))));
  }

  private void addRoute(RouteSettings route) {
    RouteProperties properties = route.properties();
    addAll(route.prefix(), properties);
    addDerived(route, "validator.timeout", properties.timeout(), "sla");

    addDerived(route, "backup.timeout", route.backup().timeout(), "validator.timeout");
    addDerived(route, "bulkhead.max-wait", properties.maxWait(), "sla");
    addDerived(
        route,
        "rate-limit.burst",
        properties.rateLimit().burstOrDefault(),
        "rate-limit.per-second");
    addDerived(route, "blocking.threads", properties.blockingThreads(), "bulkhead.max-concurrent");
    for (String key : route.inherited()) {
      String source = origins.sourceOf(RouteSettings.TOP_LEVEL + "." + key).orElse(DEFAULT);
      entries.computeIfPresent(
          route.key(key),
          (name, own) ->
              own.source().startsWith("follows")
                  ? own
                  : new Entry(own.values(), "inherited, " + source));
    }
  }

  private void addDerived(RouteSettings route, String key, Object value, String from) {
    entries.computeIfPresent(
        route.key(key),
        (name, own) ->
            own.values().isEmpty() ? new Entry(texts(value), "follows " + route.key(from)) : own);
  }

  private void addPorts(Settings settings) {
    Ports ports = settings.ports();

    add("server.address", ports.traffic().getHostString(), InstanceVariables.LISTEN_ADDR);
    add("server.port", ports.traffic().getPort(), InstanceVariables.LISTEN_ADDR);
    add("server.max-http-request-header-size", DataSize.ofBytes(ports.maxHeaderBytes()));
    add("server.netty.idle-timeout", ports.idleTimeout());
    InetSocketAddress management = ports.management();
    add("management.server.address", management == null ? null : management.getHostString());
    add("management.server.port", management == null ? -1 : management.getPort());
    add(InstanceVariables.BACKEND_NAME, settings.name());
  }

  private void addAll(String prefix, Record section) {
    for (RecordComponent part : section.getClass().getRecordComponents()) {
      String key = prefix + "." + DataObjectPropertyName.toDashedForm(part.getName());
      ReflectionUtils.makeAccessible(part.getAccessor());
      Object value = ReflectionUtils.invokeMethod(part.getAccessor(), section);
      if (value instanceof Record inner) {
        addAll(key, inner);
      } else if (HeaderSettings.isSection(key) && value instanceof Map<?, ?> headers) {
        headers.forEach((name, text) -> add(key + "." + name, text));
      } else if (!key.equals(NamedRoutes.PREFIX)) {
        add(key, value);
      }
    }
  }

  private void add(String key, @Nullable Object value) {
    add(key, value, key);
  }

  private void add(String key, @Nullable Object value, String otherName) {
    Optional<String> source = origins.sourceOf(key).or(() -> origins.sourceOf(otherName));
    source.ifPresent(found -> given.add(key));
    entries.put(key, new Entry(texts(value), source.orElse(DEFAULT)));
  }

  private static List<String> texts(@Nullable Object value) {
    if (value instanceof Collection<?> several) {
      return several.stream().map(EffectiveSettings::text).toList();
    }
    return value == null ? List.of() : List.of(text(value));
  }

  /** As an operator would write it. */
  private static String text(Object value) {
    if (value instanceof Duration time) {
      long nanos = time.toNanos();
      boolean seconds = nanos % 1_000_000_000 == 0;
      return BigDecimal.valueOf(nanos, seconds ? 9 : 6).stripTrailingZeros().toPlainString()
          + (seconds ? "s" : "ms");
    }
    if (value instanceof DataSize size && size.toBytes() % 1024 == 0) {
      return size.toKilobytes() % 1024 == 0 ? size.toMegabytes() + "MB" : size.toKilobytes() + "KB";
    }
    return value instanceof Enum<?> ? value.toString().toLowerCase(Locale.ROOT) : value.toString();
  }

  /** Of the keys that the operator gave in either; the others only follow from those. */
  public List<String> keysThatDifferFrom(EffectiveSettings other) {
    return Stream.concat(entries.keySet().stream(), other.entries.keySet().stream())
        .distinct()
        .filter(key -> given.contains(key) || other.given.contains(key))
        .filter(key -> !Objects.equals(valuesOf(key), other.valuesOf(key)))
        .toList();
  }

  private @Nullable List<String> valuesOf(String key) {
    Entry entry = entries.get(key);
    return entry == null ? null : entry.values();
  }

  /** One line for each setting, with secrets masked. Those that were set come first. */
  public List<String> lines() {
    List<String> lines = new ArrayList<>(List.of("# Set"));
    entries.keySet().stream().filter(given::contains).map(this::line).forEach(lines::add);
    lines.addAll(List.of("", "# Not set"));
    entries.keySet().stream()
        .filter(key -> !given.contains(key))
        .map(this::line)
        .forEach(lines::add);
    return lines;
  }

  private String line(String key) {
    Entry entry = Objects.requireNonNull(entries.get(key));
    String value =
        entry.values().stream()
            .map(each -> Secrets.masked(key, each))
            .collect(Collectors.joining(","))
            .replaceAll("\\R", "\\\\n");
    return "%-59s # %s".formatted(key + "=" + value, entry.source());
  }
}
