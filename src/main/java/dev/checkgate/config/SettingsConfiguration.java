package dev.checkgate.config;

import dev.checkgate.tls.TlsContexts;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;

/** The settings at start-up. It needs SSL bundles. */
@Configuration(proxyBeanMethods = false)
class SettingsConfiguration {
  @Bean
  TlsContexts tlsContexts(SslBundles bundles) {
    return new TlsContexts(bundles);
  }

  @Bean
  Settings settings(ConfigurableEnvironment environment, TlsContexts contexts) {
    return Settings.read(environment, contexts);
  }
}
