package dev.holdfast.sagas.volume;

import static dev.holdfast.commands.operation.Step.*;
import static dev.holdfast.sagas.flow.Steps.*;
import static dev.holdfast.sagas.flow.Timeouts.LEASE;
import static dev.holdfast.sagas.volume.DeleteSaga.DELETION;

import dev.holdfast.commands.NodeCommand.ReserveSpace;
import dev.holdfast.commands.VolumeCommand.ReadSnapshot;
import dev.holdfast.commands.event.VolumeEvent.CreateRequested;
import dev.holdfast.commands.operation.Undo;
import dev.holdfast.commands.snapshot.VolumeSource;
import dev.holdfast.commands.volume.Precondition;
import dev.holdfast.sagas.flow.Flow;
import dev.holdfast.sagas.flow.Release;
import dev.holdfast.sagas.flow.Timeouts;
import dev.holdfast.sagas.flow.VolumeRun;
import java.util.List;
import java.util.Optional;

/**
 * Creates a volume. A clone's replicas are filled from a snapshot that the original serves. An import's first replica is written
 * by the client, and the others are filled from that one. A restore's replicas each read the backup.
 */
public final class CreateSaga {
    // spotless:off
    public static final Flow<VolumeRun> FLOW = flow(
        on(CreateRequested.class,             undoneBy(Release.NAME), undoneBy(DELETION)),
        reserve(CreateSaga::space,            undoneBy(Release.SPACE)),
        oneOf(
            inCase(CreateSaga::isClone,
                reserve(CreateSaga::original, undoneBy(Release.ORIGINAL)),
                step(AWAIT_SOURCE,            undoneBy(Undo.RELEASE_ORIGINAL)),
                step(FILL_REPLICAS)),
            inCase(CreateSaga::isRestore,
                step(RESTORE_REPLICAS)),
            inCase(CreateSaga::isImport,
                step(OPEN_UPLOAD,             within(Timeouts.CREATE)),
                step(AWAIT_CLIENT,            within(LEASE)),
                step(SEAL_UPLOAD),
                step(FILL_REPLICAS)),
            otherwise(
                step(CREATE_REPLICAS,         within(Timeouts.CREATE)))));
    // spotless:on

    private CreateSaga() {}

    private static boolean isClone(VolumeRun run) {
        return originalOf(run).isPresent();
    }

    private static boolean isImport(VolumeRun run) {
        return VolumeSource.IMAGE.equals(run.event(CreateRequested.class).from());
    }

    private static boolean isRestore(VolumeRun run) {
        return Optional.ofNullable(run.event(CreateRequested.class).from())
                .map(VolumeSource::restore)
                .isPresent();
    }

    private static List<ReserveSpace> space(VolumeRun run) {
        CreateRequested create = run.event(CreateRequested.class);
        return create.replicas().stream()
                .map(replica -> run.spaceFor(replica, create.sizeBytes()))
                .toList();
    }

    private static List<ReadSnapshot> original(VolumeRun run) {
        VolumeSource.Original original = originalOf(run).orElseThrow();
        return List.of(new ReadSnapshot(original.volumeId(), original.snapshotId(), run.volumeId(), Precondition.NONE));
    }

    private static Optional<VolumeSource.Original> originalOf(VolumeRun run) {
        return Optional.ofNullable(run.event(CreateRequested.class).from()).map(VolumeSource::copyOf);
    }
}
