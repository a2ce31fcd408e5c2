package dev.holdfast.agent.attachment;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.ReplicaId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.ProcessId;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is on disk about an attachment, from its first epoch until it is stopped.
 *
 * @param engines oldest first; there is more than one only while the newest takes over
 * @param gate the nbdkit in front of a frontend that 0.3.0 started, which has the client's connection until the detach
 * @param faults the I/O errors that the engine has seen
 * @param torn whether a write through an engine of 0.3.0 has failed on every replica, each of which may have taken another part of it
 * @param socket the name of the socket in its URI, unless 0.3.0 gave that out
 * @param clientBytes the size of the URI's export, unless 0.3.0 started the frontend
 * @param olderFrontends those from before an expansion, which may still have clients
 */
record AttachmentRecord(
        VolumeId volumeId,
        AttachmentId attachmentId,
        Phase phase,
        List<EngineRecord> engines,
        @Nullable ProcessId frontend,
        @Nullable ProcessId gate,
        List<Fault> faults,
        boolean torn,
        @Nullable String socket,
        @Nullable Size clientBytes,
        @Nullable List<FrontendRecord> olderFrontends) {

    enum Phase {
        /** No client can have written through it. */
        IDLE,
        /** Its URI has been open to a client. */
        SERVING,
        /** Its processes were stopped after a confirmed flush, and may be started again. */
        PARKED
    }

    static AttachmentRecord fresh(VolumeId volume, AttachmentId attachment) {
        return new AttachmentRecord(
                volume, attachment, Phase.IDLE, List.of(), null, null, List.of(), false, "nbd.sock", null, null);
    }

    String socketName() {
        return Objects.requireNonNullElse(socket, "gate.sock");
    }

    Optional<EngineRecord> newest() {
        return engines.stream().reduce((older, newer) -> newer);
    }

    /** Those between the client and the engine, the client's first. */
    Stream<ProcessId> frontProcesses() {
        return Stream.concat(Stream.ofNullable(gate), frontends().stream().map(FrontendRecord::process));
    }

    /** The oldest first. */
    List<FrontendRecord> frontends() {
        return Stream.concat(
                        older().stream(),
                        Stream.ofNullable(frontend).map(newest -> new FrontendRecord(newest, clientBytes)))
                .toList();
    }

    List<FrontendRecord> older() {
        return Objects.requireNonNullElse(olderFrontends, List.of());
    }

    Stream<ProcessId> processes() {
        return Stream.concat(frontProcesses(), engines.stream().map(EngineRecord::process));
    }

    AttachmentRecord in(Phase next) {
        return new AttachmentRecord(
                volumeId,
                attachmentId,
                next,
                engines,
                frontend,
                gate,
                faults,
                torn,
                socket,
                clientBytes,
                olderFrontends);
    }

    /** The last one is the newest. */
    AttachmentRecord withFrontends(List<FrontendRecord> all) {
        FrontendRecord newest = all.get(all.size() - 1);
        List<FrontendRecord> older = all.size() == 1 ? null : List.copyOf(all.subList(0, all.size() - 1));
        return new AttachmentRecord(
                volumeId,
                attachmentId,
                phase,
                engines,
                newest.process(),
                null,
                faults,
                torn,
                socket,
                newest.sizeBytes(),
                older);
    }

    /** Adds the epoch, or replaces it. */
    AttachmentRecord with(EngineRecord engine) {
        return withEngines(Stream.concat(
                        engines.stream().filter(other -> !other.epoch().equals(engine.epoch())), Stream.of(engine))
                .sorted(Comparator.comparingLong(each -> each.epoch().value()))
                .toList());
    }

    /** Keeps the first fault of each replica. */
    AttachmentRecord damaged(List<Fault> more) {
        Map<ReplicaId, Fault> first = new LinkedHashMap<>();
        Stream.concat(faults.stream(), more.stream()).forEach(fault -> first.putIfAbsent(fault.replicaId(), fault));
        return withFaults(List.copyOf(first.values()));
    }

    /** Forgets the faults of replicas that no epoch uses any more. The start that dropped them has handed them over. */
    AttachmentRecord withoutOldFaults() {
        return withFaults(faults.stream()
                .filter(fault ->
                        engines.stream().anyMatch(engine -> engine.memberIds().contains(fault.replicaId())))
                .toList());
    }

    AttachmentRecord withoutFaultOf(ReplicaId replica) {
        return withFaults(faults.stream()
                .filter(fault -> !fault.replicaId().equals(replica))
                .toList());
    }

    AttachmentRecord withEngines(List<EngineRecord> next) {
        return new AttachmentRecord(
                volumeId, attachmentId, phase, next, frontend, gate, faults, torn, socket, clientBytes, olderFrontends);
    }

    private AttachmentRecord withFaults(List<Fault> nextFaults) {
        return new AttachmentRecord(
                volumeId,
                attachmentId,
                phase,
                engines,
                frontend,
                gate,
                nextFaults,
                torn,
                socket,
                clientBytes,
                olderFrontends);
    }
}
