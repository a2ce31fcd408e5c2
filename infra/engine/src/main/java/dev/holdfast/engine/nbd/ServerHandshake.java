package dev.holdfast.engine.nbd;

import static dev.holdfast.engine.nbd.Protocol.BASE_ALLOCATION;
import static dev.holdfast.engine.nbd.Protocol.FLAG_CAN_MULTI_CONN;
import static dev.holdfast.engine.nbd.Protocol.FLAG_FIXED_NEWSTYLE;
import static dev.holdfast.engine.nbd.Protocol.FLAG_HAS_FLAGS;
import static dev.holdfast.engine.nbd.Protocol.FLAG_NO_ZEROES;
import static dev.holdfast.engine.nbd.Protocol.FLAG_SEND_FLUSH;
import static dev.holdfast.engine.nbd.Protocol.FLAG_SEND_FUA;
import static dev.holdfast.engine.nbd.Protocol.FLAG_SEND_TRIM;
import static dev.holdfast.engine.nbd.Protocol.FLAG_SEND_WRITE_ZEROES;
import static dev.holdfast.engine.nbd.Protocol.GREETING_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.INFO_BLOCK_SIZE;
import static dev.holdfast.engine.nbd.Protocol.INFO_EXPORT;
import static dev.holdfast.engine.nbd.Protocol.MAX_OPTION_BYTES;
import static dev.holdfast.engine.nbd.Protocol.MAX_PAYLOAD_BYTES;
import static dev.holdfast.engine.nbd.Protocol.OPTION_BYTES;
import static dev.holdfast.engine.nbd.Protocol.OPTION_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.OPTION_REPLY_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.OPT_ABORT;
import static dev.holdfast.engine.nbd.Protocol.OPT_EXPORT_NAME;
import static dev.holdfast.engine.nbd.Protocol.OPT_GO;
import static dev.holdfast.engine.nbd.Protocol.OPT_INFO;
import static dev.holdfast.engine.nbd.Protocol.OPT_LIST;
import static dev.holdfast.engine.nbd.Protocol.OPT_LIST_META_CONTEXT;
import static dev.holdfast.engine.nbd.Protocol.OPT_SET_META_CONTEXT;
import static dev.holdfast.engine.nbd.Protocol.OPT_STRUCTURED_REPLY;
import static dev.holdfast.engine.nbd.Protocol.REP_ACK;
import static dev.holdfast.engine.nbd.Protocol.REP_ERR_INVALID;
import static dev.holdfast.engine.nbd.Protocol.REP_ERR_UNKNOWN;
import static dev.holdfast.engine.nbd.Protocol.REP_ERR_UNSUP;
import static dev.holdfast.engine.nbd.Protocol.REP_INFO;
import static dev.holdfast.engine.nbd.Protocol.REP_META_CONTEXT;
import static dev.holdfast.engine.nbd.Protocol.REP_SERVER;
import static dev.holdfast.engine.nbd.Protocol.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import java.io.EOFException;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Takes a client through NBD's fixed newstyle handshake, and then hands it to a {@link Session} on its export's loop. */
public final class ServerHandshake {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final int MOST_OPTIONS = 256;
    private static final int ZEROES_BYTES = 124;
    private static final int PREFERRED_BLOCK_BYTES = 4096;
    private static final int EXPORT_FLAGS = FLAG_HAS_FLAGS
            | FLAG_SEND_FLUSH
            | FLAG_SEND_FUA
            | FLAG_SEND_TRIM
            | FLAG_SEND_WRITE_ZEROES
            | FLAG_CAN_MULTI_CONN;

    private final FrameReader reader;
    private final Exports exports;
    private final Future<?> timeout;
    private boolean zeroes;
    private boolean structured;
    private @Nullable String statusOf;
    private int option;
    private int options;

    private ServerHandshake(Channel channel, Exports exports) {
        this.reader = FrameReader.on(channel);
        this.exports = exports;
        this.timeout = channel.eventLoop()
                .schedule(
                        () -> reader.end(new SocketTimeoutException("The handshake took too long.")),
                        TIMEOUT.toSeconds(),
                        TimeUnit.SECONDS);
    }

    /** On the loop that the channel is registered with. */
    public static void begin(Channel channel, Exports exports) {
        new ServerHandshake(channel, exports).greet();
    }

    private void greet() {
        reader.whenEnded(cause -> timeout.cancel(false));
        reader.send(Unpooled.buffer()
                .writeLong(GREETING_MAGIC)
                .writeLong(OPTION_MAGIC)
                .writeShort(FLAG_FIXED_NEWSTYLE | FLAG_NO_ZEROES));
        reader.expect(Integer.BYTES, frame -> {
            int flags = frame.readInt();
            require((flags & ~(FLAG_FIXED_NEWSTYLE | FLAG_NO_ZEROES)) == 0, "The client has unknown flags.");
            zeroes = (flags & FLAG_NO_ZEROES) == 0;
            nextOption();
        });
    }

    private void nextOption() {
        reader.expect(OPTION_BYTES, header -> {
            require(header.readLong() == OPTION_MAGIC, "An option has the wrong magic number.");
            option = header.readInt();
            long length = header.readUnsignedInt();
            require(
                    length <= MAX_OPTION_BYTES && ++options <= MOST_OPTIONS,
                    "The client's options are too long, or too many.");
            reader.expect((int) length, this::answer);
        });
    }

    private void answer(ByteBuf data) {
        switch (option) {
            case OPT_EXPORT_NAME -> exportName(data.toString(UTF_8));
            case OPT_ABORT -> {
                reply(REP_ACK, Unpooled.EMPTY_BUFFER);
                reader.end(new EOFException("The client has left."));
            }
            case OPT_LIST -> {
                if (!data.isReadable()) {
                    exports.names().forEach(name -> reply(REP_SERVER, counted(name)));
                }
                conclude(data.isReadable() ? REP_ERR_INVALID : REP_ACK);
            }
            case OPT_STRUCTURED_REPLY -> {
                structured |= !data.isReadable();
                conclude(data.isReadable() ? REP_ERR_INVALID : REP_ACK);
            }
            case OPT_INFO, OPT_GO -> describe(data);
            case OPT_LIST_META_CONTEXT, OPT_SET_META_CONTEXT -> contexts(data);
            default -> conclude(REP_ERR_UNSUP);
        }
    }

    private void exportName(String name) {
        withExport(name, () -> reader.end(new ProtocolException("There is no such export.")), view -> {
            ByteBuf facts = Unpooled.buffer().writeLong(view.size().bytes()).writeShort(EXPORT_FLAGS);
            reader.send(facts.writeZero(zeroes ? ZEROES_BYTES : 0));
            serve(name, view);
        });
    }

    private void describe(ByteBuf data) {
        String name = readCounted(data);
        if (name == null
                || !data.isReadable(Short.BYTES)
                || data.readUnsignedShort() * Short.BYTES != data.readableBytes()) {
            conclude(REP_ERR_INVALID);
            return;
        }
        withExport(name, () -> conclude(REP_ERR_UNKNOWN), view -> {
            reply(
                    REP_INFO,
                    Unpooled.buffer()
                            .writeShort(INFO_EXPORT)
                            .writeLong(view.size().bytes())
                            .writeShort(EXPORT_FLAGS));
            reply(
                    REP_INFO,
                    Unpooled.buffer()
                            .writeShort(INFO_BLOCK_SIZE)
                            .writeInt(1)
                            .writeInt(PREFERRED_BLOCK_BYTES)
                            .writeInt(MAX_PAYLOAD_BYTES));
            if (option == OPT_GO) {
                reply(REP_ACK, Unpooled.EMPTY_BUFFER);
                serve(name, view);
            } else {
                conclude(REP_ACK);
            }
        });
    }

    private void contexts(ByteBuf data) {
        boolean listing = option == OPT_LIST_META_CONTEXT;
        statusOf = listing ? statusOf : null;
        String name = readCounted(data);
        List<String> queries = readQueries(data);
        if (name == null || queries == null || !(listing || structured)) {
            conclude(REP_ERR_INVALID);
            return;
        }
        boolean wanted =
                queries.contains(BASE_ALLOCATION) || (listing && (queries.isEmpty() || queries.contains("base:")));
        withExport(name, () -> conclude(REP_ERR_UNKNOWN), view -> {
            if (wanted && !view.growable()) {
                statusOf = listing ? statusOf : name;
                reply(
                        REP_META_CONTEXT,
                        Unpooled.buffer().writeInt(Replies.CONTEXT_ID).writeBytes(BASE_ALLOCATION.getBytes(UTF_8)));
            }
            conclude(REP_ACK);
        });
    }

    private void withExport(String name, Runnable otherwise, Consumer<Export.View> action) {
        CompletableFuture<Optional<Export.View>> lookup = exports.find(name);
        reader.whenEnded(cause -> {
            timeout.cancel(false);
            lookup.cancel(false);
        });
        var unused = lookup.thenAcceptAsync(
                found -> {
                    try {
                        found.ifPresentOrElse(action, otherwise);
                    } catch (RuntimeException e) {
                        reader.end(e);
                    }
                },
                reader.channel().eventLoop());
    }

    private void serve(String name, Export.View view) {
        timeout.cancel(false);
        Channel channel = reader.channel();
        EventLoop loop = view.export().loop();
        Runnable start = () ->
                new Session(reader, view.export(), new Replies(reader, structured), name.equals(statusOf)).start();
        if (loop.inEventLoop()) {
            start.run();
        } else {
            channel.deregister().addListener(left -> loop.register(channel).addListener(arrived -> start.run()));
        }
    }

    private void conclude(int type) {
        reply(type, Unpooled.EMPTY_BUFFER);
        nextOption();
    }

    private void reply(int type, ByteBuf data) {
        reader.send(Unpooled.buffer()
                .writeLong(OPTION_REPLY_MAGIC)
                .writeInt(option)
                .writeInt(type)
                .writeInt(data.readableBytes())
                .writeBytes(data));
    }

    static ByteBuf counted(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return Unpooled.buffer().writeInt(bytes.length).writeBytes(bytes);
    }

    private static @Nullable String readCounted(ByteBuf data) {
        long length = data.isReadable(Integer.BYTES) ? data.readUnsignedInt() : Long.MAX_VALUE;
        return length > data.readableBytes()
                ? null
                : data.readCharSequence((int) length, UTF_8).toString();
    }

    private static @Nullable List<String> readQueries(ByteBuf data) {
        long count = data.isReadable(Integer.BYTES) ? data.readUnsignedInt() : -1;
        List<String> queries = new ArrayList<>();
        while (data.isReadable()) {
            String query = readCounted(data);
            if (query == null) {
                return null;
            }
            queries.add(query);
        }
        return queries.size() == count ? queries : null;
    }
}
