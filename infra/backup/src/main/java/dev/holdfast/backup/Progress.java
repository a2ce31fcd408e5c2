package dev.holdfast.backup;

import dev.holdfast.commands.value.Size;

/** Is told how far through the volume an operation is, on the operation's own thread. Throwing ends the operation. */
@FunctionalInterface
public interface Progress {
    Progress NONE = (done, whole) -> {};

    void at(Size done, Size whole);
}
