package dev.holdfast.engine.nbd;

import static java.util.Objects.requireNonNull;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.channel.CoalescingBufferQueue;
import io.netty.util.concurrent.FastThreadLocal;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import org.bouncycastle.tls.TlsClientProtocol;
import org.jspecify.annotations.Nullable;

/** Encrypts a connection for a {@link PskClient}. What is written between two flushes shares its records. */
final class PskHandler extends ChannelDuplexHandler {
    private static final int STEP_BYTES = 64 << 10;

    /** Bouncy Castle works on arrays. */
    private static final FastThreadLocal<byte[]> SCRATCH = new FastThreadLocal<>() {
        @Override
        protected byte[] initialValue() {
            return new byte[2 * STEP_BYTES];
        }
    };

    private final TlsClientProtocol tls = new TlsClientProtocol();
    private final PskClient client;
    private final Runnable whenSecure;
    private @Nullable CoalescingBufferQueue unsent;
    private boolean secure;

    PskHandler(PskClient client, Runnable whenSecure) {
        this.client = client;
        this.whenSecure = whenSecure;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) throws IOException {
        unsent = new CoalescingBufferQueue(context.channel());
        tls.connect(client);
        flush(context);
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
        requireNonNull(unsent).releaseAndFailAll(context, new EOFException("The connection was closed."));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) throws IOException {
        ByteBuf records = (ByteBuf) message;
        byte[] scratch = SCRATCH.get();
        try {
            while (records.isReadable()) {
                int length = Math.min(STEP_BYTES, records.readableBytes());
                records.readBytes(scratch, 0, length);
                tls.offerInput(scratch, 0, length);
                while (tls.getAvailableInputBytes() > 0) {
                    int plain = tls.readInput(scratch, 0, scratch.length);
                    context.fireChannelRead(context.alloc().directBuffer(plain).writeBytes(scratch, 0, plain));
                }
            }
        } catch (IOException e) {
            throw new ProtocolException(
                    (secure ? "TLS failed: " : "The TLS handshake failed. The node may lack this node's key: ")
                            + e.getMessage());
        } finally {
            records.release();
        }
        if (tls.getAvailableOutputBytes() > 0) {
            flush(context);
        }
        if (!secure && tls.isConnected()) {
            secure = true;
            whenSecure.run();
        }
    }

    @Override
    public void write(ChannelHandlerContext context, Object message, ChannelPromise promise) {
        if (context.channel().isActive()) {
            requireNonNull(unsent).add((ByteBuf) message, promise);
        } else {
            var unused = context.write(message, promise);
        }
    }

    @Override
    public void flush(ChannelHandlerContext context) throws IOException {
        CoalescingBufferQueue queue = requireNonNull(unsent);
        byte[] scratch = SCRATCH.get();
        do {
            ChannelPromise sent = context.newPromise();
            ByteBuf plain = queue.remove(STEP_BYTES, sent);
            int length = plain.readableBytes();
            plain.readBytes(scratch, 0, length).release();
            if (length > 0) {
                tls.writeApplicationData(scratch, 0, length);
            }
            int encrypted = tls.readOutput(scratch, 0, scratch.length);
            var unused = context.write(context.alloc().directBuffer(encrypted).writeBytes(scratch, 0, encrypted), sent);
        } while (!queue.isEmpty());
        context.flush();
    }
}
