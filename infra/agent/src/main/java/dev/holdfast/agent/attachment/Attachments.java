package dev.holdfast.agent.attachment;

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
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.node.Inventory;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** All attachments on this node. Loading their records is all it takes to adopt their processes. */
public final class Attachments {
    private final Path directory;
    private final SocketDirectory sockets;
    private final Map<AttachmentId, Attachment> all = new ConcurrentHashMap<>();

    public Attachments(DataDirectory data, SocketDirectory sockets) throws IOException {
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
                all.put(record.get().attachmentId(), new Attachment(paths, record.get()));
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
                        pathsOf(id.value()), AttachmentRecord.fresh(volume, id).in(AttachmentRecord.Phase.SERVING)));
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

    /** Stops every attachment's processes, and parks those whose flush was confirmed. Returns whether all are gone. */
    public boolean parkAll() {
        return !Threads.inParallel(all(), Attachments::park).contains(false);
    }

    private static boolean park(Attachment attachment) {
        try {
            boolean clean = AttachmentFlush.run(attachment);
            attachment.killAll();
            attachment.collectFaults(true);
            attachment.discardEvents();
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

    /** The volumes whose engine is not this release's daemon. */
    public List<VolumeId> withOtherDaemonsEngine() {
        return withOtherDaemon(record -> record.newest().map(EngineRecord::process));
    }

    public List<VolumeId> withOtherDaemonsFrontend() {
        return withOtherDaemon(record -> Optional.ofNullable(record.frontend()));
    }

    private List<VolumeId> withOtherDaemon(Function<AttachmentRecord, Optional<ProcessId>> process) {
        return all.values().stream()
                .map(Attachment::record)
                .filter(record -> process.apply(record)
                        .filter(found -> found.runsOtherThan(AgentTools.QSD))
                        .isPresent())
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
        return all.computeIfAbsent(id, absent -> new Attachment(paths, AttachmentRecord.fresh(volume, id)));
    }

    void remove(Attachment attachment) throws IOException {
        remove(attachment.paths);
        all.remove(attachment.id());
    }

    private static void remove(AttachmentPaths paths) throws IOException {
        EventFile.deleteAllIn(paths.files());
        Directories.remove(paths.sockets());
        Directories.remove(paths.files());
    }

    private AttachmentPaths pathsOf(String attachment) {
        return new AttachmentPaths(directory.resolve(attachment), sockets.path().resolve(attachment));
    }
}
