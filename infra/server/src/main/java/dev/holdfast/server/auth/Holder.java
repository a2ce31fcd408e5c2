package dev.holdfast.server.auth;

import dev.holdfast.commands.value.Actor;

/** Whose a token is. A node's {@code id} is its node ID. */
record Holder(String id, Role role, Actor actor, String name) {}
