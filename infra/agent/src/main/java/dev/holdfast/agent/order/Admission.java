package dev.holdfast.agent.order;

import dev.holdfast.agent.fence.Fence;
import dev.holdfast.agent.fence.FenceVerdict;
import dev.holdfast.agent.fence.Observed;
import dev.holdfast.agent.fence.VolumeRecord;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.LastEvent;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.Log;
import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.commons.io.function.IOFunction;

/** Puts orders to the {@link Fence} and stores what it decides, as one step for each volume. */
public final class Admission {
    private static final int LOCKS = 64;

    private final Fence fence;
    private final Path directory;
    private final LastEvent lastEvent;
    private final IOFunction<VolumeId, Optional<VolumeRecord>> rebuilder;
    private final List<Object> locks = Stream.generate(Object::new).limit(LOCKS).toList();

    /** {@code rebuilder} makes a volume's record anew, if it can, when that and its copy are damaged. */
    public Admission(
            Fence fence,
            DataDirectory data,
            LastEvent lastEvent,
            IOFunction<VolumeId, Optional<VolumeRecord>> rebuilder)
            throws IOException {
        this.rebuilder = rebuilder;
        this.fence = fence;
        this.directory = data.volumes();
        this.lastEvent = lastEvent;
        Directories.create(directory);
    }

    public FenceVerdict.Accepted admit(Delivery delivery, Observed seen) throws IOException, OrderFailedException {
        return decide(delivery, stored -> fence.decide(delivery, stored, seen), true);
    }

    /** For a volume that has rules of its own. */
    public void admit(Delivery delivery, Function<VolumeRecord, FenceVerdict> rules)
            throws IOException, OrderFailedException {
        decide(delivery, stored -> fence.decide(delivery, stored, rules), true);
    }

    /**
     * Stores only the order's epoch. A start may happen once, so it is prepared after this and recorded by {@link #admit}
     * at the last moment; an agent that dies while preparing has then used up nothing.
     */
    public FenceVerdict.Accepted raiseEpoch(Delivery delivery, Observed seen) throws IOException, OrderFailedException {
        return decide(delivery, stored -> fence.decide(delivery, stored, seen), false);
    }

    public Outcome.Stopped storeAnswer(Order.StopAttachment order, Outcome.Stopped answer) throws IOException {
        synchronized (lockOf(order.volumeId())) {
            StateFile.write(fileOf(order.volumeId()), stored(order.volumeId()).answered(order.attachmentId(), answer));
            return answer;
        }
    }

    /** Only for a volume for which no order can come any more. */
    public void forget(VolumeId volume) throws IOException {
        synchronized (lockOf(volume)) {
            StateFile.delete(fileOf(volume));
        }
    }

    public VolumeRecord stored(VolumeId volume) throws IOException {
        synchronized (lockOf(volume)) {
            try {
                return StateFile.read(fileOf(volume), VolumeRecord.class).orElse(VolumeRecord.EMPTY);
            } catch (StateFile.DamagedException e) {
                VolumeRecord rebuilt = rebuilder.apply(volume).orElseThrow(() -> e);
                StateFile.write(fileOf(volume), rebuilt);
                Log.info(Log.describe(e) + " It has been rebuilt from the volume's recovery record.");
                return rebuilt;
            }
        }
    }

    private FenceVerdict.Accepted decide(Delivery delivery, Function<VolumeRecord, FenceVerdict> verdict, boolean whole)
            throws IOException, OrderFailedException {
        VolumeId volume = delivery.order().volumeId();
        synchronized (lockOf(volume)) {
            VolumeRecord stored = stored(volume);
            FenceVerdict decision = verdict.apply(stored);
            if (decision instanceof FenceVerdict.Refuse refusal) {
                throw new OrderFailedException(refusal.failure());
            }
            FenceVerdict.Accepted accepted = (FenceVerdict.Accepted) decision;
            VolumeRecord next =
                    whole ? accepted.next() : stored.raisedTo(accepted.next().epoch());
            lastEvent.advanceTo(delivery.issuedBy());
            if (!next.equals(stored)) {
                StateFile.write(fileOf(volume), next);
            }
            return accepted;
        }
    }

    private Path fileOf(VolumeId volume) {
        return directory.resolve(volume + ".json");
    }

    private Object lockOf(VolumeId volume) {
        return locks.get(Math.floorMod(volume.hashCode(), LOCKS));
    }
}
