package dev.holdfast.agent.attachment;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.host.process.ProcessId;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is on disk about an attachment, from its first engine until it is stopped.
 *
 * @param engines oldest first; there is more than one only while the newest takes over
 * @param faults the I/O errors that its engines have seen
 * @param torn whether a write has failed on every replica, each of which may have taken another part of it
 */
record AttachmentRecord(
        VolumeId volumeId,
        AttachmentId attachmentId,
        Phase phase,
        List<EngineRecord> engines,
        @Nullable ProcessId frontend,
        @Nullable ProcessId gate,
        List<Fault> faults,
        boolean torn) {
    enum Phase {
        /** No client can have written through it. */
        IDLE,
        /** Its URI has been open to a client. */
        SERVING,
        /** Its processes were stopped after a confirmed flush, and may be started again. */
        PARKED
    }

    static AttachmentRecord fresh(VolumeId volume, AttachmentId attachment) {
        return new AttachmentRecord(volume, attachment, Phase.IDLE, List.of(), null, null, List.of(), false);
    }

    Optional<EngineRecord> newest() {
        return engines.stream().reduce((older, newer) -> newer);
    }

    Stream<ProcessId> processes() {
        return Stream.concat(
                engines.stream().map(EngineRecord::process),
                Stream.concat(Stream.ofNullable(frontend), Stream.ofNullable(gate)));
    }

    AttachmentRecord in(Phase next) {
        return new AttachmentRecord(volumeId, attachmentId, next, engines, frontend, gate, faults, torn);
    }

    AttachmentRecord withFrontend(ProcessId nextFrontend, ProcessId nextGate) {
        return new AttachmentRecord(volumeId, attachmentId, phase, engines, nextFrontend, nextGate, faults, torn);
    }

    /** Adds the engine, or replaces the one of its epoch. */
    AttachmentRecord with(EngineRecord engine) {
        return withEngines(Stream.concat(without(engine).engines.stream(), Stream.of(engine))
                .toList());
    }

    AttachmentRecord without(EngineRecord engine) {
        return withEngines(engines.stream()
                .filter(other -> !other.epoch().equals(engine.epoch()))
                .toList());
    }

    AttachmentRecord tornApart() {
        return new AttachmentRecord(volumeId, attachmentId, phase, engines, frontend, gate, faults, true);
    }

    /** Keeps the first fault of each replica. */
    AttachmentRecord withFaults(List<Fault> more) {
        Map<ReplicaId, Fault> first = new LinkedHashMap<>();
        Stream.concat(faults.stream(), more.stream()).forEach(fault -> first.putIfAbsent(fault.replicaId(), fault));
        return new AttachmentRecord(
                volumeId, attachmentId, phase, engines, frontend, gate, List.copyOf(first.values()), torn);
    }

    /** Forgets the faults of replicas that no engine uses any more. The start that dropped them has handed them over. */
    AttachmentRecord withoutOldFaults() {
        List<Fault> current = faults.stream()
                .filter(fault -> engines.stream().anyMatch(engine -> engine.hasMember(fault.replicaId())))
                .toList();
        return new AttachmentRecord(volumeId, attachmentId, phase, engines, frontend, gate, current, torn);
    }

    private AttachmentRecord withEngines(List<EngineRecord> next) {
        return new AttachmentRecord(volumeId, attachmentId, phase, next, frontend, gate, faults, torn);
    }
}
