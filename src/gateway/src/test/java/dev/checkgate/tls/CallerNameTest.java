package dev.checkgate.tls;

import static org.assertj.core.api.Assertions.assertThat;

import dev.checkgate.support.StubValidator;
import dev.checkgate.support.TestGateway;
import io.netty.pkitesting.X509Bundle;
import java.net.URI;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.ssl.DefaultSslBundleRegistry;

class CallerNameTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                | spiffe://shop/cart |           | spiffe://shop/cart
          O=SPIRE,C=US      | spiffe://shop/cart | cart.shop | spiffe://shop/cart
          O=a\\,CN\\=b      | spiffe://shop/cart |           | spiffe://shop/cart
          O=Shop            |                    | cart.shop | cart.shop
          O=Shop            |                    |           | O=Shop
          O=Shop,CN=cart    | spiffe://shop/cart | cart.shop | O=Shop,CN=cart
          """)
  void aCertificateWithoutACommonNameGoesByItsAlternativeName(
      String subject, String uri, String host, String name) throws Exception {
    var ours = new Authority("ours");
    X509Bundle certificate =
        ours.issue(
            names -> {
              if (host != null) {
                names.addSanDnsName(host);
              }
              return (uri == null ? names : names.addSanUriName(URI.create(uri))).subject(subject);
            });
    try (var validator = new StubValidator();
        var gateway =
            new TestGateway(
                new DefaultSslBundleRegistry("in", ours.trustedBy(ours.issue("localhost"))),
                "validator.urls=" + validator.url("http"),
                "--server.ssl.bundle=in",
                "--server.ssl.client-auth=need",
                "priority.critical.callers[0]=" + name)) {
      new Peer(ours, "TLSv1.3").show(certificate).call(gateway.port());
      assertThat(gateway.metric("checkgate_priority_checks_total", "critical")).isOne();
    }
  }
}
