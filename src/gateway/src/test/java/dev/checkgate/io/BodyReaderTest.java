package dev.checkgate.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.checkgate.check.MemoryBudget;
import dev.checkgate.check.Outcome;
import dev.checkgate.core.Cause;
import dev.checkgate.core.RefusedException;
import dev.checkgate.protocol.PlainHttp;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.Unpooled;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.buffer.DataBuffer;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import org.springframework.core.io.buffer.NettyDataBufferFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class BodyReaderTest {
  private static final int LIMIT = 200_000;
  private static final int CAPACITY = 1_000_000;

  private final Random random = new Random(3);
  private final MemoryBudget budget = new MemoryBudget(CAPACITY);

  @Test
  void aReaderThatOutlivesItsBodyHoldsNoneOfIt() {
    var reader = new BodyReader(-1, LIMIT, PlainHttp.INSTANCE, new MemoryBudget(CAPACITY).open());
    var body =
        new WeakReference<>(
            reader
                .collect(Flux.just(DefaultDataBufferFactory.sharedInstance.wrap(new byte[100])))
                .block());
    await()
        .until(
            () -> {
              System.gc();
              return body.get() == null;
            });
    assertThat(reader.isEmpty()).isTrue();
  }

  @Test
  void anyChunkingGivesTheBodyOrARefusalAndReleasesEveryBuffer() {
    List<MemoryBudget.Account> open = new ArrayList<>();
    int read = 0;
    for (int i = 0; i < 500; i++) {
      byte[] sent = new byte[random.nextInt(random.nextBoolean() ? 10_000 : 250_000)];
      random.nextBytes(sent);
      List<ByteBuf> handedOver = new ArrayList<>();
      var account = budget.open();
      open.add(account);
      Object result =
          new BodyReader(
                  random.nextBoolean() ? sent.length : -1, LIMIT, PlainHttp.INSTANCE, account)
              .collect(chunks(sent, handedOver))
              .cast(Object.class)
              .onErrorResume(
                  RefusedException.class, rejected -> Mono.just(Outcome.refusal(rejected)))
              .block();
      if (result instanceof byte[] body) {
        assertThat(body).isEqualTo(sent).hasSizeLessThanOrEqualTo(LIMIT);
        read++;
      } else if (!result.equals(Outcome.refusal(Cause.MEMORY))) {
        assertThat(sent).hasSizeGreaterThan(LIMIT);
      }
      assertThat(handedOver).allMatch(buffer -> buffer.refCnt() == 0);
      assertThat(budget.held()).isBetween(0L, (long) CAPACITY);
      if (open.size() > 20) {
        open.remove(random.nextInt(open.size())).close();
      }
    }
    open.forEach(MemoryBudget.Account::close);
    open.forEach(MemoryBudget.Account::close);
    assertThat(budget.held()).isZero();
    assertThat(read).as("the small half always fits").isGreaterThan(250);
  }

  @Test
  void largeBodiesLeaveAQuarterToOrdinaryOnes() {
    assertThat(budget.open().tryCharge(CAPACITY * 3 / 4)).isTrue();
    assertThat(budget.open().tryCharge(MemoryBudget.ORDINARY_BYTES + 1)).isFalse();
    assertThat(budget.open().tryCharge(MemoryBudget.ORDINARY_BYTES)).isTrue();
  }

  private Flux<DataBuffer> chunks(byte[] bytes, List<ByteBuf> handedOver) {
    var buffers = new NettyDataBufferFactory(ByteBufAllocator.DEFAULT);
    return Flux.generate(
        () -> 0,
        (from, sink) -> {
          int length = Math.min(bytes.length - from, 1 + random.nextInt(20_000));
          if (length == 0) {
            sink.complete();
          } else {
            ByteBuf chunk = Unpooled.wrappedBuffer(bytes, from, length);
            handedOver.add(chunk);
            sink.next(buffers.wrap(chunk));
          }
          return from + length;
        });
  }
}
