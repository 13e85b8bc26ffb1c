package shop;

import dev.checkgate.core.Priority;
import dev.checkgate.core.RefusedException;
import dev.checkgate.spring.Guards;
import java.util.Map;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestAttribute;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.support.RestClientAdapter;
import org.springframework.web.service.annotation.PostExchange;
import org.springframework.web.service.invoker.HttpServiceProxyFactory;

/** A shop that asks a slow fraud service about each order. */
@SpringBootApplication
@RestController
public class Shop {
  record Order(String id) {}

  interface Fraud {
    @PostExchange("/check")
    Map<String, Object> score(
        @RequestBody Order order, @RequestAttribute(Guards.PRIORITY) Priority priority);
  }

  private final Fraud fraud;

  Shop(Guards guards, @Value("${fraud.url}") String url) {
    RestClient client =
        RestClient.builder().baseUrl(url).requestInterceptor(guards.interceptor("fraud")).build();
    fraud =
        HttpServiceProxyFactory.builderFor(RestClientAdapter.create(client))
            .build()
            .createClient(Fraud.class);
  }

  /** An order needs its score. A refusal is left uncaught, and becomes a problem document. */
  @PostMapping("/orders/{id}")
  Map<String, Object> place(@PathVariable String id) {
    return fraud.score(new Order(id), Priority.CRITICAL);
  }

  /** A preview can do without, so it makes way for orders. */
  @GetMapping("/orders/{id}/preview")
  Map<String, Object> preview(@PathVariable String id) {
    try {
      return fraud.score(new Order(id), Priority.SHEDDABLE);
    } catch (RefusedException refused) {
      return Map.of("unscored", refused.reason().label());
    }
  }

  public static void main(String[] args) {
    SpringApplication.run(Shop.class, args);
  }
}
