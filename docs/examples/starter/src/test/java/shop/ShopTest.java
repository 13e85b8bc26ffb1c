package shop;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.http.MediaType;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.HttpServerErrorException.GatewayTimeout;
import org.springframework.web.client.RestClient;

class ShopTest {
  /** The fraud service never answers about an order called "hang". */
  private static void score(HttpExchange exchange) throws IOException {
    if (!new String(exchange.getRequestBody().readAllBytes(), UTF_8).contains("hang")) {
      byte[] answer = "{\"risk\":1}".getBytes(UTF_8);
      exchange.getResponseHeaders().add("Content-Type", "application/json");
      exchange.sendResponseHeaders(200, answer.length);
      exchange.getResponseBody().write(answer);
      exchange.close();
    }
  }

  @Test
  void anOrderIsScoredOrRefusedAndAPreviewDoesWithout() throws IOException {
    assertFalse(ClassUtils.isPresent("org.springframework.web.reactive.DispatcherHandler", null));
    HttpServer fraud = HttpServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    fraud.createContext("/check", ShopTest::score);
    fraud.start();
    try (var shop =
        SpringApplication.run(
            Shop.class,
            "--server.address=127.0.0.1",
            "--server.port=0",
            "--checkgate.guards.fraud.sla=3s",
            "--fraud.url=http://127.0.0.1:" + fraud.getAddress().getPort())) {
      var client =
          RestClient.create(
              "http://127.0.0.1:" + shop.getEnvironment().getProperty("local.server.port"));
      assertEquals("{\"risk\":1}", client.post().uri("/orders/1").retrieve().body(String.class));
      assertEquals(
          "{\"unscored\":\"timeout\"}",
          client.get().uri("/orders/hang/preview").retrieve().body(String.class));

      var refusal =
          assertThrows(
              GatewayTimeout.class,
              () ->
                  client
                      .post()
                      .uri("/orders/hang")
                      .accept(MediaType.APPLICATION_JSON)
                      .retrieve()
                      .toBodilessEntity());
      assertEquals(
          MediaType.APPLICATION_PROBLEM_JSON, refusal.getResponseHeaders().getContentType());
      assertTrue(refusal.getResponseBodyAsString().contains("\"reason\":\"timeout\""));
    } finally {
      fraud.stop(0);
    }
  }
}
