package dev.checkgate.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.grpc.HandlerRegistry;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCallHandler;
import io.grpc.ServerMethodDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;

/** grpc-java's real server and client, with text for messages. */
public final class GrpcPeers implements AutoCloseable {
  private static final MethodDescriptor.Marshaller<String> TEXT =
      new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(String value) {
          return new ByteArrayInputStream(value.getBytes(UTF_8));
        }

        @Override
        public String parse(InputStream stream) {
          try {
            return new String(stream.readAllBytes(), UTF_8);
          } catch (IOException unreadable) {
            throw new UncheckedIOException(unreadable);
          }
        }
      };

  private final Server server;
  private final String url;
  private final List<ManagedChannel> channels = new ArrayList<>();
  private volatile ServerCallHandler<String, String> handler;

  /** Starts a server that gives every method to the handler. */
  public GrpcPeers(ServerCallHandler<String, String> first) throws IOException {
    handler = first;
    var everyMethod =
        new HandlerRegistry() {
          @Override
          public ServerMethodDefinition<?, ?> lookupMethod(String name, String authority) {
            return ServerMethodDefinition.create(
                method(name, MethodDescriptor.MethodType.SERVER_STREAMING), handler);
          }
        };
    server =
        NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
            .fallbackHandlerRegistry(everyMethod)
            .build()
            .start();
    url = "h2c://127.0.0.1:" + server.getPort();
  }

  public static MethodDescriptor<String, String> method(
      String name, MethodDescriptor.MethodType type) {
    return MethodDescriptor.newBuilder(TEXT, TEXT).setFullMethodName(name).setType(type).build();
  }

  public void handle(ServerCallHandler<String, String> next) {
    handler = next;
  }

  public String url() {
    return url;
  }

  public void stopServer() throws InterruptedException {
    server.shutdownNow().awaitTermination();
  }

  public ManagedChannel clientOf(int port) {
    channels.add(
        NettyChannelBuilder.forAddress(
                new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
            .usePlaintext()
            .build());
    return channels.get(channels.size() - 1);
  }

  @Override
  public void close() {
    channels.forEach(ManagedChannel::shutdownNow);
    server.shutdownNow();
  }
}
