package dev.checkgate.bench.cloudgateway;

import java.util.concurrent.Semaphore;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.cloud.gateway.filter.GatewayFilter;
import org.springframework.cloud.gateway.route.RouteLocator;
import org.springframework.cloud.gateway.route.builder.RouteLocatorBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.http.HttpStatus;

/** A plain route, and one with a fixed limit for the overload scenario. */
@SpringBootApplication
public class CloudGatewaySubject {
  public static void main(String[] args) {
    SpringApplication.run(CloudGatewaySubject.class, args);
  }

  @Bean
  RouteLocator routes(
      RouteLocatorBuilder builder,
      @Value("${validator}") String validator,
      @Value("${tuned-limit}") int tunedLimit) {
    GatewayFilter limit = limit(new Semaphore(tunedLimit));
    return builder
        .routes()
        .route("check", route -> route.path("/check").uri(validator))
        .route(
            "tuned",
            route -> route.path("/check/tuned").filters(all -> all.filter(limit)).uri(validator))
        .route(
            "health",
            route -> route.path("/healthz").filters(all -> all.setStatus(200)).uri("no://op"))
        .build();
  }

  /** An event loop may not wait for a permit, so this refuses at once. */
  private static GatewayFilter limit(Semaphore permits) {
    return (exchange, chain) -> {
      if (permits.tryAcquire()) {
        return chain.filter(exchange).doFinally(signal -> permits.release());
      }
      exchange.getResponse().setStatusCode(HttpStatus.TOO_MANY_REQUESTS);
      return exchange.getResponse().setComplete();
    };
  }
}
