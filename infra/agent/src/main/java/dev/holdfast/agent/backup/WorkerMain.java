package dev.holdfast.agent.backup;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdfast.agent.support.Log;
import dev.holdfast.api.json.Json;
import dev.holdfast.backup.Image;
import dev.holdfast.backup.QemuImage;
import dev.holdfast.backup.Target;
import dev.holdfast.backup.TargetException;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.BackupBase;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.commands.order.FailureCode;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.scan.SnapshotFiles;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import java.util.Set;

/** A worker's process. It reads each task and its secrets from its input, and ends as soon as that input does. */
public final class WorkerMain {
    /** For a reader that is interrupted to take its pin off the backup, which would otherwise hold the space for hours. */
    static final Duration GRACE = Duration.ofSeconds(2);

    private static final long REPORT_NANOS = 250_000_000;

    private long reportedAt = System.nanoTime() - REPORT_NANOS;

    private WorkerMain() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Thread task = new Thread(() -> {});
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            Task.Assignment assignment = Json.read(line, Task.Assignment.class);
            task = new Thread(
                    () -> report(new Task.Report(Size.ZERO, Size.ZERO, new WorkerMain().outcomeOf(assignment))),
                    "task");
            task.start();
        }
        task.interrupt();
        task.join(GRACE.toMillis());
        Runtime.getRuntime().halt(0);
    }

    private Outcome outcomeOf(Task.Assignment assignment) {
        try (Target target =
                Target.open(assignment.access().address(), assignment.access().secrets())) {
            return run(target, assignment);
        } catch (TargetException e) {
            return Outcome.Failed.because(
                    e.kind() == TargetException.Kind.NO_BACKUP ? FailureCode.NO_BACKUP : FailureCode.TARGET_FAILED,
                    Log.describe(e));
        } catch (IOException e) {
            return Outcome.Failed.because(
                    e instanceof LayerSource.DiffersException ? FailureCode.DIFFERS : FailureCode.ERROR,
                    Log.describe(e));
        }
    }

    private Outcome run(Target target, Task.Assignment assignment) throws IOException {
        Task task = assignment.task();
        if (task instanceof Task.Upload upload) {
            try (SnapshotFiles files = new SnapshotFiles(upload.layers(), upload.baseLayer())) {
                LayerSource source = new LayerSource(files, upload.order().digest());
                BackupBase base = upload.order().base();
                Backup backup = target.write(
                        upload.draft(requireNonNull(assignment.access().takenAt())),
                        base == null ? null : base.backupId(),
                        source,
                        this::progress);
                return new Outcome.Uploaded(backup.uploadedBytes(), backup.takenAt());
            }
        } else if (task instanceof Task.CleanUp cleanUp) {
            var done = target.cleanUp(cleanUp.volumeId(), Set.copyOf(cleanUp.delete()));
            return new Outcome.CleanedUp(done.freedBytes(), done.postponed());
        } else if (task instanceof Task.Restore restore) {
            // A backup that the target lacks has every block compared.
            BackupId held = restore.empty()
                    ? null
                    : Objects.requireNonNullElseGet(restore.held(), () -> BackupId.next(Ids.secure()));
            try (Image image = QemuImage.open(Path.of(restore.file()), restore.image())) {
                target.read(restore.backup(), held, image, this::progress, restore.reader());
            }
        } else if (task instanceof Task.Verify verify) {
            target.verify(verify.backup(), this::progress);
        }
        return new Outcome.Done();
    }

    private void progress(Size done, Size whole) {
        if (System.nanoTime() - reportedAt >= REPORT_NANOS) {
            reportedAt = System.nanoTime();
            report(new Task.Report(done, whole, null));
        }
    }

    private static void report(Task.Report report) {
        System.out.println(Json.text(report));
    }
}
