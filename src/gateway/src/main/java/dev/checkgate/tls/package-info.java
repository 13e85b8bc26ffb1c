/** TLS contexts from Spring's SSL bundles, renewed in place. */
@NullMarked
package dev.checkgate.tls;

import org.jspecify.annotations.NullMarked;
