package dev.holdfast.aggregates.volume.state;

import dev.holdfast.commands.event.RecoveryEvent.VolumeAdopted;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.recovery.VolumeOutline;
import dev.holdfast.commands.recovery.VolumeOutline.Copy;
import dev.holdfast.commands.recovery.VolumeOutline.Stage;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/** How a recovery replaces a volume's state. */
final class AdoptionFold {
    private AdoptionFold() {}

    /** The state after the event. A client may have written even if the outline has no URI yet. */
    static Volume adopted(Volume before, VolumeAdopted event, OperationId recovery) {
        VolumeOutline outline = event.volume();
        Map<ReplicaId, Replica> replicas = new LinkedHashMap<>();
        outline.replicas()
                .forEach(copy -> replicas.put(
                        copy.placement().replicaId(),
                        new Replica(copy.placement(), standingOf(copy), copy.lastInSync())));
        Set<ReplicaId> deleted = new LinkedHashSet<>(before.replicas().deleted());
        deleted.removeAll(replicas.keySet());
        Lifecycle.Present old = before.lifecycle() instanceof Lifecycle.Present present ? present : null;
        return new Volume(
                new Lifecycle.Present(
                        outline.id(),
                        outline.name(),
                        outline.stage() == Stage.DELETING ? Lifecycle.Stage.DELETING : Lifecycle.Stage.READY,
                        outline.spec(),
                        old == null ? outline.spec() : old.firstSpec(),
                        recovery),
                before.health(),
                new ReplicaSet(
                        Collections.unmodifiableMap(replicas),
                        Set.of(),
                        Collections.unmodifiableSet(deleted),
                        outline.faulted()),
                Rejoinable.NONE,
                Permit.recovered(outline),
                Optional.ofNullable(outline.attachment())
                        .map(client -> new Attachment(
                                client.id(),
                                client.node(),
                                client.uri() == null ? Attachment.Phase.ATTACHING : Attachment.Phase.ATTACHED,
                                recovery,
                                null,
                                true,
                                false)),
                new Engine(outline.epoch(), Engine.Phase.RETIRED, Map.of(), Map.of()),
                before.operations(),
                before.orders(),
                LayoutFold.after(before.layout(), event, null),
                before.layering()
                        .keptFor(id -> outline.replicas().stream()
                                .anyMatch(copy -> copy.placement().replicaId().equals(id)
                                        && copy.trust() == VolumeOutline.Trust.FAILED
                                        && before.replicas()
                                                .find(id)
                                                .filter(known -> Objects.equals(known.lastInSync(), copy.lastInSync()))
                                                .isPresent())),
                Reservations.of(
                        outline.replicas().stream().map(Copy::placement).toList(),
                        outline.spec().size()),
                Scrubbing.recovered(outline),
                LastBackups.NONE,
                before.revision() + 1);
    }

    private static Replica.Standing standingOf(Copy copy) {
        return switch (copy.trust()) {
            case IN_SYNC -> Replica.Standing.IN_SYNC;
            case RESYNCING -> Replica.Standing.DIVERGED;
            case PENDING, FAILED -> Replica.Standing.FAILED;
        };
    }
}
