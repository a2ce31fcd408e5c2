package dev.holdfast.engine.nbd;

import static dev.holdfast.engine.nbd.Protocol.CMD_BLOCK_STATUS;
import static dev.holdfast.engine.nbd.Protocol.CMD_FLUSH;
import static dev.holdfast.engine.nbd.Protocol.CMD_READ;
import static dev.holdfast.engine.nbd.Protocol.CMD_WRITE;
import static dev.holdfast.engine.nbd.Protocol.CMD_WRITE_ZEROES;
import static dev.holdfast.engine.nbd.Protocol.ENOSPC;
import static dev.holdfast.engine.nbd.Protocol.ESHUTDOWN;
import static dev.holdfast.engine.nbd.Protocol.REPLY_FLAG_DONE;
import static dev.holdfast.engine.nbd.Protocol.REPLY_TYPE_BLOCK_STATUS;
import static dev.holdfast.engine.nbd.Protocol.REPLY_TYPE_ERROR;
import static dev.holdfast.engine.nbd.Protocol.REQUEST_BYTES;
import static dev.holdfast.engine.nbd.Protocol.REQUEST_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.SIMPLE_REPLY_BYTES;
import static dev.holdfast.engine.nbd.Protocol.SIMPLE_REPLY_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.STRUCTURED_REPLY_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.require;

import dev.holdfast.engine.replication.Completion;
import dev.holdfast.engine.replication.Extents;
import dev.holdfast.engine.replication.Request;
import dev.holdfast.engine.replication.Result;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.util.collection.LongObjectHashMap;
import io.netty.util.collection.LongObjectMap;
import java.io.EOFException;
import java.net.ProtocolException;
import java.util.List;
import java.util.function.Consumer;

/** Requests to a replica server, and its replies, on one connection that has had its handshake. */
final class ReplicaChannel {
    /** QEMU describes no more than a mebibyte's worth of extents at once. */
    private static final int MOST_CHUNK_BYTES = 2 << 20;

    private static final int MOST_EXTENTS = 8192;

    private final FrameReader reader;
    private final LongObjectMap<Pending> pending = new LongObjectHashMap<>();
    private final FrameReader.Step nextReply = this::take;
    private long lastCookie;

    private static final class Pending {
        private final Request request;
        private final Completion completion;
        private ByteBuf extents = Unpooled.EMPTY_BUFFER;

        Pending(Request request, Completion completion) {
            this.request = request;
            this.completion = completion;
        }
    }

    ReplicaChannel(FrameReader reader) {
        this.reader = reader;
        reader.channel()
                .pipeline()
                .addBefore(
                        reader.channel().pipeline().context(reader).name(),
                        null,
                        new FlushConsolidationHandler(Session.FLUSHES_BATCHED, true));
        reader.expect(SIMPLE_REPLY_BYTES, nextReply);
    }

    /** The listener is never called at once, so that nothing fails in the middle of sending. */
    void whenEnded(Consumer<Throwable> listener) {
        Consumer<Throwable> later = cause -> reader.channel().eventLoop().execute(() -> listener.accept(cause));
        reader.whenEnded(later);
        if (reader.hasEnded()) {
            later.accept(new EOFException("The connection was closed."));
        }
    }

    void send(Request request, Completion completion) {
        pending.put(++lastCookie, new Pending(request, completion));
        int type =
                switch (request.command()) {
                    case READ, LOAD -> CMD_READ;
                    case WRITE, STORE -> CMD_WRITE;
                    case ZERO -> CMD_WRITE_ZEROES;
                    case FLUSH -> CMD_FLUSH;
                    case STATUS -> CMD_BLOCK_STATUS;
                };
        reader.send(reader.channel()
                .alloc()
                .directBuffer(REQUEST_BYTES)
                .writeInt(REQUEST_MAGIC)
                .writeShort(request.flags())
                .writeShort(type)
                .writeLong(lastCookie)
                .writeLong(request.offset())
                .writeInt(request.length()));
        if (request.data().isReadable()) {
            reader.send(request.data().retainedDuplicate());
        }
    }

    /** Takes the requests that have had no answer. */
    List<Completion> unanswered() {
        List<Completion> left =
                pending.values().stream().map(each -> each.completion).toList();
        pending.clear();
        return left;
    }

    void close() {
        pending.clear();
        reader.end(new EOFException("The engine has closed the connection."));
    }

    private void take(ByteBuf header) throws ProtocolException {
        int magic = header.readInt();
        int word = header.readInt();
        long cookie = header.readLong();
        Pending asked = pending.get(cookie);
        if (asked == null) {
            throw new ProtocolException("The server has answered a request that was not sent.");
        }
        Request request = asked.request;
        if (magic == STRUCTURED_REPLY_MAGIC && request.command() == Request.Command.STATUS) {
            reader.expect(Integer.BYTES, frame -> {
                long length = frame.readUnsignedInt();
                require(length <= MOST_CHUNK_BYTES, "The server's reply is too long.");
                reader.expect(
                        (int) length, chunk -> takeChunk(cookie, asked, word >>> Short.SIZE, word & 0xffff, chunk));
            });
            return;
        }
        require(magic == SIMPLE_REPLY_MAGIC, "The server's reply is malformed.");
        require(word != ESHUTDOWN, "The export has been withdrawn.");
        if (word != 0 || request.command() == Request.Command.STATUS) {
            finish(cookie, asked, word == ENOSPC ? Result.NO_SPACE : Result.IO_ERROR, Unpooled.EMPTY_BUFFER);
        } else {
            reader.expect(
                    request.command() == Request.Command.READ || request.command() == Request.Command.LOAD
                            ? request.length()
                            : 0,
                    data -> finish(cookie, asked, Result.OK, data));
        }
    }

    private void takeChunk(long cookie, Pending asked, int flags, int type, ByteBuf chunk) throws ProtocolException {
        if (type == REPLY_TYPE_BLOCK_STATUS) {
            asked.extents = extentsIn(chunk, asked.request);
        }
        if ((flags & REPLY_FLAG_DONE) == 0) {
            reader.expect(SIMPLE_REPLY_BYTES, nextReply);
        } else {
            boolean answered = asked.extents.isReadable() && type < REPLY_TYPE_ERROR;
            finish(
                    cookie,
                    asked,
                    answered ? Result.OK : Result.IO_ERROR,
                    answered ? asked.extents : Unpooled.EMPTY_BUFFER);
        }
    }

    /** A server may describe more than it was asked for. */
    private static ByteBuf extentsIn(ByteBuf chunk, Request request) throws ProtocolException {
        require(chunk.readableBytes() % Extents.ENTRY_BYTES == Integer.BYTES, "The server's extents are malformed.");
        chunk.skipBytes(Integer.BYTES);
        int count = Math.min(
                chunk.readableBytes() / Extents.ENTRY_BYTES,
                (request.flags() & Request.ONE_EXTENT) == 0 ? MOST_EXTENTS : 1);
        ByteBuf extents =
                Unpooled.wrappedBuffer(new byte[count * Extents.ENTRY_BYTES]).clear();
        for (int left = request.length(); left > 0 && extents.isWritable(); ) {
            int length = (int) Math.min(left, chunk.readUnsignedInt());
            require(length > 0, "The server has described an empty extent.");
            extents.writeInt(length).writeInt(chunk.readInt());
            left -= length;
        }
        return extents;
    }

    private void finish(long cookie, Pending asked, Result result, ByteBuf data) {
        pending.remove(cookie);
        asked.completion.complete(result, data);
        reader.expect(SIMPLE_REPLY_BYTES, nextReply);
    }
}
