package dev.holdfast.api.http;

/** The answer to a change. */
public record ChangeResult(OperationInfo operation) {}
