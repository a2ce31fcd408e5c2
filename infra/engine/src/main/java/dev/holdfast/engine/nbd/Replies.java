package dev.holdfast.engine.nbd;

import static dev.holdfast.engine.nbd.Protocol.CHUNK_BYTES;
import static dev.holdfast.engine.nbd.Protocol.REPLY_FLAG_DONE;
import static dev.holdfast.engine.nbd.Protocol.REPLY_TYPE_BLOCK_STATUS;
import static dev.holdfast.engine.nbd.Protocol.REPLY_TYPE_ERROR;
import static dev.holdfast.engine.nbd.Protocol.REPLY_TYPE_OFFSET_DATA;
import static dev.holdfast.engine.nbd.Protocol.SIMPLE_REPLY_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.STRUCTURED_REPLY_MAGIC;

import dev.holdfast.engine.replication.Result;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;

/** Writes the replies to one client, in the form that it has negotiated. The data is only lent. */
record Replies(FrameReader reader, boolean structured) {
    static final int CONTEXT_ID = 0;

    /** For a request that has no data to return. */
    ChannelFuture simple(long cookie, Result result) {
        return send(simpleHeader(cookie, result), Unpooled.EMPTY_BUFFER);
    }

    /** For a read or a status request. It may follow some of the data. */
    ChannelFuture failure(long cookie, Result result) {
        return structured
                ? send(
                        chunkHeader(cookie, REPLY_TYPE_ERROR, true, Integer.BYTES + Short.BYTES)
                                .writeInt(Protocol.errnoOf(result))
                                .writeShort(0),
                        Unpooled.EMPTY_BUFFER)
                : simple(cookie, result);
    }

    ChannelFuture data(long cookie, long offset, ByteBuf data, boolean last) {
        return send(
                structured
                        ? chunkHeader(cookie, REPLY_TYPE_OFFSET_DATA, last, Long.BYTES + data.readableBytes())
                                .writeLong(offset)
                        : simpleHeader(cookie, Result.OK),
                data);
    }

    ChannelFuture extents(long cookie, ByteBuf extents) {
        return send(
                chunkHeader(cookie, REPLY_TYPE_BLOCK_STATUS, true, Integer.BYTES + extents.readableBytes())
                        .writeInt(CONTEXT_ID),
                extents);
    }

    private ByteBuf simpleHeader(long cookie, Result result) {
        return buffer().writeInt(SIMPLE_REPLY_MAGIC)
                .writeInt(Protocol.errnoOf(result))
                .writeLong(cookie);
    }

    private ByteBuf chunkHeader(long cookie, int type, boolean last, int length) {
        return buffer().writeInt(STRUCTURED_REPLY_MAGIC)
                .writeShort(last ? REPLY_FLAG_DONE : 0)
                .writeShort(type)
                .writeLong(cookie)
                .writeInt(length);
    }

    private ByteBuf buffer() {
        return reader.channel().alloc().directBuffer(CHUNK_BYTES + Long.BYTES);
    }

    private ChannelFuture send(ByteBuf header, ByteBuf data) {
        Channel channel = reader.channel();
        if (!data.isReadable()) {
            return channel.writeAndFlush(header);
        }
        var unused = channel.write(header, channel.voidPromise());
        return channel.writeAndFlush(data.retainedDuplicate());
    }
}
