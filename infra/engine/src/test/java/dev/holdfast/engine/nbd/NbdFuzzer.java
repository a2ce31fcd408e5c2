package dev.holdfast.engine.nbd;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.MemoryReplica;
import dev.holdfast.engine.flow.BufferBudget;
import dev.holdfast.engine.replication.EpochStart;
import dev.holdfast.engine.replication.Extents;
import dev.holdfast.engine.replication.Replicator;
import dev.holdfast.engine.replication.Request;
import dev.holdfast.engine.replication.Result;
import dev.holdfast.engine.state.Geometry;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.embedded.EmbeddedChannel;
import java.io.EOFException;
import java.net.ProtocolException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/**
 * Jazzer's target. The first byte says who sends the rest, a client or a replica server, and in what portions. Whatever that is, it may
 * end only its own connection, by a protocol error, and may leak no buffer and leave no difference between the replicas.
 */
public final class NbdFuzzer {
    static final String EXPORT = "disk";
    static final int SIZE = (1 << 20) + 4096;
    static final int FROM_CLIENT = 0;
    static final int FROM_DATA_SERVER = 1;
    static final int FROM_STATUS_SERVER = 2;

    private static final List<MemoryReplica> REPLICAS = List.of(new MemoryReplica(1, SIZE), new MemoryReplica(2, SIZE));

    private final UnpooledByteBufAllocator buffers = new UnpooledByteBufAllocator(false, true);
    private final EmbeddedChannel channel = new EmbeddedChannel();
    private final ByteBuf output = Unpooled.buffer();

    /** What the engine has sent, how its requests to a server have ended, and whether the connection has lasted. */
    record Seen(ByteBuf output, List<Result> results, boolean open) {}

    private NbdFuzzer() {
        channel.config().setAllocator(buffers);
    }

    public static void fuzzerTestOneInput(byte[] input) {
        if (input.length > 0) {
            run(input);
        }
    }

    static Seen run(byte[] input) {
        NbdFuzzer fuzzer = new NbdFuzzer();
        int role = (input[0] & 3) % 3;
        Seen seen = role == FROM_CLIENT ? fuzzer.serve(input) : fuzzer.ask(input, role == FROM_STATUS_SERVER);
        assertThat(fuzzer.buffers.metric().usedDirectMemory()
                        + fuzzer.buffers.metric().usedHeapMemory())
                .as("leaked bytes")
                .isZero();
        return seen;
    }

    private Seen serve(byte[] input) {
        BufferBudget budget = new BufferBudget(Size.mebibytes(1));
        Replicator replicator = new Replicator(budget, Geometry.STANDARD, InstantSource.system(), () -> {});
        replicator.startEpoch(
                new Size(SIZE),
                REPLICAS.stream().map(MemoryReplica::connect).toList(),
                new EpochStart(Epoch.FIRST, false, EngineTerms.NONE, null, false));
        Export export = new Export(channel.eventLoop(), replicator, budget);
        export.resize(new Size(SIZE));
        Exports exports = new Exports(name -> false);
        exports.put(EXPORT, new Export.View(export, false));
        exports.put("g", new Export.View(export, true));
        ServerHandshake.begin(channel, exports);

        Random order = new Random(input.length);
        boolean open = feed(input, () -> MemoryReplica.settle(REPLICAS, order));

        assertThat(export.admission().isIdle()).as("every request has left").isTrue();
        assertThat(replicator.health().isSound()).isTrue();
        for (Request request : REPLICAS.get(0).received) {
            int start = (int) request.offset();
            int end = start + request.length();
            assertThat(Arrays.equals(REPLICAS.get(0).bytes, start, end, REPLICAS.get(1).bytes, start, end))
                    .isTrue();
        }
        REPLICAS.forEach(replica -> replica.received.clear());
        return new Seen(output, List.of(), open);
    }

    private Seen ask(byte[] input, boolean forStatus) {
        FrameReader reader = FrameReader.on(channel);
        List<Result> results = new ArrayList<>();
        List<Request> requests = forStatus
                ? List.of(Request.of(Request.Command.STATUS, 0, SIZE))
                : List.of(
                        Request.of(Request.Command.READ, 0, 8), Request.write(8, Unpooled.copyLong(1)), Request.FLUSH);
        new ClientHandshake(reader, EXPORT, new Size(SIZE), forStatus, () -> {
                    ReplicaChannel replica = new ReplicaChannel(reader);
                    requests.forEach(request -> replica.send(request, (result, data) -> {
                        results.add(result);
                        if (result == Result.OK) {
                            check(request, data.slice());
                        }
                    }));
                })
                .start(null);
        boolean open = feed(input, () -> {});
        assertThat(results).hasSizeLessThanOrEqualTo(requests.size());
        return new Seen(output, results, open);
    }

    private static void check(Request request, ByteBuf data) {
        if (request.command() != Request.Command.STATUS) {
            assertThat(data.readableBytes())
                    .isEqualTo(request.command() == Request.Command.READ ? request.length() : 0);
            return;
        }
        long covered = 0;
        for (; data.isReadable(); data.skipBytes(Extents.ENTRY_BYTES)) {
            assertThat(data.getInt(data.readerIndex())).isPositive();
            covered += data.getInt(data.readerIndex());
        }
        assertThat(covered).isBetween(1L, (long) request.length());
    }

    private boolean feed(byte[] input, Runnable meanwhile) {
        FrameReader reader = channel.pipeline().get(FrameReader.class);
        int portion = 1 << (((input[0] >> 2) & 7) * 2);
        for (int at = 1; at < input.length && channel.isOpen(); at += portion) {
            int length = Math.min(portion, input.length - at);
            channel.writeInbound(buffers.heapBuffer(length + 16).writeBytes(input, at, length));
            drain(meanwhile);
        }
        boolean open = channel.isOpen();
        reader.end(new EOFException());
        drain(meanwhile);
        Throwable ending = reader.ending().orElseThrow();
        if (!(ending instanceof ProtocolException || ending instanceof EOFException)) {
            throw new AssertionError("The input was not expected.", ending);
        }
        return open;
    }

    private void drain(Runnable meanwhile) {
        for (boolean more = true; more; ) {
            meanwhile.run();
            channel.runPendingTasks();
            more = !channel.outboundMessages().isEmpty();
            for (ByteBuf sent = channel.readOutbound(); sent != null; sent = channel.readOutbound()) {
                output.writeBytes(sent, Math.min(sent.readableBytes(), 256));
                sent.release();
            }
        }
        meanwhile.run();
    }
}
