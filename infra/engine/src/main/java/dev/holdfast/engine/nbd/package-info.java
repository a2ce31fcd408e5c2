/** The NBD protocol on Netty: a server for the frontends, and a client of the replica servers. */
@NullMarked
package dev.holdfast.engine.nbd;

import org.jspecify.annotations.NullMarked;
