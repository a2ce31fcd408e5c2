package dev.holdfast.engine.nbd;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.CompositeByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.RecvByteBufAllocator;
import java.io.EOFException;
import java.net.ProtocolException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Hands a connection's bytes to whoever expects them, in frames of the expected length. A frame is a view of the buffers that the socket
 * was read into, so no payload is copied. While nobody expects anything, it soon stops reading. Any failure ends this connection alone.
 */
final class FrameReader extends ChannelInboundHandlerAdapter {
    /** Reading a little ahead is how the end of a connection is noticed. */
    private static final int READ_AHEAD_BYTES = 64 << 10;

    /** A shorter read is added to the last buffer, or a peer that sent single bytes would hold a buffer for each. */
    private static final int SHORT_BYTES = 1 << 10;

    private static final RecvByteBufAllocator BUFFERS = new AdaptiveRecvByteBufAllocator(4 << 10, 16 << 10, 256 << 10);

    private final Channel channel;
    private final Deque<ByteBuf> buffers = new ArrayDeque<>();
    private int bufferedBytes;
    private int expectedBytes;
    private @Nullable Step next;
    private boolean delivering;
    private Consumer<Throwable> whenEnded = cause -> {};
    private @Nullable Throwable ending;

    interface Step {
        /** The frame is only lent. */
        void take(ByteBuf frame) throws ProtocolException;
    }

    private FrameReader(Channel channel) {
        this.channel = channel;
    }

    static FrameReader on(Channel channel) {
        FrameReader reader = new FrameReader(channel);
        channel.config().setRecvByteBufAllocator(BUFFERS);
        channel.pipeline().addLast(reader);
        return reader;
    }

    Channel channel() {
        return channel;
    }

    boolean hasEnded() {
        return ending != null;
    }

    boolean isDrained() {
        return bufferedBytes == 0;
    }

    Optional<Throwable> ending() {
        return Optional.ofNullable(ending);
    }

    /** Replaces any earlier listener. */
    void whenEnded(Consumer<Throwable> listener) {
        whenEnded = listener;
    }

    void expect(int bytes, Step step) {
        expectedBytes = bytes;
        next = step;
        deliver();
    }

    /** Takes the buffer over. A failure to send it ends the connection. */
    void send(ByteBuf bytes) {
        var unused = channel.writeAndFlush(bytes, channel.voidPromise());
    }

    void end(Throwable cause) {
        if (ending == null) {
            ending = cause;
            next = null;
            buffers.forEach(ByteBuf::release);
            buffers.clear();
            var unused = channel.close();
            whenEnded.accept(cause);
        }
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf read = (ByteBuf) message;
        ByteBuf last = buffers.peekLast();
        bufferedBytes += read.readableBytes();
        if (ending != null || !read.isReadable()) {
            read.release();
        } else if (last != null && read.readableBytes() < SHORT_BYTES && last.isWritable(read.readableBytes())) {
            last.writeBytes(read);
            read.release();
        } else {
            buffers.add(read);
        }
        deliver();
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
        end(new EOFException("The connection was closed."));
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
        end(cause);
    }

    private void deliver() {
        if (delivering) {
            return;
        }
        delivering = true;
        try {
            for (Step step = next; step != null && ending == null && bufferedBytes >= expectedBytes; step = next) {
                next = null;
                ByteBuf frame = take(expectedBytes);
                try {
                    step.take(frame);
                } finally {
                    frame.release();
                }
            }
        } catch (ProtocolException e) {
            end(e);
        } finally {
            delivering = false;
        }
        channel.config().setAutoRead(next != null || bufferedBytes < READ_AHEAD_BYTES);
    }

    private ByteBuf take(int bytes) {
        bufferedBytes -= bytes;
        if (bytes == 0) {
            return Unpooled.EMPTY_BUFFER;
        } else if (buffers.getFirst().readableBytes() >= bytes) {
            return takeOfFirst(bytes);
        }
        CompositeByteBuf frame = channel.alloc().compositeDirectBuffer(Integer.MAX_VALUE);
        while (frame.readableBytes() < bytes) {
            frame.addComponent(
                    true,
                    takeOfFirst(Math.min(
                            bytes - frame.readableBytes(), buffers.getFirst().readableBytes())));
        }
        return frame;
    }

    private ByteBuf takeOfFirst(int bytes) {
        ByteBuf part = buffers.getFirst().readRetainedSlice(bytes);
        if (!buffers.getFirst().isReadable()) {
            buffers.removeFirst().release();
        }
        return part;
    }
}
