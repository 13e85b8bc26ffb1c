package dev.checkgate.wiring;

import dev.checkgate.settings.Settings;
import dev.checkgate.tls.TlsContexts;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.ssl.PropertiesSslBundle;
import org.springframework.boot.autoconfigure.ssl.SslProperties;
import org.springframework.boot.io.ApplicationResourceLoader;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.io.ResourceLoader;

/** The settings at start-up. It needs SSL bundles. */
@Configuration(proxyBeanMethods = false)
class SettingsConfiguration {
  @Bean
  TlsContexts tlsContexts(
      SslBundles bundles, ObjectProvider<SslProperties> properties, ResourceLoader resources) {
    // The warm-up's gateway has no properties, since its bundle is not in files.
    SslProperties.Bundles files = properties.getIfAvailable(SslProperties::new).getBundle();
    // As in Boot's auto-configuration, where a bare path is a file.
    ResourceLoader loader = ApplicationResourceLoader.get(resources, true);
    return new TlsContexts(
        bundles,
        name -> {
          var pem = files.getPem().get(name);
          if (pem != null) {
            return PropertiesSslBundle.get(pem, loader);
          }
          var jks = files.getJks().get(name);
          return jks != null ? PropertiesSslBundle.get(jks, loader) : bundles.getBundle(name);
        });
  }

  @Bean
  Settings settings(ConfigurableEnvironment environment, TlsContexts contexts) {
    return Settings.read(environment, contexts);
  }
}
