package dev.holdfast.server.http.common;

import io.smallrye.common.annotation.Blocking;
import jakarta.ws.rs.core.Application;

/** Every route uses the database, so each runs on a worker thread, even one that answers later. A route that names no media type answers in JSON. */
@Blocking
public final class HoldfastApi extends Application {}
