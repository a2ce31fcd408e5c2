package dev.holdfast.cli.backup;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.backup.BackupState;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A backup as people name it: by its ID, as {@code data@monday}, or as {@code data}, for that volume's newest. */
public record BackupReference(
        @Nullable BackupId id,
        @Nullable VolumeName volume,
        @Nullable BackupName name) {
    public static BackupReference parse(String text) {
        BackupId id = RefusedException.orEmpty(() -> new BackupId(text)).orElse(null);
        if (id != null) {
            return new BackupReference(id, null, null);
        }
        String[] parts = text.split("@", 2);
        return new BackupReference(null, new VolumeName(parts[0]), parts.length == 1 ? null : new BackupName(parts[1]));
    }

    /** The name may also be given as a word of its own. */
    BackupReference at(@Nullable BackupName word) {
        if (word != null && !meansNewest()) {
            throw Failure.badInput("Both " + this + " and " + word + " name a backup. Give only one.");
        }
        return word == null ? this : new BackupReference(null, volume, word);
    }

    /** Which backup is the newest changes by itself, so only a restore may mean that. */
    BackupReference exact() {
        if (meansNewest()) {
            throw Failure.badInput("Name a backup by its ID, or as " + volume
                    + "@NAME. List them with: holdfast backup list " + volume);
        }
        return this;
    }

    BackupInfo find(HoldfastClient client, @Nullable TargetName target) {
        List<BackupInfo> found = candidates(list(client, target, volume));
        if (found.isEmpty()) {
            throw new Failure(
                    ExitCode.NOT_FOUND,
                    "There is no " + (meansNewest() ? "ready backup of " : "backup ") + this
                            + (target == null ? "" : " on target " + target)
                            + ". List them with: holdfast backup list");
        } else if (found.size() > 1) {
            throw Failure.badInput(this + " could mean "
                    + found.stream().map(BackupText::candidate).collect(Collectors.joining(", or "))
                    + ". Choose one by its ID, or with --target.");
        }
        return found.get(0);
    }

    /** One target that cannot be read fails the list of all, and the server's hint knows no flags. */
    static List<BackupInfo> list(HoldfastClient client, @Nullable TargetName target, @Nullable VolumeName volume) {
        try {
            return client.backups().list(target, volume);
        } catch (ProblemException e) {
            if (target != null || !e.problem().is(RefusalCode.TARGET_FAILED)) {
                throw e;
            }
            throw new Failure(
                    ExitCode.REFUSED,
                    "%s Mend that target, or choose another with --target. (%s)"
                            .formatted(e.problem().detail(), e.problem().code()));
        }
    }

    private List<BackupInfo> candidates(List<BackupInfo> oldestFirst) {
        if (!meansNewest()) {
            return oldestFirst.stream()
                    .filter(each -> each.id().equals(id) || each.name().equals(name))
                    .toList();
        }
        // A damaged backup is not passed over, since an older one would bring back older data unasked.
        // Another volume that had the same name holds other data, however new its backup is.
        Map<List<?>, BackupInfo> newest = new LinkedHashMap<>();
        oldestFirst.stream()
                .filter(each -> each.state() == BackupState.READY || each.state() == BackupState.DAMAGED)
                .forEach(each -> newest.put(List.of(each.target(), each.volumeId()), each));
        return List.copyOf(newest.values());
    }

    private boolean meansNewest() {
        return id == null && name == null;
    }

    @Override
    public String toString() {
        return id != null ? id.value() : volume + (name == null ? "" : "@" + name);
    }
}
