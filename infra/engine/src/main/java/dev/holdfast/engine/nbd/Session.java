package dev.holdfast.engine.nbd;

import static dev.holdfast.engine.nbd.Protocol.CMD_BLOCK_STATUS;
import static dev.holdfast.engine.nbd.Protocol.CMD_DISC;
import static dev.holdfast.engine.nbd.Protocol.CMD_FLUSH;
import static dev.holdfast.engine.nbd.Protocol.CMD_READ;
import static dev.holdfast.engine.nbd.Protocol.CMD_TRIM;
import static dev.holdfast.engine.nbd.Protocol.CMD_WRITE;
import static dev.holdfast.engine.nbd.Protocol.CMD_WRITE_ZEROES;
import static dev.holdfast.engine.nbd.Protocol.MAX_PAYLOAD_BYTES;
import static dev.holdfast.engine.nbd.Protocol.REQUEST_BYTES;
import static dev.holdfast.engine.nbd.Protocol.REQUEST_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.require;

import dev.holdfast.engine.flow.Meter;
import dev.holdfast.engine.replication.Completion;
import dev.holdfast.engine.replication.Extents;
import dev.holdfast.engine.replication.Request;
import dev.holdfast.engine.replication.Result;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFuture;
import io.netty.handler.flush.FlushConsolidationHandler;
import java.io.EOFException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.Duration;

/**
 * One client's requests, after its handshake. A large request goes through in pieces, each of which is admitted by itself, so the
 * buffers that a volume holds do not depend on what its client asks for.
 */
final class Session {
    static final int FLUSHES_BATCHED = 64;

    private static final int DATA_PIECE_BYTES = 1 << 20;

    /** Freeing space takes time, and each request to a replica has a deadline. */
    private static final int ZERO_PIECE_BYTES = 256 << 20;

    private static final int MOST_STATUS_BYTES = 1 << 30;

    /** QEMU asks for the status before each read. Below a cluster, the answer could not save what the question costs. */
    private static final int LEAST_STATUS_BYTES = 64 << 10;

    /** How long a client may take to send a piece, or to accept a reply. A frontend that wakes up connects again. */
    private static final Duration CLIENT_TIMEOUT = Duration.ofSeconds(30);

    private final FrameReader reader;
    private final Export export;
    private final Replies replies;
    private final boolean hasStatus;
    private final FrameReader.Step nextRequest = this::take;
    private int unanswered;
    private int unsent;
    private int receivingBytes;
    private Duration waited = Duration.ZERO;
    private boolean leaving;

    Session(FrameReader reader, Export export, Replies replies, boolean hasStatus) {
        this.reader = reader;
        this.export = export;
        this.replies = replies;
        this.hasStatus = hasStatus;
    }

    void start() {
        if (reader.hasEnded() || !export.add(this)) {
            close();
            return;
        }
        reader.channel().pipeline().addFirst(new FlushConsolidationHandler(FLUSHES_BATCHED, true));
        reader.whenEnded(this::ended);
        reader.expect(REQUEST_BYTES, nextRequest);
    }

    void tick(Duration time) {
        waited = unsent > 0 || receivingBytes > 0 ? waited.plus(time) : Duration.ZERO;
        if (waited.compareTo(CLIENT_TIMEOUT) > 0) {
            reader.end(new SocketTimeoutException("The client has stopped in the middle of a request."));
        }
    }

    void close() {
        reader.end(new EOFException("The session is over."));
    }

    private void ended(Throwable cause) {
        if (!(cause instanceof EOFException)) {
            EngineLog.info("A client's connection has ended.", cause);
        }
        export.remove(this);
        if (receivingBytes > 0) {
            export.admission().leave(receivingBytes);
        }
    }

    private void take(ByteBuf header) throws ProtocolException {
        require(header.readInt() == REQUEST_MAGIC, "A request has the wrong magic number.");
        int flags = header.readUnsignedShort();
        int type = header.readUnsignedShort();
        long cookie = header.readLong();
        long offset = header.readLong();
        long length = header.readUnsignedInt();
        require(
                length <= MAX_PAYLOAD_BYTES || (type != CMD_READ && type != CMD_WRITE),
                "A request is larger than 32 MiB.");
        if (type == CMD_DISC) {
            leaving = true;
            closeIfDone();
        } else {
            unanswered++;
            new Exchange(type, flags, cookie, offset, length).nextPiece(true);
        }
    }

    private void closeIfDone() {
        if (leaving && unanswered == 0 && unsent == 0) {
            close();
        }
    }

    /** One request and its reply. */
    private final class Exchange {
        private final long startNanos = System.nanoTime();
        private final int type;
        private final int flags;
        private final long cookie;
        private final long length;
        private long position;
        private long leftBytes;
        private int pieces;
        private Result result;

        Exchange(int type, int flags, long cookie, long offset, long length) {
            this.type = type;
            this.flags = flags;
            this.cookie = cookie;
            this.length = length;
            this.position = offset;
            this.result = check();
            // A write's bytes follow even if it is refused.
            boolean empty = type == CMD_FLUSH || (result != Result.OK && type != CMD_WRITE);
            this.leftBytes = empty ? 0 : type == CMD_BLOCK_STATUS ? Math.min(length, MOST_STATUS_BYTES) : length;
        }

        private Result check() {
            int allowed = Request.FUA
                    | (type == CMD_WRITE_ZEROES ? Request.NO_HOLE : type == CMD_BLOCK_STATUS ? Request.ONE_EXTENT : 0);
            boolean writes = type == CMD_WRITE || type == CMD_WRITE_ZEROES;
            boolean known = writes
                    || type == CMD_READ
                    || type == CMD_TRIM
                    || type == CMD_FLUSH
                    || (type == CMD_BLOCK_STATUS && hasStatus);
            if (!known || (flags & ~allowed) != 0 || (length == 0 && type != CMD_FLUSH)) {
                return Result.INVALID;
            } else if (type != CMD_FLUSH
                    && (position < 0 || position > export.size().bytes() - length)) {
                return writes ? Result.NO_SPACE : Result.INVALID;
            }
            return Result.OK;
        }

        void nextPiece(boolean first) {
            int most = type == CMD_TRIM || type == CMD_WRITE_ZEROES
                    ? ZERO_PIECE_BYTES
                    : type == CMD_WRITE || (type == CMD_READ && replies.structured())
                            ? DATA_PIECE_BYTES
                            : MOST_STATUS_BYTES;
            int bytes = (int) (leftBytes <= most ? leftBytes : most - Math.floorMod(position, most));
            int held = type == CMD_READ || type == CMD_WRITE ? bytes : 0;
            boolean counted = first && type != CMD_FLUSH && type != CMD_BLOCK_STATUS;
            export.admission().enter(counted ? 1 : 0, held, () -> admitted(bytes, held));
        }

        private void admitted(int bytes, int held) {
            if (reader.hasEnded()) {
                export.admission().leave(held);
            } else if (type == CMD_WRITE && bytes > 0) {
                receivingBytes = bytes;
                reader.expect(bytes, data -> {
                    receivingBytes = 0;
                    waited = Duration.ZERO;
                    issue(bytes, held, data);
                });
            } else {
                issue(bytes, held, Unpooled.EMPTY_BUFFER);
            }
        }

        private void issue(int bytes, int held, ByteBuf data) {
            long offset = position;
            position += bytes;
            leftBytes -= bytes;
            pieces++;
            Completion completion = (answer, answered) -> completed(offset, held, answer, answered);
            if (result != Result.OK) {
                completion.complete(result);
            } else if (type == CMD_BLOCK_STATUS && bytes < LEAST_STATUS_BYTES) {
                completion.complete(Result.OK, Extents.unknown(bytes));
            } else {
                export.replicator().submit(request(offset, bytes, data), completion);
            }
            if (leftBytes > 0) {
                nextPiece(false);
            } else {
                reader.expect(REQUEST_BYTES, nextRequest);
            }
        }

        private Request request(long offset, int bytes, ByteBuf data) {
            return switch (type) {
                case CMD_READ -> Request.of(Request.Command.READ, offset, bytes);
                case CMD_WRITE -> new Request(Request.Command.WRITE, offset, bytes, flags, data);
                case CMD_FLUSH -> Request.FLUSH;
                case CMD_BLOCK_STATUS ->
                    new Request(Request.Command.STATUS, offset, bytes, flags & Request.ONE_EXTENT, data);
                default -> new Request(Request.Command.ZERO, offset, bytes, flags, data);
            };
        }

        private void completed(long offset, int held, Result answer, ByteBuf data) {
            result = result == Result.OK ? answer : result;
            boolean last = --pieces == 0 && leftBytes == 0;
            if (last) {
                unanswered--;
                count();
            }
            if (reader.hasEnded() || !(last || (type == CMD_READ && result == Result.OK))) {
                export.admission().leave(held);
                return;
            }
            unsent++;
            reply(offset, data, last).addListener(sent -> {
                unsent--;
                waited = Duration.ZERO;
                export.admission().leave(held);
                closeIfDone();
            });
        }

        private ChannelFuture reply(long offset, ByteBuf data, boolean last) {
            if (type != CMD_READ && type != CMD_BLOCK_STATUS) {
                return replies.simple(cookie, result);
            } else if (result != Result.OK) {
                return replies.failure(cookie, result);
            }
            return type == CMD_READ ? replies.data(cookie, offset, data, last) : replies.extents(cookie, data);
        }

        private void count() {
            if (result == Result.OK && type != CMD_BLOCK_STATUS) {
                Meter meter = export.meter();
                Meter.Tally tally =
                        type == CMD_READ ? meter.reads() : type == CMD_FLUSH ? meter.flushes() : meter.writes();
                tally.add(type == CMD_READ || type == CMD_WRITE ? length : 0, System.nanoTime() - startNanos);
            }
        }
    }
}
