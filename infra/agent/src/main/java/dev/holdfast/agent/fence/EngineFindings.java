package dev.holdfast.agent.fence;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.value.Epoch;
import dev.holdfast.engine.replication.Health;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns what is known of an attachment's epoch into findings. While no replica answers, nothing is reported that would drop one, until
 * the hold is over.
 *
 * @param members as the agent has recorded them
 * @param damage what the agent has stored, perhaps from an earlier engine
 */
public record EngineFindings(
        VolumeId volume, AttachmentId attachment, Epoch epoch, List<ReplicaId> members, List<Fault> damage) {
    /** Each change of epoch leaves the engine without replicas for a moment, which is not worth an event. */
    public static final Duration BRIEF_HOLD = Duration.ofSeconds(3);

    /** Empty if the log already says whether I/O is held for want of any replica. */
    public Optional<Finding> ofHold(Health health, boolean lasting, boolean recordedAsHeld) {
        boolean outdated = recordedAsHeld ? health.isSound() : health.stalled() && lasting;
        return outdated
                ? Optional.of(new Finding.HoldChanged(volume, attachment, epoch, !recordedAsHeld))
                : Optional.empty();
    }

    public List<Finding> ofRunningEngine(Health health, boolean holdOver) {
        boolean givenUp = health.stalled() && holdOver;
        Stream<Fault> silent = health.members().stream()
                .filter(member -> givenUp)
                .map(member -> new Fault(
                        member, Fault.Cause.UNREACHABLE, "It has not answered for as long as I/O may be held."));
        List<Finding> findings = new ArrayList<>(
                failed(health.drops(), Stream.concat(health.faults().stream(), silent), health.members()));
        if (holdOver && !health.isSound()) {
            findings.add(silent(
                    givenUp
                            ? health.members()
                            : health.faults().stream().map(Fault::replicaId).toList(),
                    false));
        }
        if (!givenUp && health.disconnected()) {
            findings.add(lost(Finding.EngineLost.Cause.DISCONNECTED));
        }
        return findings;
    }

    public List<Finding> ofDeadEngine(boolean holdOver) {
        List<Finding> findings = new ArrayList<>(failed(List.of(), Stream.empty(), members));
        findings.add(lost(null));
        if (holdOver) {
            findings.add(silent(members, false));
        }
        return findings;
    }

    public Finding lost(Finding.EngineLost.@Nullable Cause cause) {
        return new Finding.EngineLost(volume, attachment, epoch, cause);
    }

    public Finding silent(List<ReplicaId> replicas, boolean holding) {
        return new Finding.ReplicasSilent(volume, attachment, epoch, replicas, holding);
    }

    private List<Finding> failed(List<Fault> drops, Stream<Fault> seen, List<ReplicaId> among) {
        Map<ReplicaId, Fault> first = new LinkedHashMap<>();
        drops.forEach(drop -> first.put(drop.replicaId(), drop));
        Stream.concat(damage.stream(), seen)
                .filter(fault -> among.contains(fault.replicaId()))
                .forEach(fault -> first.putIfAbsent(fault.replicaId(), fault));
        return first.isEmpty()
                ? List.of()
                : List.of(new Finding.ReplicasFailed(volume, attachment, epoch, List.copyOf(first.values())));
    }
}
