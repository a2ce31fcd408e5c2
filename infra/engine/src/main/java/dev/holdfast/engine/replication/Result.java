package dev.holdfast.engine.replication;

/** How a request ended. */
public enum Result {
    OK,
    IO_ERROR,
    NO_SPACE,
    /** The request made no sense. */
    INVALID,
    /** Its connection ended first, so it may or may not take effect. */
    CLOSED
}
