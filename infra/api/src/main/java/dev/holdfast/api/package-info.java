/** The HTTP API and the agent protocol: their types, their JSON and a client for each. */
@NullMarked
package dev.holdfast.api;

import org.jspecify.annotations.NullMarked;
