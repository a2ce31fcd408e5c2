package dev.holdfast.agent.attachment;

import dev.holdfast.agent.order.OrderFailedException;
import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.mount.FrontendSocket;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * An attachment's frontends. QEMU fixes an export's size when it makes the export, and refuses whoever connects while one is made anew. So
 * an expansion starts another frontend, which takes the URI over. The one before stays until its clients have left.
 */
final class Frontends {
    /** A client that has connected to a frontend counts as its client only after the handshake, which gets this long. */
    private static final Duration HANDSHAKE = Duration.ofSeconds(10);

    private final Attachment attachment;
    private volatile Deadline handshakes = Deadline.in(HANDSHAKE);

    Frontends(Attachment attachment) {
        this.attachment = attachment;
    }

    /** The oldest first. */
    List<Frontend> all() {
        return attachment.record().frontends().stream()
                .map(each -> new Frontend(attachment, each))
                .toList();
    }

    /** Replaces whatever a parked attachment, or an attempt that failed, has left. */
    void startFirst(Size size) throws IOException, OrderFailedException {
        kill();
        Files.deleteIfExists(attachment.socket());
        startAfter(List.of(), size);
    }

    /** If no larger frontend can be started, the clients go on with the size that they have, and the next epoch tries again. */
    void grow(Size size) {
        Size served = attachment.record().clientBytes();
        if (served != null && size.exceeds(served)) {
            try {
                startAfter(attachment.record().frontends(), size);
            } catch (IOException | OrderFailedException e) {
                Log.info("The URI of " + attachment.id() + " keeps its size: " + Log.describe(e));
            }
        }
    }

    /** Leads the URI to the newest frontend, tells mounts of the volume's size, and returns the URI. */
    String publish(Size size) throws IOException {
        if (attachment.record().clientBytes() != null) {
            if (!newest().isPublished()) {
                handshakes = Deadline.in(HANDSHAKE);
                newest().publish();
            }
            Path file = FrontendSocket.sizeFile(attachment.socket());
            String text = Long.toString(size.bytes());
            if (!Files.exists(file) || !Files.readString(file).equals(text)) {
                StateFile.writeText(file, text);
            }
        }
        return "nbd+unix:///" + attachment.id() + "?socket=" + attachment.socket();
    }

    /** Ends the older frontends that have no client left. */
    void stopUnused() throws IOException {
        List<Frontend> all = all();
        if (all.size() > 1
                && attachment.record().phase() == AttachmentRecord.Phase.SERVING
                && all.get(all.size() - 1).isPublished()
                && handshakes.passed()) {
            for (Frontend older : all.subList(0, all.size() - 1)) {
                if (older.withdrawUnused()) {
                    stop(older);
                }
            }
        }
    }

    /** Returns once no request is left that an earlier engine may have given to only some replicas. */
    void drain() throws IOException {
        attachment.whileDraining(() -> {
            for (Frontend frontend : all()) {
                frontend.drain();
            }
        });
    }

    /** Cuts off the clients, and returns when the requests that they had sent are on every replica. */
    void withdraw(Deadline deadline) throws IOException {
        ProcessId gate = attachment.record().gate();
        if (gate != null) {
            gate.kill();
        }
        for (Frontend frontend : all()) {
            frontend.withdraw(deadline);
        }
    }

    void kill() throws IOException {
        for (ProcessId process : attachment.record().frontProcesses().toList()) {
            process.kill();
        }
    }

    private void startAfter(List<FrontendRecord> older, Size size) throws IOException, OrderFailedException {
        Frontend frontend = Frontend.start(attachment, size);
        try {
            attachment.update(record -> record.withFrontends(
                    Stream.concat(older.stream(), Stream.of(frontend.record())).toList()));
        } catch (IOException e) {
            frontend.end();
            throw e;
        }
    }

    /** It leaves the record first, since a recorded frontend that is dead counts as lost. */
    private void stop(Frontend older) throws IOException {
        if (attachment.changing.tryLock()) {
            try {
                if (!attachment.isStopping() && attachment.record().older().contains(older.record())) {
                    attachment.update(record -> record.withFrontends(record.frontends().stream()
                            .filter(each -> !each.equals(older.record()))
                            .toList()));
                    older.end();
                }
            } finally {
                attachment.changing.unlock();
            }
        }
    }

    private Frontend newest() {
        List<Frontend> all = all();
        return all.get(all.size() - 1);
    }
}
