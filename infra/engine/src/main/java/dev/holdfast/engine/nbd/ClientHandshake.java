package dev.holdfast.engine.nbd;

import static dev.holdfast.engine.nbd.Protocol.BASE_ALLOCATION;
import static dev.holdfast.engine.nbd.Protocol.FLAG_FIXED_NEWSTYLE;
import static dev.holdfast.engine.nbd.Protocol.FLAG_SEND_FLUSH;
import static dev.holdfast.engine.nbd.Protocol.FLAG_SEND_FUA;
import static dev.holdfast.engine.nbd.Protocol.FLAG_SEND_WRITE_ZEROES;
import static dev.holdfast.engine.nbd.Protocol.GREETING_BYTES;
import static dev.holdfast.engine.nbd.Protocol.GREETING_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.INFO_BLOCK_SIZE;
import static dev.holdfast.engine.nbd.Protocol.INFO_EXPORT;
import static dev.holdfast.engine.nbd.Protocol.MAX_OPTION_BYTES;
import static dev.holdfast.engine.nbd.Protocol.OPTION_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.OPTION_REPLY_BYTES;
import static dev.holdfast.engine.nbd.Protocol.OPTION_REPLY_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.OPT_GO;
import static dev.holdfast.engine.nbd.Protocol.OPT_SET_META_CONTEXT;
import static dev.holdfast.engine.nbd.Protocol.OPT_STARTTLS;
import static dev.holdfast.engine.nbd.Protocol.OPT_STRUCTURED_REPLY;
import static dev.holdfast.engine.nbd.Protocol.REP_ACK;
import static dev.holdfast.engine.nbd.Protocol.REP_INFO;
import static dev.holdfast.engine.nbd.Protocol.require;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.commands.value.Size;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/** Takes a connection to a replica server through NBD's handshake, to one export. */
final class ClientHandshake {
    private static final int MOST_REPLIES = 64;
    private static final int NEEDED_FLAGS = FLAG_SEND_FLUSH | FLAG_SEND_FUA | FLAG_SEND_WRITE_ZEROES;

    private final FrameReader reader;
    private final String export;
    private final Size size;
    private final boolean forStatus;
    private final Runnable whenDone;
    private int replies;
    private boolean described;

    private interface Then {
        void run() throws ProtocolException;
    }

    /** A connection {@code forStatus} has structured replies. One for data does not, or the server would look for holes before each read. */
    ClientHandshake(FrameReader reader, String export, Size size, boolean forStatus, Runnable whenDone) {
        this.reader = reader;
        this.export = export;
        this.size = size;
        this.forStatus = forStatus;
        this.whenDone = whenDone;
    }

    void start(@Nullable PskClient tls) {
        reader.expect(GREETING_BYTES, greeting -> {
            require(
                    greeting.readLong() == GREETING_MAGIC && greeting.readLong() == OPTION_MAGIC,
                    "What answers there is no NBD server.");
            reader.send(Unpooled.copyInt(FLAG_FIXED_NEWSTYLE));
            if (tls == null) {
                negotiate();
            } else {
                ask(OPT_STARTTLS, Unpooled.EMPTY_BUFFER, () -> {
                    require(reader.isDrained(), "The server has sent something before the TLS handshake.");
                    reader.channel().pipeline().addFirst(new PskHandler(tls, this::negotiate));
                });
            }
        });
    }

    private void negotiate() {
        if (forStatus) {
            ByteBuf query =
                    ServerHandshake.counted(export).writeInt(1).writeBytes(ServerHandshake.counted(BASE_ALLOCATION));
            ask(OPT_STRUCTURED_REPLY, Unpooled.EMPTY_BUFFER, () -> ask(OPT_SET_META_CONTEXT, query, this::go));
        } else {
            go();
        }
    }

    /** A client that asks for the block sizes is taken to keep to them, and is then allowed requests of any alignment. */
    private void go() {
        ask(OPT_GO, ServerHandshake.counted(export).writeShort(1).writeShort(INFO_BLOCK_SIZE), () -> {
            require(described, "The server gave no size.");
            whenDone.run();
        });
    }

    private void ask(int option, ByteBuf data, Then then) {
        reader.send(Unpooled.buffer()
                .writeLong(OPTION_MAGIC)
                .writeInt(option)
                .writeInt(data.readableBytes())
                .writeBytes(data));
        awaitReply(option, then);
    }

    private void awaitReply(int option, Then then) {
        reader.expect(OPTION_REPLY_BYTES, header -> {
            require(
                    header.readLong() == OPTION_REPLY_MAGIC && header.readInt() == option,
                    "The server's reply is malformed.");
            int type = header.readInt();
            long length = header.readUnsignedInt();
            require(
                    length <= MAX_OPTION_BYTES && ++replies <= MOST_REPLIES,
                    "The server's replies are too long, or too many.");
            reader.expect((int) length, data -> {
                if (type < 0) {
                    throw new ProtocolException("The server refused: " + data.toString(UTF_8));
                } else if (type == REP_ACK) {
                    then.run();
                } else {
                    note(type, data);
                    awaitReply(option, then);
                }
            });
        });
    }

    private void note(int type, ByteBuf data) throws ProtocolException {
        if (type == REP_INFO
                && data.isReadable(Short.BYTES + Long.BYTES + Short.BYTES)
                && data.readShort() == INFO_EXPORT) {
            long found = data.readLong();
            require(found == size.bytes(), "It has " + found + " bytes, not " + size.bytes() + ".");
            require((data.readShort() & NEEDED_FLAGS) == NEEDED_FLAGS, "It cannot be flushed or zeroed.");
            described = true;
        }
    }
}
