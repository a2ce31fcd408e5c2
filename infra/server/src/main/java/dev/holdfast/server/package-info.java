/** The control plane on Quarkus: Axon's wiring, the HTTP API, the agents' protocol and the Kafka feed. */
@NullMarked
package dev.holdfast.server;

import org.jspecify.annotations.NullMarked;
