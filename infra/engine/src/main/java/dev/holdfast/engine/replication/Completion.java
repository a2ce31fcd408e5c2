package dev.holdfast.engine.replication;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/** Takes the answer to one request, once. */
public interface Completion {
    /** {@code data} is only lent. It is empty unless a read or a status request has succeeded. */
    void complete(Result result, ByteBuf data);

    default void complete(Result result) {
        complete(result, Unpooled.EMPTY_BUFFER);
    }
}
