package dev.holdfast.server.http.backup;

import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.commands.backup.Backup;
import dev.holdfast.commands.backup.BackupState;
import dev.holdfast.commands.event.BackupEvent.BackupRequested;
import dev.holdfast.commands.event.TargetEvent.BackupDeleteRequested;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.snapshot.Snapshot;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.BackupsView;
import dev.holdfast.projections.volume.VolumeView;
import dev.holdfast.server.runtime.backup.BackupCatalog;
import dev.holdfast.server.views.ViewReader;
import jakarta.inject.Singleton;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Backups as the API gives them: what the targets list, and what this cluster is still taking or deleting. */
@Singleton
public record BackupReader(ViewReader views, BackupCatalog catalog) {
    /** Oldest first, and those without a time last. */
    static String cursorOf(BackupInfo backup) {
        long millis =
                backup.takenAt() == null ? Long.MAX_VALUE : backup.takenAt().toEpochMilli();
        return String.format(Locale.ROOT, "%019d.%s.%s", millis, backup.id(), backup.target());
    }

    /** The views are read first, so a backup that ends meanwhile is still found. */
    List<BackupInfo> of(List<TargetView> targets, Function<TargetView, List<Backup>> listing) {
        List<VolumeView> busy = views.read(Views::volumesUsingTargets);
        return targets.stream()
                .flatMap(target -> merge(target, busy, listing.apply(target)))
                .sorted(Comparator.comparing(BackupReader::cursorOf))
                .toList();
    }

    /** A backup counts as ready only once its volume has recorded it, because until then it can be cancelled. */
    private Stream<BackupInfo> merge(TargetView target, List<VolumeView> before, List<Backup> listed) {
        Map<BackupId, BackupInfo> all = new HashMap<>();
        Map<VolumeId, VolumeView> owners = views
                .read(current -> current.volumes(Stream.concat(
                                listed.stream().map(Backup::volumeId),
                                before.stream().map(VolumeView::id))
                        .distinct()
                        .toList()))
                .stream()
                .collect(Collectors.toMap(VolumeView::id, volume -> volume));
        Set<BackupId> damaged = catalog.damaged(target);
        listed.forEach(backup -> present(
                        target, backup, damaged.contains(backup.id()) ? BackupState.DAMAGED : BackupState.READY)
                .ifPresent(info -> all.put(backup.id(), info)));
        for (VolumeView volume :
                Stream.concat(before.stream(), owners.values().stream()).toList()) {
            volume.backups().running().stream()
                    .map(BackupsView.Running::request)
                    .filter(request -> request.target().equals(target.name()))
                    .forEach(request -> all.put(request.backupId(), creating(volume, request)));
            volume.backups()
                    .failures()
                    .forEach(failure -> all.remove(failure.request().backupId()));
        }
        return all.values().stream();
    }

    private static Optional<BackupInfo> present(TargetView target, Backup backup, BackupState state) {
        Optional<BackupDeleteRequested> deletion = target.state().deletionOf(backup.id());
        return deletion.filter(doomed -> !doomed.listed()).isPresent()
                ? Optional.empty()
                : Optional.of(new BackupInfo(
                        backup.name(),
                        backup.id(),
                        backup.volume(),
                        backup.volumeId(),
                        target.name(),
                        deletion.isPresent() ? BackupState.DELETING : state,
                        backup.sizeBytes(),
                        backup.uploadedBytes(),
                        backup.takenAt(),
                        backup.labels(),
                        backup.schedule()));
    }

    private static BackupInfo creating(VolumeView volume, BackupRequested request) {
        Optional<Snapshot> snapshot = volume.layout().find(request.snapshotId());
        return new BackupInfo(
                request.name(),
                request.backupId(),
                volume.name(),
                volume.id(),
                request.target(),
                BackupState.CREATING,
                snapshot.map(Snapshot::sizeBytes).orElse(volume.spec().size()),
                null,
                snapshot.map(Snapshot::takenAt).orElse(null),
                volume.spec().labels(),
                request.schedule());
    }
}
