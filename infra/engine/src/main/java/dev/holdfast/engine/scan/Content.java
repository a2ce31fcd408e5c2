package dev.holdfast.engine.scan;

/** What a chunk of a layer turned out to be. Only data is put in the reader's buffer. */
public enum Content {
    DATA,
    ZEROES,
    UNREADABLE
}
