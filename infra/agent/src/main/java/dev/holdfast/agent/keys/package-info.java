/** The node's keys for NBD: fetching them, and keeping them where TLS reads them. */
@NullMarked
package dev.holdfast.agent.keys;

import org.jspecify.annotations.NullMarked;
