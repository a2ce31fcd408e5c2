package dev.holdfast.server.peers;

import dev.holdfast.server.settings.Launch;
import dev.holdfast.server.settings.ServerRun;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The servers that share the database, as of this one's last roll call.
 *
 * <p>The one that has served longest leads: it alone does what is done by the clock, such as planning repairs. That
 * saves work and is no guard. Two may lead for a moment, and the aggregates then refuse whichever comes second.
 */
@Singleton
public final class Peers {
    private record Call(Roll roll, long atNanos) {
        boolean isFresh() {
            return System.nanoTime() - atNanos < Roll.ABSENT.toNanos();
        }
    }

    private final ServerRun self;
    private volatile Call last = new Call(new Roll(List.of()), System.nanoTime());
    private final AtomicLong departures = new AtomicLong();
    private volatile long statePosition;
    /** Only these are missed, or a server that kept crashing as it started would put off every deadline for ever. */
    private final Set<String> withAgents = ConcurrentHashMap.newKeySet();

    Peers(Launch launch) {
        this.self = launch.run();
    }

    public boolean leads() {
        Call call = last;
        return call.isFresh()
                && call.roll().present().stream()
                        .limit(1)
                        .anyMatch(first -> first.run().equals(self.id()));
    }

    public boolean isAlone() {
        return last.roll().present().size() <= 1;
    }

    /** Whether this server has got through to the roll in the last seconds. */
    public boolean isOnRoll() {
        return last.isFresh();
    }

    /** Whether a server with agents has stopped answering and has yet to be evicted. They cannot be heard now. */
    public boolean anyLate() {
        return last.roll().present().stream().anyMatch(entry -> entry.isLate() && withAgents.contains(entry.run()));
    }

    /** How often this server has seen one with agents go, which leaves them looking for another. */
    public long departures() {
        return departures.get();
    }

    /** The runs that are present, the leader first. */
    public List<String> runs() {
        return last.roll().present().stream().map(Roll.Entry::run).toList();
    }

    /** How far the leader has brought the state topic. */
    public long leadersStatePosition() {
        return leads()
                ? statePosition
                : last.roll().present().stream()
                        .findFirst()
                        .map(Roll.Entry::statePosition)
                        .orElse(0L);
    }

    public void publishedState(long position) {
        statePosition = position;
    }

    void hasAgents(String run) {
        withAgents.add(run);
    }

    long ownStatePosition() {
        return statePosition;
    }

    /** {@code atNanos} is from before the call, in case this process was frozen during it. */
    void called(Roll roll, long atNanos) {
        if (withAgents.retainAll(roll.present().stream().map(Roll.Entry::run).toList())) {
            departures.incrementAndGet();
        }
        last = new Call(roll, atNanos);
    }
}
