package dev.holdfast.engine.replication;

/** Work that is under way, and has to hear of changes to the members. */
interface Task {
    /** Does whatever the members now call for. It may be called at any time. */
    void resume();

    default void tick(long millis) {}

    /** It has been ended from outside, and lets go of its buffers. */
    default void abandon() {}
}
