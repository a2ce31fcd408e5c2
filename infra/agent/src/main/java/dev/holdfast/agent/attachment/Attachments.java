package dev.holdfast.agent.attachment;

import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.process.ProcessId;
import dev.holdfast.agent.process.Tools;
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
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/** All attachments on this node. Loading their records is all it takes to adopt their processes. */
public final class Attachments {
    private final Path directory;
    private final SocketDirectory sockets;
    private final Map<AttachmentId, Attachment> all = new ConcurrentHashMap<>();

    public Attachments(DataDirectory data, SocketDirectory sockets) throws IOException {
        this.directory = data.attachments();
        this.sockets = sockets;
        Directories.create(directory);
        for (Path files : Directories.list(directory)) {
            Places places = placesOf(files.getFileName().toString());
            Optional<AttachmentRecord> record = StateFile.read(places.record(), AttachmentRecord.class);
            if (record.isPresent()) {
                all.put(record.get().attachmentId(), new Attachment(places, record.get()));
            } else {
                // No process runs before its record is written or after it is removed.
                Directories.remove(files);
            }
        }
    }

    /** Stops every attachment's processes, and parks those whose flush was confirmed. Returns whether all are gone. */
    public boolean parkAll() {
        return !Threads.inParallel(all(), Attachments::park).contains(false);
    }

    private static boolean park(Attachment attachment) {
        try {
            boolean clean = Drain.run(attachment);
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
        return withOtherDaemon(record -> record.newest().map(Engine::process));
    }

    public List<VolumeId> withOtherDaemonsFrontend() {
        return withOtherDaemon(record -> Optional.ofNullable(record.frontend()));
    }

    private List<VolumeId> withOtherDaemon(Function<AttachmentRecord, Optional<ProcessId>> process) {
        return all.values().stream()
                .map(Attachment::record)
                .filter(record -> process.apply(record)
                        .filter(found -> found.runsOtherThan(Tools.QSD))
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
        Places places = placesOf(id.value());
        Directories.create(places.files());
        Directories.create(places.sockets());
        return all.computeIfAbsent(id, absent -> new Attachment(places, AttachmentRecord.fresh(volume, id)));
    }

    void remove(Attachment attachment) throws IOException {
        attachment.discardEvents();
        Directories.remove(attachment.places.sockets());
        Directories.remove(attachment.places.files());
        all.remove(attachment.id());
    }

    private Places placesOf(String attachment) {
        return new Places(directory.resolve(attachment), sockets.path().resolve(attachment));
    }
}
