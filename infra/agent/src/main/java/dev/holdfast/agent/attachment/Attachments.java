package dev.holdfast.agent.attachment;

import dev.holdfast.agent.engine.EngineProcess;
import dev.holdfast.agent.engine.EngineProcesses;
import dev.holdfast.agent.fence.VolumeRecord;
import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.process.AgentTools;
import dev.holdfast.agent.process.StorageProcesses;
import dev.holdfast.agent.store.DataDirectory;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.store.SocketDirectory;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.Threads;
import dev.holdfast.api.agent.AgentProtocol;
import dev.holdfast.api.agent.AgentProtocol.VolumePolicy;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.summary.IoCounters;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.engine.control.Call;
import dev.holdfast.engine.control.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** All attachments on this node. Loading their records is all it takes to adopt their processes. */
public final class Attachments {
    private final Path directory;
    private final SocketDirectory sockets;
    private final EngineProcesses engines;
    private final Map<AttachmentId, Attachment> all = new ConcurrentHashMap<>();
    private volatile Map<VolumeId, VolumePolicy> policies = Map.of();
    private volatile Duration holdIo = Duration.ofSeconds(Settings.DEFAULTS.holdIoSeconds());

    public Attachments(DataDirectory data, SocketDirectory sockets, EngineProcesses engines) throws IOException {
        this.engines = engines;
        this.directory = data.attachments();
        this.sockets = sockets;
        Directories.create(directory);
        StorageProcesses processes = new StorageProcesses(data.root(), sockets.path());
        List<AttachmentPaths> unrecorded = new ArrayList<>();
        for (Path files : Directories.list(directory)) {
            AttachmentPaths paths = pathsOf(files.getFileName().toString());
            Optional<AttachmentRecord> record = StateFile.readOrForget(
                    paths.record(), AttachmentRecord.class, "The attachment ends uncleanly. Attach its volume again.");
            if (record.isEmpty()) {
                unrecorded.add(paths);
            } else if (record.get().processes().anyMatch(process -> processes.isForeign(process, files))) {
                // What its links lead to belongs to those processes.
                Directories.remove(files);
            } else {
                all.put(record.get().attachmentId(), new Attachment(paths, record.get(), engines));
            }
        }
        processes.endUnknown(
                "att-",
                all.values().stream().flatMap(each -> each.record().processes()).collect(Collectors.toSet()));
        for (AttachmentPaths paths : unrecorded) {
            remove(paths);
        }
    }

    /** Takes on an attachment that has served a client here and has left no record, so that it is reported and stopped as lost. */
    public void addLost(VolumeId volume, AttachmentId id) {
        all.computeIfAbsent(
                id,
                absent -> new Attachment(
                        pathsOf(id.value()),
                        AttachmentRecord.fresh(volume, id).in(AttachmentRecord.Phase.SERVING),
                        engines));
    }

    public boolean has(AttachmentId id) {
        return all.containsKey(id);
    }

    /** The last engine that was started here for the volume, if its attachment is still here. */
    public Optional<VolumeRecord.EngineStart> lastEngineOf(VolumeId volume) {
        return all.values().stream()
                .map(Attachment::record)
                .filter(record -> record.volumeId().equals(volume))
                .flatMap(record -> record.newest().stream()
                        .map(engine -> new VolumeRecord.EngineStart(record.attachmentId(), engine.epoch())))
                .max(Comparator.comparingLong(start -> start.epoch().value()));
    }

    /** Ends every attachment, and parks those whose flush was confirmed. Returns whether all are gone. */
    public boolean parkAll() {
        return !Threads.inParallel(all(), Attachments::park).contains(false);
    }

    private static boolean park(Attachment attachment) {
        try {
            boolean clean = AttachmentFlush.run(attachment);
            attachment.end();
            if (clean) {
                attachment.update(record -> record.in(AttachmentRecord.Phase.PARKED));
            }
            Log.info(attachment.id() + (clean ? " is parked." : " was stopped without a confirmed flush."));
            return true;
        } catch (IOException e) {
            Log.info(attachment.id() + " could not be stopped: " + Log.describe(e));
            return false;
        }
    }

    /** Those with nothing left but a record count too, since only a stop removes that. */
    public List<Inventory.HeldAttachment> held() {
        return all.values().stream()
                .map(attachment ->
                        new Inventory.HeldAttachment(attachment.record().volumeId(), attachment.id()))
                .sorted(Comparator.comparing(held -> held.attachmentId().value()))
                .toList();
    }

    /** Where each attachment's clients connect. */
    public Map<AttachmentId, Path> clientSockets() {
        return all.values().stream().collect(Collectors.toMap(Attachment::id, Attachment::socket));
    }

    /** The volumes that another release's engine serves. */
    public List<VolumeId> withOtherReleasesEngine() {
        return volumes(record -> record.newest()
                .map(EngineRecord::process)
                .filter(engine -> engine.alive() && !engines.isOfThisRelease(engine))
                .isPresent());
    }

    public List<VolumeId> withOtherDaemonsFrontend() {
        return volumes(record ->
                record.frontends().stream().anyMatch(each -> each.process().runsOtherThan(AgentTools.QSD)));
    }

    /** The volumes whose client is connected straight to a frontend. 0.3.0 could not go on with those. */
    public List<VolumeId> withoutGate() {
        return volumes(record -> record.frontend() != null && record.gate() == null);
    }

    /** The volumes that have a client, but for those that an engine of 0.3.0 still serves. */
    public Set<VolumeId> counted() {
        return countedAttachments().map(each -> each.record().volumeId()).collect(Collectors.toSet());
    }

    /** As of now, since a rate needs to know when they were read. A volume whose engine has died has counted nothing. */
    public Map<VolumeId, IoCounters> counters() throws IOException {
        Map<AttachmentId, IoCounters> read = new HashMap<>();
        for (EngineProcess engine : engines.running()) {
            // No change has been seen, so the engine answers at once.
            for (Reply.Status status : engine.call(new Call.Watch(-1), Reply.Statuses.class, EngineProcess.BRIEF)
                    .attachments()) {
                read.put(status.attachmentId(), status.counters());
            }
        }
        Map<VolumeId, IoCounters> counters = new HashMap<>();
        countedAttachments()
                .forEach(each -> counters.put(each.record().volumeId(), read.getOrDefault(each.id(), IoCounters.ZERO)));
        return counters;
    }

    private Stream<Attachment> countedAttachments() {
        return all().stream()
                .filter(each -> each.record().phase() == AttachmentRecord.Phase.SERVING && !each.isStopping())
                .filter(each -> each.engine().isPresent()
                        || each.record()
                                .newest()
                                .filter(engine -> engine.process().alive())
                                .isEmpty());
    }

    /** Takes the control plane's word on the volumes' limits, and on how long I/O is held while no replica answers. */
    public void apply(AgentProtocol.IoPolicy policy) {
        policies = policy.volumes().stream().collect(Collectors.toMap(VolumePolicy::volumeId, each -> each));
        holdIo = Duration.ofSeconds(policy.holdIoSeconds());
    }

    /** Gives the engine the limits that it lacks, and has it drop the attachments that it missed the end of. */
    public void correct(EngineProcess engine) {
        try {
            for (Reply.Status status : engine.statuses().values()) {
                Attachment attachment = all.get(status.attachmentId());
                if (attachment == null) {
                    engine.call(new Call.Close(status.attachmentId()), Reply.Damage.class, EngineProcess.BRIEF);
                } else if (!attachment.isDraining() && !limitsOf(attachment).equals(status.limits())) {

                    engine.call(
                            new Call.Limit(attachment.id(), limitsOf(attachment)),
                            Reply.Done.class,
                            EngineProcess.BRIEF);
                }
            }
        } catch (IOException e) {
            Log.info("The engine was not brought up to date: " + Log.describe(e));
        }
    }

    /** A node that only stores replicas needs none. Otherwise it is started before an order asks for it, which shortens a pause. */
    public void ensureEngine() throws IOException {
        if (!all.isEmpty()) {
            engines.ensure();
        }
    }

    public void stopUnusedFrontends() {
        for (Attachment attachment : all()) {
            try {
                attachment.frontends.stopUnused();
            } catch (IOException e) {
                Log.info("An older frontend of " + attachment.id() + " was not looked at: " + Log.describe(e));
            }
        }
    }

    public void confirmResends() {
        for (Attachment attachment : all()) {
            try {
                attachment.confirmResend();
            } catch (IOException e) {
                Log.info("The frontend of " + attachment.id() + " has yet to send its requests again: "
                        + Log.describe(e));
            }
        }
    }

    public void stopUnusedEngines() throws IOException {
        engines.stopUnused(
                all().stream().flatMap(each -> each.record().processes()).collect(Collectors.toSet()));
    }

    Optional<VolumePolicy> policyOf(Attachment attachment) {
        return Optional.ofNullable(policies.get(attachment.record().volumeId()));
    }

    /** Until the control plane has spoken to this agent, the engine keeps the limits that it has. */
    Limits limitsOf(Attachment attachment) {
        return policyOf(attachment)
                .map(VolumePolicy::limits)
                .or(() -> attachment.status().map(Reply.Status::limits))
                .orElse(Limits.NONE);
    }

    Duration holdIo() {
        return holdIo;
    }

    EngineProcesses engines() {
        return engines;
    }

    private List<VolumeId> volumes(Predicate<AttachmentRecord> which) {
        return all.values().stream()
                .map(Attachment::record)
                .filter(which)
                .map(AttachmentRecord::volumeId)
                .toList();
    }

    List<Attachment> all() {
        return List.copyOf(all.values());
    }

    Optional<Attachment> find(VolumeId volume, AttachmentId id) throws OrderFailedException {
        Attachment found = all.get(id);
        if (found != null && !found.record().volumeId().equals(volume)) {
            throw new OrderFailedException(
                    FailureCode.WRONG_IDENTITY,
                    id + " is an attachment of " + found.record().volumeId() + ".");
        }
        return Optional.ofNullable(found);
    }

    Attachment findOrAdd(VolumeId volume, AttachmentId id) throws IOException {
        AttachmentPaths paths = pathsOf(id.value());
        Directories.create(paths.files());
        Directories.create(paths.sockets());
        return all.computeIfAbsent(id, absent -> new Attachment(paths, AttachmentRecord.fresh(volume, id), engines));
    }

    void remove(Attachment attachment) throws IOException {
        remove(attachment.paths);
        all.remove(attachment.id());
    }

    private static void remove(AttachmentPaths paths) throws IOException {
        for (Path file : Directories.list(paths.files())) {
            // An engine of 0.3.0 has left its events in shared memory.
            if (Files.isSymbolicLink(file)
                    && Files.readSymbolicLink(file).toString().matches("/dev/shm/holdfast-[\\w-]+")) {
                Files.deleteIfExists(Files.readSymbolicLink(file));
            }
        }
        Directories.remove(paths.sockets());
        Directories.remove(paths.files());
    }

    private AttachmentPaths pathsOf(String attachment) {
        return new AttachmentPaths(directory.resolve(attachment), sockets.path().resolve(attachment));
    }
}
