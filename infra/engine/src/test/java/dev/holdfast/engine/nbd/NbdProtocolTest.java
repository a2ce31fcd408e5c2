package dev.holdfast.engine.nbd;

import static dev.holdfast.engine.nbd.Protocol.BASE_ALLOCATION;
import static dev.holdfast.engine.nbd.Protocol.CMD_BLOCK_STATUS;
import static dev.holdfast.engine.nbd.Protocol.CMD_DISC;
import static dev.holdfast.engine.nbd.Protocol.CMD_FLUSH;
import static dev.holdfast.engine.nbd.Protocol.CMD_READ;
import static dev.holdfast.engine.nbd.Protocol.CMD_TRIM;
import static dev.holdfast.engine.nbd.Protocol.CMD_WRITE;
import static dev.holdfast.engine.nbd.Protocol.CMD_WRITE_ZEROES;
import static dev.holdfast.engine.nbd.Protocol.EINVAL;
import static dev.holdfast.engine.nbd.Protocol.ENOSPC;
import static dev.holdfast.engine.nbd.Protocol.FLAG_FIXED_NEWSTYLE;
import static dev.holdfast.engine.nbd.Protocol.GREETING_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.INFO_EXPORT;
import static dev.holdfast.engine.nbd.Protocol.MAX_PAYLOAD_BYTES;
import static dev.holdfast.engine.nbd.Protocol.OPTION_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.OPTION_REPLY_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.OPT_EXPORT_NAME;
import static dev.holdfast.engine.nbd.Protocol.OPT_GO;
import static dev.holdfast.engine.nbd.Protocol.OPT_LIST;
import static dev.holdfast.engine.nbd.Protocol.OPT_SET_META_CONTEXT;
import static dev.holdfast.engine.nbd.Protocol.OPT_STRUCTURED_REPLY;
import static dev.holdfast.engine.nbd.Protocol.REPLY_FLAG_DONE;
import static dev.holdfast.engine.nbd.Protocol.REPLY_TYPE_BLOCK_STATUS;
import static dev.holdfast.engine.nbd.Protocol.REP_ACK;
import static dev.holdfast.engine.nbd.Protocol.REP_INFO;
import static dev.holdfast.engine.nbd.Protocol.REQUEST_BYTES;
import static dev.holdfast.engine.nbd.Protocol.REQUEST_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.SIMPLE_REPLY_MAGIC;
import static dev.holdfast.engine.nbd.Protocol.STRUCTURED_REPLY_MAGIC;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.engine.replication.Result;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Conversations with the parsers, byte by byte. They also seed the fuzzer. */
final class NbdProtocolTest {
    @Test
    void aRequestThatMakesNoSenseIsRefusedAndTheNextIsServed() {
        ByteBuf input = client(false);
        request(input, CMD_WRITE, 0, 1, NbdFuzzer.SIZE - 4, 8).writeLong(7);
        request(input, CMD_READ, 0, 2, -1, 8);
        request(input, CMD_READ, 0, 3, 0, 0);
        request(input, CMD_READ, 4, 4, 0, 8);
        request(input, 99, 0, 5, 0, 8);
        request(input, CMD_BLOCK_STATUS, 0, 6, 0, 8);
        request(input, CMD_WRITE, 1, 7, 0, 8).writeLong(7);
        request(input, CMD_READ, 0, 8, 0, 8);

        NbdFuzzer.Seen seen = run(input);

        ByteBuf expected = Unpooled.buffer();
        List<Integer> errors = List.of(ENOSPC, EINVAL, EINVAL, EINVAL, EINVAL, EINVAL, 0, 0);
        IntStream.range(0, errors.size()).forEach(index -> reply(expected, index + 1, errors.get(index)));
        assertThat(ByteBufUtil.hexDump(seen.output())).endsWith(ByteBufUtil.hexDump(expected.writeLong(7)));
        assertThat(seen.open()).isTrue();
    }

    @Test
    void aMalformedOrOversizedRequestEndsItsConnection() {
        assertThat(List.of(
                        client(false).writeZero(REQUEST_BYTES),
                        request(client(false), CMD_WRITE, 0, 1, 0, MAX_PAYLOAD_BYTES + 1),
                        request(client(true), CMD_READ, 0, 1, 0, -1),
                        role(NbdFuzzer.FROM_CLIENT)
                                .writeInt(1)
                                .writeLong(OPTION_MAGIC)
                                .writeInt(OPT_GO)
                                .writeInt(-1)))
                .noneMatch(input -> run(input).open());
    }

    @Test
    void aReplicaServersAnswersAreTakenAndAMalformedOneEndsItsConnection() {
        assertThat(run(dataServer()).results()).containsExactly(Result.NO_SPACE, Result.OK, Result.OK);
        assertThat(run(statusServer(4096)).results()).containsExactly(Result.OK);
        assertThat(List.of(
                        reply(dataServer(), 1, 0),
                        statusServer(0),
                        server(NbdFuzzer.FROM_DATA_SERVER).writeZero(16)))
                .noneMatch(input -> run(input).open());
    }

    /** {@code -Dfuzz.runs} makes it longer, and {@code -Dfuzz.seed} different. */
    @Test
    void jazzerFindsNothing(@TempDir Path directory) throws IOException, InterruptedException {
        ByteBuf busy = client(true);
        request(busy, CMD_WRITE, 0, 1, 5, 8).writeLong(7);
        Stream.of(CMD_READ, CMD_TRIM, CMD_WRITE_ZEROES, CMD_BLOCK_STATUS, CMD_FLUSH, CMD_DISC)
                .forEach(type -> request(busy, type, 0, 2, 0, NbdFuzzer.SIZE));
        ByteBuf old = role(NbdFuzzer.FROM_CLIENT).writeInt(1);
        option(old, OPT_LIST, Unpooled.EMPTY_BUFFER);
        option(old, OPT_EXPORT_NAME, Unpooled.copiedBuffer("g", UTF_8));
        Path corpus = Files.createDirectory(directory.resolve("corpus"));
        List<ByteBuf> seeds = List.of(busy, request(old, CMD_READ, 0, 1, 0, 8), dataServer(), statusServer(4096));
        for (int index = 0; index < seeds.size(); index++) {
            Files.write(
                    corpus.resolve("seed-" + index),
                    ByteBufUtil.getBytes(
                            seeds.get(index).setByte(0, seeds.get(index).getByte(0) | 16)));
        }
        int runs = Integer.getInteger("fuzz.runs", 20_000);

        Process jazzer = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + NbdFuzzer.class.getName(),
                        "--instrumentation_includes=dev.holdfast.engine.nbd.**",
                        "--custom_hook_includes=dev.holdfast.engine.nbd.**",
                        "-seed=" + Integer.getInteger("fuzz.seed", 1),
                        "-runs=" + runs,
                        "-max_len=1024",
                        "-timeout=60",
                        corpus.toString())
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("log").toFile())
                .start();

        int status = jazzer.waitFor();
        List<String> log = Files.readAllLines(directory.resolve("log"), StandardCharsets.ISO_8859_1);
        String end = String.join("\n", log.subList(Math.max(0, log.size() - 60), log.size()));
        assertThat(status).as(end).isZero();
        assertThat(end).contains("Done " + runs + " runs");
    }

    private static NbdFuzzer.Seen run(ByteBuf input) {
        return NbdFuzzer.run(ByteBufUtil.getBytes(input));
    }

    private static ByteBuf role(int role) {
        return Unpooled.buffer().writeByte(role);
    }

    private static ByteBuf client(boolean structured) {
        ByteBuf input = role(NbdFuzzer.FROM_CLIENT).writeInt(FLAG_FIXED_NEWSTYLE);
        if (structured) {
            option(input, OPT_STRUCTURED_REPLY, Unpooled.EMPTY_BUFFER);
            option(
                    input,
                    OPT_SET_META_CONTEXT,
                    ServerHandshake.counted(NbdFuzzer.EXPORT)
                            .writeInt(1)
                            .writeBytes(ServerHandshake.counted(BASE_ALLOCATION)));
        }
        return option(input, OPT_GO, ServerHandshake.counted(NbdFuzzer.EXPORT).writeShort(0));
    }

    private static ByteBuf option(ByteBuf input, int option, ByteBuf data) {
        return input.writeLong(OPTION_MAGIC)
                .writeInt(option)
                .writeInt(data.readableBytes())
                .writeBytes(data);
    }

    private static ByteBuf request(ByteBuf input, int type, int flags, long cookie, long offset, int length) {
        return input.writeInt(REQUEST_MAGIC)
                .writeShort(flags)
                .writeShort(type)
                .writeLong(cookie)
                .writeLong(offset)
                .writeInt(length);
    }

    private static ByteBuf server(int role) {
        ByteBuf input =
                role(role).writeLong(GREETING_MAGIC).writeLong(OPTION_MAGIC).writeShort(1);
        if (role == NbdFuzzer.FROM_STATUS_SERVER) {
            Stream.of(OPT_STRUCTURED_REPLY, OPT_SET_META_CONTEXT)
                    .forEach(option -> optionReply(input, option, REP_ACK).writeInt(0));
        }
        optionReply(input, OPT_GO, REP_INFO)
                .writeInt(12)
                .writeShort(INFO_EXPORT)
                .writeLong(NbdFuzzer.SIZE)
                .writeShort(-1);
        return optionReply(input, OPT_GO, REP_ACK).writeInt(0);
    }

    private static ByteBuf optionReply(ByteBuf input, int option, int type) {
        return input.writeLong(OPTION_REPLY_MAGIC).writeInt(option).writeInt(type);
    }

    private static ByteBuf dataServer() {
        return reply(
                reply(reply(server(NbdFuzzer.FROM_DATA_SERVER), 2, ENOSPC), 1, 0)
                        .writeLong(7),
                3,
                0);
    }

    private static ByteBuf statusServer(int extentBytes) {
        return server(NbdFuzzer.FROM_STATUS_SERVER)
                .writeInt(STRUCTURED_REPLY_MAGIC)
                .writeShort(REPLY_FLAG_DONE)
                .writeShort(REPLY_TYPE_BLOCK_STATUS)
                .writeLong(1)
                .writeInt(20)
                .writeInt(0)
                .writeInt(extentBytes)
                .writeInt(3)
                .writeInt(-1)
                .writeInt(0);
    }

    private static ByteBuf reply(ByteBuf bytes, long cookie, int error) {
        return bytes.writeInt(SIMPLE_REPLY_MAGIC).writeInt(error).writeLong(cookie);
    }
}
