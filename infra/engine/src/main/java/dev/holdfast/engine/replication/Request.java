package dev.holdfast.engine.replication;

import dev.holdfast.engine.state.StateRecord;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;

/**
 * A request of a client to the engine, or of the engine to a replica.
 *
 * @param flags with the values that NBD gives them
 * @param data a write's bytes, which the receiver retains if it needs them later
 */
public record Request(Command command, long offset, int length, int flags, ByteBuf data) {
    /** The write is durable before it is answered. */
    public static final int FUA = 1;

    /** The zeroes keep their space. */
    public static final int NO_HOLE = 2;

    /** Only the first extent is wanted. */
    public static final int ONE_EXTENT = 8;

    public static final Request FLUSH = of(Command.FLUSH, 0, 0);

    public static final Request LOAD = of(Command.LOAD, 0, StateRecord.BYTES);

    /** There is no discard. It leaves the bytes open, so replicas could differ, and zeroes free the same space. */
    public enum Command {
        READ,
        WRITE,
        ZERO,
        FLUSH,
        /** Answered with {@link Extents}. */
        STATUS,
        /** Reads the replica's state record. It fails if the replica has none. */
        LOAD,
        /** Replaces the replica's state record, durably. It does nothing if the replica has none. */
        STORE
    }

    public static Request of(Command command, long offset, int length) {
        return new Request(command, offset, length, 0, Unpooled.EMPTY_BUFFER);
    }

    public static Request write(long offset, ByteBuf data) {
        return new Request(Command.WRITE, offset, data.readableBytes(), 0, data);
    }

    public static Request store(StateRecord record) {
        return new Request(Command.STORE, 0, StateRecord.BYTES, FUA, Unpooled.wrappedBuffer(record.toBytes()));
    }

    public boolean changesData() {
        return command == Command.WRITE || command == Command.ZERO;
    }
}
