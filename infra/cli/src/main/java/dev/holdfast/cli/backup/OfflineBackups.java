package dev.holdfast.cli.backup;

import dev.holdfast.api.client.Answers;
import dev.holdfast.backup.Image;
import dev.holdfast.backup.Listing;
import dev.holdfast.backup.Progress;
import dev.holdfast.backup.Target;
import dev.holdfast.cli.image.EmptyImage;
import dev.holdfast.cli.image.ImageFormat;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.program.OutputFile;
import dev.holdfast.cli.text.Output;
import dev.holdfast.cli.text.Table;
import dev.holdfast.cli.text.Table.Column;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.BackupState;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.host.process.DaemonThreads;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The commands that read a target from this machine, with no cluster. */
record OfflineBackups(Context context, TargetOptions options, Output output) {
    private static final Duration GLANCE = Duration.ofMillis(50);
    private static final int STEP_PERCENT = 5;

    private interface Reading {
        void run(Progress progress) throws IOException;
    }

    void list(@Nullable VolumeName volume) throws IOException {
        try (Target target = options.open(context)) {
            Listing listing = target.list();
            output.showAll(
                    context.terminal(),
                    listing.backups().stream()
                            .filter(each -> volume == null || each.volume().equals(volume))
                            .toList(),
                    backups -> table(backups, listing.damaged()));
            if (!listing.unreadable().isEmpty()) {
                throw damaged(listing.unreadable());
            }
        }
    }

    void verify(BackupReference reference) throws IOException {
        try (Target target = options.open(context)) {
            Backup backup = find(target, reference);
            context.stop().catchSignals();
            follow("verify " + name(backup), progress -> target.verify(backup.ref(), progress));
            output.show(
                    context.terminal(),
                    backup,
                    () -> List.of("Backup " + name(backup) + " on "
                            + options.address().url() + " is whole."));
        }
    }

    void export(BackupReference reference, Path file, @Nullable ImageFormat stated, boolean replace)
            throws IOException {
        ImageFormat format =
                Optional.ofNullable(stated).or(() -> ImageFormat.ofName(file)).orElse(ImageFormat.RAW);
        try (Target target = options.open(context)) {
            Backup backup = find(target, reference);
            context.stop().catchSignals();
            try (OutputFile written = new OutputFile(file, replace)) {
                try (Image image = EmptyImage.create(context, written.partial(), format, backup.sizeBytes())) {
                    follow("export " + name(backup), progress -> target.read(backup.ref(), null, image, progress));
                }
                written.sync();
                written.publish();
            }
            output.show(
                    context.terminal(),
                    backup,
                    () -> List.of("Exported " + name(backup) + ", taken " + taken(backup) + ", to " + file + " ("
                            + format.driver() + ")."));
        }
    }

    private Backup find(Target target, BackupReference wanted) throws IOException {
        Listing listing = target.list();
        // Another volume that had the same name holds other data, however new its backup is.
        Map<Object, Backup> found = new LinkedHashMap<>();
        for (Backup each : listing.backups()) {
            boolean ofVolume = each.volume().equals(wanted.volume());
            if (each.id().equals(wanted.id()) || (ofVolume && each.name().equals(wanted.name()))) {
                found.put(each.id(), each);
            } else if (ofVolume && wanted.name() == null) {
                found.put(each.volumeId(), each);
            }
        }
        List<String> suspects = listing.unreadable().stream()
                .filter(object -> wanted.id() != null
                        ? object.contains(wanted.toString())
                        : found.isEmpty() || wanted.name() == null)
                .toList();
        if (!suspects.isEmpty()) {
            throw damaged(suspects);
        } else if (found.isEmpty()) {
            throw new Failure(
                    ExitCode.NOT_FOUND,
                    "There is no backup " + wanted + " on " + options.address().url()
                            + ". List them with: holdfast backup list --url URL");
        } else if (found.size() > 1) {
            throw Failure.badInput(wanted + " could mean "
                    + found.values().stream()
                            .map(each -> each.id() + " (volume " + each.volumeId() + ", taken " + taken(each) + ")")
                            .collect(Collectors.joining(", or "))
                    + ". Choose one by its ID.");
        }
        return found.values().iterator().next();
    }

    private Failure damaged(List<String> objects) {
        return Failure.failed("The target " + options.address().url() + " has damaged descriptors: "
                + String.join(", ", objects) + ". Its other backups can be read by their IDs.");
    }

    /** On a thread of its own, so that Ctrl-C also ends the wait for a target that is away. */
    private void follow(String what, Reading reading) throws IOException {
        CompletableFuture<Boolean> result = new CompletableFuture<>();
        Thread thread = DaemonThreads.named("reader").newThread(() -> {
            try {
                reading.run((done, whole) -> {
                    long percent = done.bytes() * 100 / Math.max(1, whole.bytes()) / STEP_PERCENT * STEP_PERCENT;
                    if (percent > 0 && percent < 100) {
                        context.terminal()
                                .progress(what + ": " + percent + "% of " + whole, OptionalDouble.of(percent / 100.0));
                    }
                });
                result.complete(true);
            } catch (IOException | RuntimeException | Error e) {
                result.completeExceptionally(e);
            }
        });
        thread.start();
        try {
            while (!result.isDone()) {
                context.stop().pause(GLANCE);
            }
            result.join();
        } catch (CompletionException e) {
            if (e.getCause() instanceof IOException cause) {
                throw cause;
            }
            throw e;
        } finally {
            thread.interrupt();
            result.exceptionally(stopped -> false).join();
        }
    }

    private static Table table(List<Backup> backups, Set<BackupId> damaged) {
        return Table.of(
                backups,
                new Column<>("VOLUME", Backup::volume),
                new Column<>("BACKUP", Backup::name),
                new Column<>("ID", Backup::id),
                new Column<>(
                        "STATE",
                        each -> Answers.word(damaged.contains(each.id()) ? BackupState.DAMAGED : BackupState.READY)),
                new Column<>("SIZE", Backup::sizeBytes),
                new Column<>("UPLOADED", Backup::uploadedBytes),
                new Column<>("SCHEDULE", Backup::schedule),
                new Column<>("TAKEN", OfflineBackups::taken));
    }

    private static String name(Backup backup) {
        return backup.volume() + "@" + backup.name();
    }

    private static Instant taken(Backup backup) {
        return backup.takenAt().truncatedTo(ChronoUnit.SECONDS);
    }
}
