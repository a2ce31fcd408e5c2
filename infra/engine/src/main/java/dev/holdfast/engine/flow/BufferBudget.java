package dev.holdfast.engine.flow;

import dev.holdfast.commands.value.Size;
import java.util.concurrent.atomic.AtomicLong;

/** The bytes of buffers that all volumes may hold together, beyond the little that each always may. Any thread can use it. */
public final class BufferBudget {
    private final AtomicLong freeBytes;

    public BufferBudget(Size total) {
        this.freeBytes = new AtomicLong(total.bytes());
    }

    public boolean tryReserve(long bytes) {
        return bytes == 0 || freeBytes.getAndUpdate(free -> free >= bytes ? free - bytes : free) >= bytes;
    }

    public void release(long bytes) {
        if (bytes != 0) {
            freeBytes.addAndGet(bytes);
        }
    }
}
