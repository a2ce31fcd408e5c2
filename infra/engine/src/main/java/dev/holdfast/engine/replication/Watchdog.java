package dev.holdfast.engine.replication;

import dev.holdfast.commands.order.Fault;
import java.util.List;
import java.util.Optional;

/**
 * Decides which members to blame for a wait. A member is blamed only while another keeps up. When none does, the trouble is more
 * likely this node's or the network's, and dropping one would help nobody.
 */
final class Watchdog {
    /** After an outage, TCP may take as long again to send, up to this. So the members do not all come back together. */
    private static final long LONGEST_GRACE_MILLIS = 120_000;

    private static final long LEAST_GRACE_MILLIS = 2_000;

    private long outageMillis;
    private long watchedMillis;

    void tick(List<Member> members, long millis) {
        if (!anyKeepsUp(members)) {
            outageMillis += millis;
            watchedMillis = -Math.min(LONGEST_GRACE_MILLIS, LEAST_GRACE_MILLIS + outageMillis);
        } else {
            outageMillis = 0;
            watchedMillis += millis;
        }
    }

    /** The fault of a member that is open, and late. */
    Optional<Fault> blame(Member member) {
        return member.missedDeadline(watchedMillis);
    }

    static boolean anyKeepsUp(List<Member> members) {
        return members.stream().anyMatch(Member::keepsUp);
    }

    static boolean allAreOut(List<Member> members) {
        return members.stream()
                .allMatch(member -> !member.isOpen()
                        || member.missedDeadline(Long.MAX_VALUE).isPresent());
    }
}
