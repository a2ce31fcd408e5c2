package dev.holdfast.backup;

import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.BackupRef;
import java.io.IOException;

/** Keeps a backup's objects while they are read. A reader that may not write goes without, and fails if the backup is deleted. */
final class Pin implements AutoCloseable {
    private final Store store;
    private final String name;
    private final Lease lease;
    private boolean writable = true;
    private boolean written;

    Pin(Session session, BackupRef ref, String reader) {
        store = session.store();
        name = Markers.pin(ref, reader);
        lease = new Lease(session, name);
    }

    /** The first call writes the pin. */
    void keep() throws IOException {
        if (Thread.currentThread().isInterrupted()) {
            throw Workers.interrupted();
        } else if (writable && lease.isDue()) {
            try {
                lease.renew();
                written = true;
            } catch (TargetException e) {
                if (e.kind() != Kind.REFUSED && e.kind() != Kind.FULL) {
                    throw e;
                }
                writable = false;
            }
        }
    }

    @Override
    public void close() {
        boolean interrupted = Thread.interrupted();
        try {
            if (written) {
                store.delete(name);
            }
        } catch (IOException e) {
            // It expires.
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
