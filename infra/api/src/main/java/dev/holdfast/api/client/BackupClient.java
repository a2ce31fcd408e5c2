package dev.holdfast.api.client;

import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.BackupRequest;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.PromoteRequest;
import dev.holdfast.api.http.TargetInfo;
import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.commands.id.BackupId;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The routes of backups and their targets, under the rules of {@link HoldfastClient}. */
public record BackupClient(HoldfastClient api) {
    public List<TargetInfo> targets() {
        return api.all("/v1/backup-targets", new TreeMap<>(), TargetInfo.class);
    }

    public TargetInfo target(TargetName name) {
        return api.get(pathOf(name), TargetInfo.class);
    }

    public OperationInfo setTarget(TargetName name, TargetRequest request, ChangeOptions options) {
        return api.change("PUT", pathOf(name), request, options);
    }

    /** Its backups stay where they are. */
    public OperationInfo removeTarget(TargetName name, boolean force, ChangeOptions options) {
        return api.change("DELETE", pathOf(name) + (force ? "?force=true" : ""), null, options);
    }

    /** Oldest first. */
    public List<BackupInfo> list(@Nullable TargetName target, @Nullable VolumeName volume) {
        TreeMap<String, String> query = new TreeMap<>();
        Optional.ofNullable(target).ifPresent(name -> query.put("target", name.value()));
        Optional.ofNullable(volume).ifPresent(name -> query.put("volume", name.value()));
        return api.all("/v1/backups", query, BackupInfo.class);
    }

    public BackupInfo get(TargetName target, BackupId id) {
        return api.get(pathOf(target, id), BackupInfo.class);
    }

    public OperationInfo take(VolumeName volume, BackupName name, BackupRequest request, ChangeOptions options) {
        return api.change("PUT", pathOf(volume, name), request, options);
    }

    public OperationInfo delete(VolumeName volume, BackupName name, ChangeOptions options) {
        return api.change("DELETE", pathOf(volume, name), null, options);
    }

    public OperationInfo delete(TargetName target, BackupId id, ChangeOptions options) {
        return api.change("DELETE", pathOf(target, id), null, options);
    }

    /** Has a node read the backup through. */
    public OperationInfo verify(TargetName target, BackupId id, ChangeOptions options) {
        return api.change("POST", pathOf(target, id) + "/verify", null, options);
    }

    /** Makes a standby volume an ordinary one. */
    public OperationInfo promote(VolumeName volume, boolean force, ChangeOptions options) {
        return api.change("POST", "/v1/volumes/" + volume + "/promote", new PromoteRequest(force), options);
    }

    private static String pathOf(TargetName target) {
        return "/v1/backup-targets/" + target;
    }

    private static String pathOf(TargetName target, BackupId id) {
        return pathOf(target) + "/backups/" + id;
    }

    private static String pathOf(VolumeName volume, BackupName name) {
        return "/v1/volumes/" + volume + "/backups/" + name;
    }
}
