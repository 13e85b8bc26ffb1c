package dev.checkgate.telemetry;

import dev.checkgate.io.EventLoops;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import java.net.InetSocketAddress;
import java.time.Duration;
import org.springframework.http.server.reactive.ReactorHttpHandlerAdapter;
import org.springframework.web.reactive.function.server.HandlerStrategies;
import org.springframework.web.reactive.function.server.RouterFunction;
import org.springframework.web.reactive.function.server.RouterFunctions;
import org.springframework.web.reactive.function.server.ServerResponse;
import org.springframework.web.server.handler.ResponseStatusExceptionHandler;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;

/** The management port. It has its own event loop, so it answers under any load. */
public final class ManagementServer implements AutoCloseable {
  private static final int MAX_CONNECTIONS = 100;

  private final EventLoops loops = new EventLoops("management", 1);
  private final ChannelGroup connections = new DefaultChannelGroup(loops.group().next());
  private final DisposableServer server;

  public ManagementServer(InetSocketAddress address, RouterFunction<ServerResponse> routes) {
    // Pages are bytes, so there are no codecs to load.
    var strategies =
        HandlerStrategies.empty().exceptionHandler(new ResponseStatusExceptionHandler()).build();

    try {
      server =
          HttpServer.create()
              .runOn(loops.group())
              .bindAddress(() -> address)
              .doOnChannelInit((observer, channel, remote) -> connections.add(channel))
              .maxConnections(MAX_CONNECTIONS)
              .idleTimeout(Duration.ofSeconds(75))
              .handle(
                  new ReactorHttpHandlerAdapter(RouterFunctions.toHttpHandler(routes, strategies)))
              .bindNow();
    } catch (RuntimeException notBound) {
      loops.close();
      throw notBound;
    }
  }

  public InetSocketAddress address() {
    return (InetSocketAddress) server.address();
  }

  @Override
  public void close() {
    server.disposeNow();
    connections.close().awaitUninterruptibly(); // Stopping the loop does not always close them.
    loops.close();
  }
}
