package dev.holdfast.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.engine.replication.Completion;
import dev.holdfast.engine.replication.Connection;
import dev.holdfast.engine.replication.Extents;
import dev.holdfast.engine.replication.Request;
import dev.holdfast.engine.replication.Result;
import dev.holdfast.engine.state.StateRecord;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/** A replica in memory. Its requests wait until a test lets them through. */
public final class MemoryReplica {
    public final ReplicaId id;
    public final byte[] bytes;
    public final List<Request> received = new ArrayList<>();

    /** The answer to each request. Null leaves it unanswered. */
    public Function<Request, Result> answer = request -> Result.OK;

    /** Its state record. */
    public byte[] record = StateRecord.blank(Epoch.FIRST).toBytes();

    private Link link;

    @SuppressWarnings("ArrayRecordComponent")
    private record Sent(Request request, byte[] data, Completion completion) {}

    private final class Link implements Connection {
        private final List<Sent> underWay = new ArrayList<>();
        private Consumer<String> whenLost;

        @Override
        public ReplicaId replicaId() {
            return id;
        }

        @Override
        public void send(Request request, Completion completion) {
            assertThat(request.offset() + request.length())
                    .as("the end of %s", request)
                    .isBetween(0L, (long) bytes.length);
            underWay.add(new Sent(request, ByteBufUtil.getBytes(request.data()), completion));
        }

        @Override
        public void whenLost(Consumer<String> listener) {
            whenLost = listener;
        }

        @Override
        public void close() {
            underWay.clear();
        }
    }

    public MemoryReplica(long seed, int size) {
        this.id = ReplicaId.next(new Ids(new Random(seed)));
        this.bytes = new byte[size];
    }

    /** As a new epoch's export does, it fences the last connection. */
    public Connection connect() {
        link = new Link();
        return link;
    }

    /** A connection that is only looked at, and closed. */
    public Connection glance() {
        return new Link();
    }

    public StateRecord stored() {
        return StateRecord.parse(record).orElseThrow();
    }

    public void hangUp() {
        link.whenLost.accept("The connection was closed.");
    }

    /** Answers one of the requests, and returns whether there was any to answer. */
    public boolean step(Random random) {
        List<Sent> ready = link == null
                ? List.of()
                : link.underWay.stream()
                        .filter(sent -> answer.apply(sent.request()) != null)
                        .toList();
        if (ready.isEmpty()) {
            return false;
        }
        Sent sent = ready.get(random.nextInt(ready.size()));
        link.underWay.removeIf(
                each -> each.data() == sent.data() && each.completion().equals(sent.completion()));
        Result result = answer.apply(sent.request());
        received.add(sent.request());
        sent.completion().complete(result, result == Result.OK ? apply(sent) : Unpooled.EMPTY_BUFFER);
        return true;
    }

    public static void settle(List<MemoryReplica> replicas, Random random) {
        for (boolean busy = true; busy; ) {
            busy = false;
            for (MemoryReplica replica : replicas) {
                busy |= replica.step(random);
            }
        }
    }

    /** Answers only the loads and the stores. */
    public static void settleRecords(List<MemoryReplica> replicas, Random random) {
        List<Function<Request, Result>> answers =
                replicas.stream().map(replica -> replica.answer).toList();
        replicas.forEach(replica -> replica.answer =
                request -> request.command() == Request.Command.LOAD || request.command() == Request.Command.STORE
                        ? Result.OK
                        : null);
        settle(replicas, random);
        IntStream.range(0, replicas.size()).forEach(index -> replicas.get(index).answer = answers.get(index));
    }

    private ByteBuf apply(Sent sent) {
        int start = (int) sent.request().offset();
        int end = start + sent.request().length();
        return switch (sent.request().command()) {
            case READ -> Unpooled.wrappedBuffer(Arrays.copyOfRange(bytes, start, end));
            case STATUS -> extents(start, end, (sent.request().flags() & Request.ONE_EXTENT) != 0);
            case WRITE -> {
                System.arraycopy(sent.data(), 0, bytes, start, end - start);
                yield Unpooled.EMPTY_BUFFER;
            }
            case ZERO -> {
                Arrays.fill(bytes, start, end, (byte) 0);
                yield Unpooled.EMPTY_BUFFER;
            }
            case FLUSH -> Unpooled.EMPTY_BUFFER;
            case LOAD -> Unpooled.wrappedBuffer(record);
            case STORE -> {
                record = sent.data();
                yield Unpooled.EMPTY_BUFFER;
            }
        };
    }

    private ByteBuf extents(int start, int end, boolean one) {
        byte[] zeroes = new byte[64 << 10];
        ByteBuf extents = Unpooled.buffer();
        for (int at = start; at < end && !(one && at > start); at += zeroes.length) {
            int length = Math.min(zeroes.length, end - at);
            extents.writeInt(length)
                    .writeInt(Arrays.equals(bytes, at, at + length, zeroes, 0, length) ? Extents.READS_AS_ZERO : 0);
        }
        return extents;
    }
}
