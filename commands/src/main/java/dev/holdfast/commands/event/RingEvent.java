package dev.holdfast.commands.event;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.commands.value.TypeName;
import java.util.List;

/** Events of the cluster's corosync ring. */
public sealed interface RingEvent extends Event {
    /** From here on, a member votes only once it has a seat. */
    @TypeName("ring.enabled")
    record RingEnabled(String name) implements RingEvent {}

    /** The right to found the ring, which is given once, and before the node hears of it. */
    @TypeName("ring.founded")
    record RingFounded(NodeRef node) implements RingEvent {}

    @TypeName("ring.adopted")
    record RingAdopted(RingConfig config) implements RingEvent {}

    /** What every voter's file and running ring are to hold. */
    @TypeName("ring.changed")
    record RingChanged(RingConfig config) implements RingEvent {}

    @TypeName("ring.join-started")
    record RingJoinStarted(NodeRef node, List<String> addresses) implements RingEvent {}

    /** The member is not tried again until the ring is repaired. */
    @TypeName("ring.join-failed")
    record RingJoinFailed(NodeRef node, String detail) implements RingEvent {}

    @TypeName("ring.repair-requested")
    record RingRepairRequested() implements RingEvent {}

    /** The caller vouches that these voters are off, so they are dropped at once and without a quorum. */
    @TypeName("ring.recovery-confirmed")
    record RingRecoveryConfirmed(List<RingSeat> dropped) implements RingEvent {}
}
