package simulation;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.engine.replication.Completion;
import dev.holdfast.engine.replication.Connection;
import dev.holdfast.engine.replication.Extents;
import dev.holdfast.engine.replication.Request;
import dev.holdfast.engine.replication.Result;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** A connection to a replica's export. Its requests land in any order, and only while the server can be reached. */
final class ModelConnection implements Connection {
    @SuppressWarnings("ArrayRecordComponent")
    private record Sent(Request request, byte[] data, Completion completion) {}

    private final World world;
    private final Network network;
    private final ModelAttachment client;
    private final Endpoint endpoint;
    private final Epoch epoch;
    private final List<Sent> underWay = new ArrayList<>();
    private Consumer<String> whenLost = why -> {};
    private boolean closed;

    ModelConnection(World world, Network network, ModelAttachment client, Endpoint endpoint, Epoch epoch) {
        this.world = world;
        this.network = network;
        this.client = client;
        this.endpoint = endpoint;
        this.epoch = epoch;
    }

    @Override
    public ReplicaId replicaId() {
        return endpoint.replicaId();
    }

    @Override
    public void send(Request request, Completion completion) {
        underWay.add(new Sent(request, ByteBufUtil.getBytes(request.data()), completion));
    }

    @Override
    public void whenLost(Consumer<String> listener) {
        whenLost = listener;
    }

    @Override
    public void close() {
        closed = true;
    }

    boolean isClosed() {
        return closed;
    }

    boolean isSilent() {
        return !network.reaches(client.host, endpoint);
    }

    /** Returns whether anything happened. */
    boolean deliverOne() {
        if (closed || isSilent()) {
            return false;
        }
        ModelReplica replica = network.export(client.host, endpoint, epoch).orElse(null);
        if (replica == null) {
            closed = true;
            whenLost.accept("the export is gone");
        } else if (underWay.isEmpty()) {
            return false;
        } else {
            answer(underWay.remove(world.random.nextInt(underWay.size())), replica);
        }
        return true;
    }

    private void answerAboutRecord(Sent sent, ModelReplica replica) {
        if (sent.request().command() == Request.Command.LOAD) {
            boolean readable = endpoint.hasStateRecord() && replica.record != null;
            sent.completion()
                    .complete(
                            readable ? Result.OK : Result.IO_ERROR,
                            readable ? Unpooled.wrappedBuffer(replica.record) : Unpooled.EMPTY_BUFFER);
        } else if (endpoint.hasStateRecord() && replica.broken) {
            sent.completion().complete(Result.IO_ERROR);
        } else {
            if (endpoint.hasStateRecord()) {
                replica.record = sent.data();
                client.stored(replica.stateRecord().orElseThrow());
            }
            sent.completion().complete(Result.OK);
        }
    }

    private void answer(Sent sent, ModelReplica replica) {
        Request.Command command = sent.request().command();
        if (command == Request.Command.LOAD || command == Request.Command.STORE) {
            answerAboutRecord(sent, replica);
            return;
        } else if (replica.isReport(endpoint)) {
            int offset = (int) sent.request().offset();
            sent.completion()
                    .complete(
                            Result.OK,
                            Unpooled.wrappedBuffer(Arrays.copyOfRange(
                                    replica.report,
                                    offset,
                                    offset + sent.request().length())));
            return;
        }
        SnapshotId snapshot = replica.snapshotExports.get(endpoint.export());
        long[] blocks = snapshot == null ? replica.cached : replica.frozen.get(snapshot);
        int first = (int) sent.request().offset() / Long.BYTES;
        long[] held = Arrays.copyOfRange(blocks, first, first + sent.request().length() / Long.BYTES);
        if (command == Request.Command.STATUS) {
            ByteBuf extents = Unpooled.buffer();
            Arrays.stream(held)
                    .forEach(value -> extents.writeInt(Long.BYTES).writeInt(value == 0 ? Extents.READS_AS_ZERO : 0));
            sent.completion().complete(Result.OK, extents);
        } else if (command == Request.Command.READ) {
            if (held.length > 0 && world.chance(network.readErrors)) {
                world.count("reads that failed");
                sent.completion().complete(Result.IO_ERROR);
            } else {
                sent.completion().complete(Result.OK, Unpooled.copyLong(held));
            }
        } else if (replica.broken) {
            sent.completion().complete(Result.IO_ERROR);
        } else {
            if (command == Request.Command.FLUSH && snapshot == null) {
                replica.flush();
            } else if (command == Request.Command.FLUSH) {
                replica.unflushed.remove(snapshot);
            } else if (snapshot != null) {
                replica.unflushed.putIfAbsent(snapshot, blocks.clone());
                ByteBuffer.wrap(sent.data()).asLongBuffer().get(blocks, first, held.length);
                client.landedInSnapshot(replica, held, Arrays.copyOfRange(blocks, first, first + held.length));
            } else {
                ByteBuffer.wrap(sent.data()).asLongBuffer().get(blocks, first, held.length);
                client.landed(replica, first, held, Arrays.copyOfRange(blocks, first, first + held.length));
                replica.wroteThrough(endpoint);
            }
            sent.completion().complete(Result.OK);
        }
    }
}
