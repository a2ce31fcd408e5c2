/**
 * What the engine decides about a volume's requests and replicas. It has no socket, thread or clock, so the simulation runs it. Each
 * volume's objects are used by one thread.
 */
@NullMarked
package dev.holdfast.engine.replication;

import org.jspecify.annotations.NullMarked;
