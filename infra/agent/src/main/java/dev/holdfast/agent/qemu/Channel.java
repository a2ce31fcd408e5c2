package dev.holdfast.agent.qemu;

import dev.holdfast.host.process.Deadline;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Bytes to and from a peer, each within a deadline. */
interface Channel {
    void write(byte[] bytes, Deadline deadline) throws IOException;

    ByteBuffer read(int count, Deadline deadline) throws IOException;
}
