package dev.holdfast.backup;

import dev.holdfast.api.json.Json;
import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.backup.TargetAddress;
import dev.holdfast.commands.backup.TargetSecrets;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusalCode;
import java.io.Closeable;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A place that holds backups. Any number of threads, processes and clusters can use one at the same time. */
public final class Target implements Closeable {
    private static final int THREADS = 4;
    private static final String PROBES = "probes/";

    private final String id;
    private final Session session;
    private final Catalog catalog;

    Target(String id, Session session) {
        this.id = id;
        this.session = session;
        catalog = new Catalog(session);
    }

    /** Unwraps the target's key, which is slow on purpose. With {@code create}, a place that has no target becomes one. */
    public static TargetSecrets unlock(
            TargetAddress address,
            String passphrase,
            @Nullable String accessKey,
            @Nullable String secretKey,
            boolean create)
            throws IOException {
        if (passphrase.isBlank()) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "The passphrase is empty.", "Backups are always encrypted, so give one.");
        }
        try (Store store = storeAt(address, accessKey, secretKey)) {
            Optional<TargetDescriptor> found = TargetDescriptor.read(store);
            byte[] key = found.isEmpty() && create
                    ? create(store, passphrase)
                    : found.orElseThrow(() -> TargetException.noTarget(store.url()))
                            .unwrap(store.url(), passphrase);
            return new TargetSecrets(Base64.getEncoder().encodeToString(key), accessKey, secretKey);
        }
    }

    private static byte[] create(Store store, String passphrase) throws IOException {
        byte[] key = Keys.random(Keys.BYTES);
        TargetDescriptor own = TargetDescriptor.create(passphrase, key);
        if (!store.hasAny(Markers.ROOT) && !store.hasAny(DataName.ROOT)) {
            store.putIfAbsent(TargetDescriptor.NAME, new Buffer(Json.write(own)));
        }
        TargetDescriptor kept = TargetDescriptor.read(store)
                .orElseThrow(() -> TargetException.damaged(
                        store.url(),
                        TargetDescriptor.NAME,
                        "is missing, although there are objects under " + Markers.ROOT + " or " + DataName.ROOT
                                + ". Put a copy of it back, or choose an empty place"));
        return kept.equals(own) ? key : kept.unwrap(store.url(), passphrase);
    }

    public static Target open(TargetAddress address, TargetSecrets secrets) throws IOException {
        Store store = storeAt(address, secrets.accessKey(), secrets.secretKey());
        try {
            TargetDescriptor descriptor =
                    TargetDescriptor.read(store).orElseThrow(() -> TargetException.noTarget(store.url()));
            byte[] key = Base64.getDecoder().decode(secrets.key());
            if (!descriptor.accepts(key)) {
                throw new TargetException(
                        Kind.WRONG_KEY,
                        "The key is not that of the target " + store.url() + ". Another target has taken its place.");
            }
            return new Target(
                    descriptor.id(),
                    new Session(store, new Keys(key), InstantSource.system(), new SecureRandom(), THREADS));
        } catch (IOException | RuntimeException e) {
            store.close();
            throw e;
        }
    }

    private static Store storeAt(TargetAddress address, @Nullable String accessKey, @Nullable String secretKey) {
        return address.url().isDirectory()
                ? new DirectoryStore(address.url())
                : new S3Store(address, accessKey, secretKey);
    }

    /** The same under every address that leads here. */
    public String id() {
        return id;
    }

    /** Writes, reads, lists and deletes an object. */
    public void checkWritable() throws IOException {
        Store store = session.store();
        String name = PROBES + Keys.randomName();
        byte[] written = Keys.random(Keys.BYTES);
        store.put(name, new Buffer(written));
        Buffer read = new Buffer();
        boolean same = store.get(name, read) && Arrays.equals(read.copy(), written);
        List<Store.Entry> probes = store.list(PROBES);
        store.delete(name);
        Store.Entry own = probes.stream()
                .filter(probe -> same && probe.name().equals(name))
                .findFirst()
                .orElseThrow(() -> TargetException.damaged(
                        store.url(), name, "was written, but could not be read back and listed at once"));
        for (Store.Entry probe : probes) {
            if (probe.modified().plus(Lease.EXPIRY).isBefore(own.modified())) {
                store.delete(probe.name());
            }
        }
    }

    public Listing list() throws IOException {
        return catalog.list(Markers.ROOT);
    }

    public Listing list(VolumeId volume) throws IOException {
        return catalog.list(Markers.prefix(volume));
    }

    /**
     * Stores a backup and lists it. A repeated call goes on from what is stored, or returns the backup if it is listed.
     *
     * @param base a backup of the same volume, from which the source knows its differences. If it cannot be built on, NO_BACKUP
     *     is thrown before the source is read. Without one, all is read, and what the newest backup has is not sent.
     */
    public Backup write(Backup draft, @Nullable BackupId base, BackupSource source, Progress progress)
            throws IOException {
        Session patient = session.patient();
        try (Codec codec = patient.codec()) {
            return new BackupWriter(patient, codec, draft).write(catalog, base, source, progress);
        } catch (TargetException e) {
            // The clean-up that deleted this backup could not remove what was stored after it.
            if ((e.kind() == Kind.NO_BACKUP || e.kind() == Kind.DAMAGED)
                    && Markers.list(session.store(), draft.volumeId()).hasEnded(draft.id())) {
                cleanUp(draft.volumeId(), Set.of());
                throw Claim.deleted(session, draft.id());
            }
            throw e;
        }
    }

    public void read(BackupRef ref, @Nullable BackupId held, Image image, Progress progress) throws IOException {
        read(ref, held, image, progress, Keys.randomName());
    }

    /**
     * Makes the image hold a backup, and flushes it. The image must be at least as large.
     *
     * @param held the backup of the same volume that the image holds, apart from what an interrupted read of {@code ref} has
     *     written. Without one, the image must be all zeroes.
     * @param reader names the pin, so that a reader which is restarted leaves none behind
     */
    public void read(BackupRef ref, @Nullable BackupId held, Image image, Progress progress, String reader)
            throws IOException {
        readInto(ref, held, image, progress, reader);
    }

    /** Fetches and checks all that a restore would. */
    public void verify(BackupRef ref, Progress progress) throws IOException {
        readInto(ref, null, null, progress, Keys.randomName());
    }

    private void readInto(
            BackupRef ref, @Nullable BackupId held, @Nullable Image image, Progress progress, String reader)
            throws IOException {
        Session patient = session.patient();
        try (Codec codec = patient.codec();
                Pin pin = new Pin(patient, ref, reader)) {
            new BackupReader(patient, codec, ref, pin, image).read(held, progress);
        }
    }

    /**
     * Deletes these backups, finished or not, and frees what none of the volume's other backups needs. If one of those others is
     * too damaged to tell what it needs, DAMAGED is thrown, but the deleted ones are no longer listed.
     */
    public CleanUp cleanUp(VolumeId volume, Set<BackupId> delete) throws IOException {
        return new Cleaner(session, volume).run(delete);
    }

    /** For what is no volume's backup. The prefix ends with a slash. */
    public SealedFolder folder(String prefix) {
        return new SealedFolder(session, prefix);
    }

    @Override
    public void close() {
        session.store().close();
    }
}
