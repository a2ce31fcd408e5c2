package dev.holdfast.server.peers;

import dev.holdfast.server.settings.LaunchSettings;
import dev.holdfast.server.settings.ServerInstance;
import jakarta.inject.Singleton;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The servers that share the database, as of this one's last reading of their table.
 *
 * <p>The one that has served longest leads: it alone does what is done by the clock, such as planning repairs. That
 * saves work and is no guard. Two may lead for a moment, and the aggregates then refuse whichever comes second.
 */
@Singleton
public final class Peers {
    private record Reading(ServerList servers, long atNanos) {
        boolean isFresh() {
            return System.nanoTime() - atNanos < ServerList.ABSENT.toNanos();
        }
    }

    private final ServerInstance self;
    private volatile Reading last = new Reading(new ServerList(List.of()), System.nanoTime());
    private final AtomicLong departures = new AtomicLong();
    private volatile long statePosition;
    /** Only these are missed, or a server that kept crashing as it started would put off every deadline for ever. */
    private final Set<String> withAgents = ConcurrentHashMap.newKeySet();

    Peers(LaunchSettings launch) {
        this.self = launch.instance();
    }

    public boolean leads() {
        Reading reading = last;
        return reading.isFresh()
                && reading.servers().present().stream()
                        .limit(1)
                        .anyMatch(first -> first.instance().equals(self.id()));
    }

    public boolean isAlone() {
        return last.servers().present().size() <= 1;
    }

    /** Whether this server has got through to the table in the last seconds. */
    public boolean isListed() {
        return last.isFresh();
    }

    /** Whether a server with agents has stopped answering and has yet to be evicted. They cannot be heard now. */
    public boolean anyLate() {
        return last.servers().present().stream()
                .anyMatch(entry -> entry.isLate() && withAgents.contains(entry.instance()));
    }

    /** How often this server has seen one with agents go, which leaves them looking for another. */
    public long departures() {
        return departures.get();
    }

    /** The instances that are present, the leader first. */
    public List<String> instances() {
        return last.servers().present().stream().map(ServerList.Entry::instance).toList();
    }

    /** How far the leader has brought the state topic. It is 0 after a start, until the topic has been compared. */
    public long leadersStatePosition() {
        return leads()
                ? statePosition
                : last.servers().present().stream()
                        .findFirst()
                        .map(ServerList.Entry::statePosition)
                        .orElse(0L);
    }

    public void publishedState(long position) {
        statePosition = position;
    }

    void hasAgents(String instance) {
        withAgents.add(instance);
    }

    long ownStatePosition() {
        return statePosition;
    }

    /** {@code atNanos} is from before the reading, in case this process was frozen during it. */
    void update(ServerList servers, long atNanos) {
        if (withAgents.retainAll(
                servers.present().stream().map(ServerList.Entry::instance).toList())) {
            departures.incrementAndGet();
        }
        last = new Reading(servers, atNanos);
    }
}
