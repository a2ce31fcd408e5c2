package chaos;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import system.harness.Ledger;
import system.harness.VerifyingWriter;

/** A client's use of one attachment: it reads back everything in the ledger, and then writes until it is stopped or fails. */
final class Visit {
    /** What the client saw. */
    record Failure(VolumeName volume, AttachmentId attachment, NodeName node, Instant at, String message) {}

    private final VolumeInfo volume;
    private final Ledger ledger;
    private final Findings findings;
    private final Thread opener;
    private volatile Optional<VerifyingWriter> writer = Optional.empty();
    private volatile Optional<String> openingError = Optional.empty();

    Visit(VolumeInfo volume, Ledger ledger, Duration writePause, Findings findings) {
        this.volume = volume;
        this.ledger = ledger;
        this.findings = findings;
        // In the background, because even the first read may be held for good.
        opener = Background.start("open-" + volume.name(), () -> {
            try {
                readBack();
                writer = Optional.of(VerifyingWriter.start(volume.attachment().uri(), ledger, writePause));
            } catch (UncheckedIOException e) {
                openingError = Optional.of(e.getCause().toString());
            }
        });
    }

    Optional<Failure> failure() {
        return openingError
                .or(() -> writer.flatMap(started -> started.errors().stream().findFirst()))
                .map(message -> new Failure(
                        volume.name(),
                        volume.attachment().id(),
                        volume.attachment().node(),
                        Instant.now(),
                        message));
    }

    long writes() {
        return writer.map(VerifyingWriter::writes).orElse(0L);
    }

    Duration longestPause() {
        return writer.map(VerifyingWriter::longestPause).orElse(Duration.ZERO);
    }

    /** Flushes, disconnects and reads everything back. */
    void finish() {
        writer.orElseThrow().stop();
        if (failure().isEmpty()) {
            readBack();
        }
    }

    /** Lets go of the attachment and the ledger, even while I/O is held. */
    void abandon() {
        Background.end(opener);
        writer.ifPresent(VerifyingWriter::abort);
        reportWrongReads();
    }

    void reportWrongReads() {
        writer.ifPresent(started -> lost(started.wrongReads()));
    }

    private void readBack() {
        lost(ledger.lostFlushedWrites(volume.attachment().uri()));
    }

    private void lost(List<String> blocks) {
        blocks.forEach(block -> findings.add(
                Findings.Check.LOST_WRITE,
                volume.name() + " through " + volume.attachment().id() + ": " + block));
    }
}
