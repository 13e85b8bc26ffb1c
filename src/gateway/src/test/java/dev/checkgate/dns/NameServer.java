package dev.checkgate.dns;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Locale;
import java.util.function.BiFunction;

/** A name server on loopback whose answers the test gives. */
final class NameServer implements AutoCloseable {
  static final int A = 1;

  /** A response code and addresses of any kind, with a long TTL. */
  record Reply(int code, List<String> addresses) {
    static final Reply LOST = new Reply(-1, List.of());
    static final Reply SERVFAIL = new Reply(2, List.of());
    static final Reply NXDOMAIN = new Reply(3, List.of());
    static final Reply REFUSED = new Reply(5, List.of());

    static Reply of(String... addresses) {
      return new Reply(0, List.of(addresses));
    }
  }

  private final DatagramSocket socket = new DatagramSocket(0, InetAddress.getLoopbackAddress());

  /** Given the name, as it is on the wire, and the record type. */
  volatile BiFunction<String, Integer, Reply> behaviour;

  NameServer() throws IOException {
    new Thread(this::serve).start();
  }

  InetSocketAddress address() {
    return (InetSocketAddress) socket.getLocalSocketAddress();
  }

  private void serve() {
    try {
      while (true) {
        var query = new DatagramPacket(new byte[512], 512);
        socket.receive(query);
        answer(query);
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void answer(DatagramPacket query) throws IOException {
    String text = new String(query.getData(), ISO_8859_1);
    int end = text.indexOf(0, 12) + 5;
    int type = text.charAt(end - 3);
    Reply reply = behaviour.apply(text.substring(12, end - 5).toLowerCase(Locale.ROOT), type);
    List<byte[]> records =
        reply.addresses().stream()
            .map(NetUtil::createByteArrayFromIpAddressString)
            .filter(address -> (address.length == 4) == (type == A))
            .toList();
    var out = ByteBuffer.allocate(512).put(query.getData(), 0, 2);
    out.putShort((short) (0x8180 | reply.code())).putInt(1 << 16 | records.size()).putInt(0);
    out.put(query.getData(), 12, end - 12);
    for (byte[] address : records) {
      out.putShort((short) 0xC00C).putInt(type << 16 | 1).putInt(3600);
      out.putShort((short) address.length).put(address);
    }
    if (!reply.equals(Reply.LOST)) {
      socket.send(new DatagramPacket(out.array(), out.position(), query.getSocketAddress()));
    }
  }

  @Override
  public void close() {
    socket.close();
  }
}
