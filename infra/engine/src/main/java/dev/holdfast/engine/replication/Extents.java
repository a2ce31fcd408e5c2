package dev.holdfast.engine.replication;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/** The answer to a status request, as NBD has it: for each extent in turn, its length and its flags. They may cover less than was asked. */
public final class Extents {
    public static final int ENTRY_BYTES = 8;
    public static final int READS_AS_ZERO = 2;

    private Extents() {}

    /** Always true, as it promises nothing about the bytes. */
    public static ByteBuf unknown(int length) {
        return Unpooled.copyInt(length, 0);
    }
}
