package dev.holdfast.engine.replication;

import dev.holdfast.commands.order.EngineTerms;
import dev.holdfast.commands.order.Fault;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;

/** The engine's leave to go on with a strict majority of its members in one epoch, and the drops that it has made with it. */
final class Permit {
    /** A new epoch ends the connections one by one, which is no reason to drop the first. */
    private static final long GRACE_MILLIS = 5_000;

    private final InstantSource clock;
    private final List<Fault> drops = new ArrayList<>();
    private int seats;
    private boolean revoked;

    Permit(InstantSource clock) {
        this.clock = clock;
    }

    /** For that many members, none of which has been dropped. */
    void grant(EngineTerms terms, int members) {
        seats = terms.mayDrop() ? members : 0;
    }

    void revoke() {
        revoked = true;
    }

    int count() {
        return drops.size();
    }

    List<Fault> drops() {
        return List.copyOf(drops);
    }

    /** Drops those that are to blame, if a majority keeps up without them, and returns them. */
    List<Member> dropFrom(List<Member> members, Watchdog watchdog) {
        List<Member> dropped = new ArrayList<>();
        if (seats == 0
                || revoked
                || 2 * members.stream().filter(Member::keepsUp).count() <= seats) {
            return dropped;
        }
        for (Member member : members) {
            member.fault()
                    .filter(fault -> fault.cause() == Fault.Cause.IO_ERROR || member.silentMillis() >= GRACE_MILLIS)
                    .or(() -> watchdog.blame(member))
                    .ifPresent(fault -> {
                        drops.add(fault.dropped(clock.instant()
                                .minusMillis(member.silentMillis())
                                .truncatedTo(ChronoUnit.MILLIS)));
                        dropped.add(member);
                    });
        }
        return dropped;
    }
}
