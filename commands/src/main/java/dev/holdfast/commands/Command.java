package dev.holdfast.commands;

/** A request to one aggregate. */
public interface Command {
    String aggregateId();
}
