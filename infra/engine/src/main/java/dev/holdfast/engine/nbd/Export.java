package dev.holdfast.engine.nbd;

import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.engine.flow.Admission;
import dev.holdfast.engine.flow.BufferBudget;
import dev.holdfast.engine.flow.Meter;
import dev.holdfast.engine.replication.Replicator;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What a frontend's requests go to. All but {@link #loop} and {@link #size} is used on that loop. */
public final class Export {
    /** A frontend has two, and the agent one for a flush. */
    private static final int MOST_SESSIONS = 16;

    private final EventLoop loop;
    private final Replicator replicator;
    private final Admission admission;
    private final Meter meter = new Meter();
    private final List<Session> sessions = new ArrayList<>();
    private volatile Size size = Size.ZERO;
    private boolean closed;

    /**
     * An export as one of its names shows it. A growable view has the largest size that a volume can have, since NBD cannot tell a
     * client of a new one. It offers no block status, which QEMU would ask for before each read.
     */
    public record View(Export export, boolean growable) {
        Size size() {
            return growable ? VolumeSpec.MAX_SIZE : export.size;
        }
    }

    public Export(EventLoop loop, Replicator replicator, BufferBudget budget) {
        this.loop = loop;
        this.replicator = replicator;
        this.admission = new Admission(budget, loop);
    }

    public Admission admission() {
        return admission;
    }

    public Meter meter() {
        return meter;
    }

    public void resize(Size next) {
        size = next;
    }

    public void tick(Duration time) {
        List.copyOf(sessions).forEach(session -> session.tick(time));
    }

    /** Its clients get no more answers, not even errors, so a frontend sends its requests again elsewhere. */
    public void close() {
        closed = true;
        List.copyOf(sessions).forEach(Session::close);
    }

    EventLoop loop() {
        return loop;
    }

    Size size() {
        return size;
    }

    Replicator replicator() {
        return replicator;
    }

    boolean add(Session session) {
        return !closed && sessions.size() < MOST_SESSIONS && sessions.add(session);
    }

    void remove(Session session) {
        sessions.remove(session);
    }
}
