package dev.holdfast.api.http;

import dev.holdfast.commands.value.Actor;

/** The caller, as the audit trail names it, and its role: {@code viewer}, {@code operator} or {@code admin}. */
public record WhoAmI(Actor actor, String role) {}
