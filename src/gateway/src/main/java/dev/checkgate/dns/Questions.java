package dev.checkgate.dns;

import io.netty.channel.ChannelFuture;
import io.netty.handler.codec.dns.DnsQuestion;
import io.netty.handler.codec.dns.DnsRecordType;
import io.netty.handler.codec.dns.DnsResponseCode;
import io.netty.resolver.dns.DnsNameResolverException;
import io.netty.resolver.dns.DnsQueryLifecycleObserver;
import io.netty.resolver.dns.DnsQueryLifecycleObserverFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Notes which questions of one look-up a name server answered. Netty's result does not tell "no
 * such address" from a query that was lost or refused.
 */
final class Questions implements DnsQueryLifecycleObserverFactory {
  private record Question(String name, DnsRecordType type) {}

  private final Set<Question> asked = ConcurrentHashMap.newKeySet();
  private final Set<Question> answered = ConcurrentHashMap.newKeySet();

  LookUp result(List<InetAddress> found) {
    if (asked.isEmpty() && found.isEmpty()) {
      return LookUp.FAILED;
    }
    Set<DnsRecordType> unknown = new HashSet<>();
    asked.stream()
        .filter(each -> !answered.contains(each))
        .forEach(each -> unknown.add(each.type()));
    found.forEach(address -> unknown.remove(LookUp.kindOf(address)));
    return new LookUp(found, unknown);
  }

  @Override
  public DnsQueryLifecycleObserver newDnsQueryLifecycleObserver(DnsQuestion query) {
    var question = new Question(query.name(), query.type());
    asked.add(question);
    return new Query(question);
  }

  private final class Query implements DnsQueryLifecycleObserver {
    private final Question question;
    private boolean awaitsReply;

    Query(Question question) {
      this.question = question;
    }

    @Override
    public void queryWritten(InetSocketAddress server, ChannelFuture write) {
      awaitsReply = true;
    }

    /** An error such as SERVFAIL. The next server is asked, if there is one. */
    @Override
    public DnsQueryLifecycleObserver queryNoAnswer(DnsResponseCode code) {
      awaitsReply = false;
      return this;
    }

    /** To Netty, NXDOMAIN and an empty answer are failures too. */
    @Override
    public void queryFailed(Throwable cause) {
      if (awaitsReply && !(cause instanceof DnsNameResolverException)) {
        answered.add(question);
      }
    }

    @Override
    public void querySucceed() {
      answered.add(question);
    }

    @Override
    public DnsQueryLifecycleObserver queryCNAMEd(DnsQuestion alias) {
      answered.add(question);
      return newDnsQueryLifecycleObserver(alias);
    }

    @Override
    public DnsQueryLifecycleObserver queryRedirected(List<InetSocketAddress> servers) {
      return this;
    }

    @Override
    public void queryCancelled(int queriesLeft) {}
  }
}
