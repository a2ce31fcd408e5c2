package dev.holdfast.backup.controlplane;

import dev.holdfast.api.audit.Digest;

/**
 * A run of events, stored as lines of an audit export. The hash chain makes its name stand for its content and for all before it.
 *
 * @param full whether it was cut for its size, and so is never merged
 */
record Segment(long first, Digest last, boolean full) {
    static final String FOLDER = "segments/";

    String name() {
        return FOLDER + first + "-" + last.position() + "-" + last.hash();
    }
}
