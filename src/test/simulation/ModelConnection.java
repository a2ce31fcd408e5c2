package simulation;

import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.engine.replication.Completion;
import dev.holdfast.engine.replication.Connection;
import dev.holdfast.engine.replication.Extents;
import dev.holdfast.engine.replication.Request;
import dev.holdfast.engine.replication.Result;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** A connection to a replica's export. Its requests land in any order, and only while the server can be reached. */
final class ModelConnection implements Connection {
    @SuppressWarnings("ArrayRecordComponent")
    private record Sent(Request request, long[] values, Completion completion) {}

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
        long[] values = new long[request.data().readableBytes() / Long.BYTES];
        request.data().nioBuffer().asLongBuffer().get(values);
        underWay.add(new Sent(request, values, completion));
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

    private void answer(Sent sent, ModelReplica replica) {
        Request.Command command = sent.request().command();
        int first = (int) sent.request().offset() / Long.BYTES;
        long[] held =
                Arrays.copyOfRange(replica.cached, first, first + sent.request().length() / Long.BYTES);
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
            if (command == Request.Command.FLUSH) {
                replica.flush();
            } else {
                client.landed(replica);
                System.arraycopy(sent.values(), 0, replica.cached, first, sent.values().length);
                replica.wroteThrough(endpoint);
            }
            sent.completion().complete(Result.OK);
        }
    }
}
