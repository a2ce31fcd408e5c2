package dev.holdfast.backup;

import dev.holdfast.commands.backup.BackupRef;
import dev.holdfast.commands.value.Size;
import java.io.IOException;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;

/** Seals and sends one backup's objects in the background. */
final class Uploads {
    private final Session session;
    private final Workers workers;
    private final BackupRef ref;
    private final Queue<Pack> spare = new ConcurrentLinkedQueue<>();
    private final AtomicLong bytes = new AtomicLong();

    Uploads(Session session, Workers workers, BackupRef ref) {
        this.session = session;
        this.workers = workers;
        this.ref = ref;
    }

    BackupRef ref() {
        return ref;
    }

    DataName name(DataName.Type type, int segment) {
        return new DataName(ref.id(), type, segment, session.names().nextLong());
    }

    Pack emptyPack() {
        return Objects.requireNonNullElseGet(spare.poll(), Pack::new);
    }

    void store(DataName name, Pack pack) throws IOException {
        workers.submit(codec -> {
            Buffer sealed = pack.seal(codec, name.in(ref.volumeId()));
            spare.add(pack);
            put(name, sealed);
        });
    }

    DataName store(DataName.Type type, int segment, byte[] plain) throws IOException {
        DataName name = name(type, segment);
        workers.submit(codec -> put(name, codec.seal(name.in(ref.volumeId()), plain)));
        return name;
    }

    private void put(DataName name, Buffer sealed) throws IOException {
        session.store().put(name.in(ref.volumeId()), sealed);
        count(sealed.length());
    }

    /** Also for what an earlier attempt has stored. */
    void count(int objectBytes) {
        bytes.addAndGet(objectBytes);
    }

    Size total() {
        return new Size(bytes.get());
    }
}
