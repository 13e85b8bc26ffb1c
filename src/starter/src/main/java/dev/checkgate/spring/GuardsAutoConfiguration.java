package dev.checkgate.spring;

import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;

/** Offers {@link Guards}. Spring Boot finds it by itself. */
@AutoConfiguration
public final class GuardsAutoConfiguration {
  GuardsAutoConfiguration() {}

  @Bean
  @Lazy(false) // So that a wrong setting always stops start-up.
  Guards checkgateGuards(Environment environment) {
    return new Guards(GuardsProperties.read(environment));
  }

  @Bean
  @ConditionalOnWebApplication
  RefusalAdvice checkgateRefusalAdvice() {
    return new RefusalAdvice();
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static final class Metrics {
    /** Late, so that using a guard makes no registry before Boot has set it up. */
    @Bean
    SmartInitializingSingleton checkgateMetrics(
        Guards guards, ObjectProvider<MeterRegistry> registries) {
      return () -> registries.ifUnique(registry -> guards.watch(new GuardMetrics(registry)::bind));
    }
  }
}
