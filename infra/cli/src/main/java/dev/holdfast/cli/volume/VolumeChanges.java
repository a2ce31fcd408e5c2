package dev.holdfast.cli.volume;

import static java.util.stream.Collectors.joining;

import dev.holdfast.api.client.Answers;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.AttachRequest;
import dev.holdfast.api.http.DetachRequest;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.SalvageRequest;
import dev.holdfast.api.http.ScrubRequest;
import dev.holdfast.cli.operation.Change;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.text.Assignment;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.Health;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.commands.volume.VolumeState;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Changes to one volume. The name is looked up once, and the request is pinned to the IDs found, so that a request
 * that is retried or delayed cannot reach a later volume, attachment or replica under the same name.
 */
record VolumeChanges(VolumeName name, Change change) {

    void create(VolumeRequest request) {
        change.make(
                (client, options) -> client.createVolume(name, request, options.underNewName()),
                () -> "Created volume " + name + ".");
    }

    /** The labels and limits are edited, and the rest is as {@code given}. */
    void update(VolumeRequest given, List<Assignment> set, List<String> removed, LimitOptions limits) {
        VolumeInfo volume = current();
        boolean relabel = !set.isEmpty() || !removed.isEmpty();
        VolumeRequest request = (relabel ? given.labelled(edited(volume.labels(), set, removed)) : given)
                .limited(limits.over(volume.limits()));
        // The server replaces labels and limits as a whole, so pinning the revision keeps another's edit from being
        // undone.
        change.make(
                (client, options) -> client.updateVolume(
                        name,
                        request,
                        relabel || limits.given()
                                ? options.pinnedTo(volume.id(), volume.revision())
                                : options.pinnedTo(volume.id())),
                () -> request.applyTo(volume.spec()).equals(volume.spec())
                        ? "Volume " + name + " was like that already."
                        : "Updated volume " + name + ".");
    }

    void expand(Size size) {
        VolumeInfo volume = current();
        change.make(
                (client, options) -> client.expand(name, size, options.pinnedTo(volume.id())),
                () -> VolumeText.expanded(current()));
    }

    /** Asking for the size that it has withdraws the request. If it has grown meanwhile, that is refused as shrinking. */
    void withdrawExpansion() {
        VolumeInfo volume = current();
        if (!volume.requestedSizeBytes().exceeds(volume.sizeBytes())) {
            change.skip("Volume " + name + " has " + volume.sizeBytes() + ", and no expansion to withdraw.");
            return;
        }
        change.make(
                (client, options) -> client.expand(name, volume.sizeBytes(), options.pinnedTo(volume.id())),
                () -> "Withdrew the expansion of volume " + name + " to " + volume.requestedSizeBytes() + ". It keeps "
                        + volume.sizeBytes() + ".");
    }

    void promote(boolean force) {
        VolumeInfo volume = current();
        try {
            change.make(
                    (client, options) -> client.backups().promote(name, force, options.pinnedTo(volume.id())),
                    () -> volume.standby() == null
                            ? "Volume " + name + " is not a standby."
                            : "Promoted volume " + name + ". It can now be attached.");
        } catch (ProblemException e) {
            if (!e.problem().is(RefusalCode.TARGET_FAILED)) {
                throw e;
            }
            throw new Failure(
                    ExitCode.REFUSED,
                    "%s Mend the target, or repeat this with --force to go on from the backup that the standby holds. (%s)"
                            .formatted(e.problem().detail(), e.problem().code()));
        }
    }

    void delete() {
        VolumeId id = current().id();
        change.make(
                (client, options) -> client.deleteVolume(name, options.pinnedTo(id)),
                () -> "Deleted volume " + name + ".");
    }

    void attach(NodeName node, @Nullable AttachmentId replaces) {
        VolumeInfo before = current();
        VolumeId id = before.id();
        change.make(
                (client, options) -> client.attach(name, new AttachRequest(node, replaces), options.pinnedTo(id)),
                () -> {
                    VolumeInfo after = current();
                    boolean same = before.state() == VolumeState.ATTACHED
                            && Objects.equals(before.attachment(), after.attachment());
                    VolumeInfo.AttachmentInfo old = before.attachment();
                    String fenced = old != null && old.id().equals(replaces)
                            ? "Fenced the attachment on " + old.node()
                                    + ", so writes that it had not flushed may be lost. "
                            : "";
                    return fenced + (same ? "Volume " + name + " was already attached" : "Attached volume " + name)
                            + " on "
                            + node
                            + VolumeText.uri(after).map(uri -> " at " + uri).orElse(".");
                });
    }

    void detach(@Nullable AttachmentId named) {
        VolumeInfo volume = current();
        VolumeInfo.AttachmentInfo attachment = volume.attachment();
        AttachmentId id = named == null && attachment != null ? attachment.id() : named;
        if (id == null) {
            change.skip("Volume " + name + " is not attached.");
            return;
        }
        AtomicReference<OperationInfo> detach = new AtomicReference<>();
        change.make(
                (client, options) -> {
                    OperationInfo accepted = client.detach(name, new DetachRequest(id), options.pinnedTo(volume.id()));
                    detach.set(accepted);
                    return accepted;
                },
                () -> DetachOutcome.of(
                                change.connection(),
                                name,
                                id,
                                Objects.requireNonNull(detach.get()).id())
                        .describe(name, id));
    }

    void removeReplica(String idOrNode) {
        VolumeInfo volume = current();
        VolumeInfo.ReplicaInfo replica = replica(volume, idOrNode.strip());
        change.make(
                (client, options) -> client.removeReplica(name, replica.id(), options.pinnedTo(volume.id())),
                () -> "Removed replica " + replica.id() + " of volume " + name + " from " + replica.node() + ".");
    }

    void scrub(@Nullable String prefer) {
        VolumeInfo volume = current();
        ScrubRequest request = new ScrubRequest(
                prefer == null ? null : replica(volume, prefer.strip()).id());
        change.make(
                (client, options) -> client.scrub(name, request, options.pinnedTo(volume.id())),
                () -> VolumeText.scrubbed(current()));
    }

    void salvage(String idOrNode, boolean acceptLoss) {
        VolumeInfo volume = current();
        VolumeInfo.ReplicaInfo replica = replica(volume, idOrNode.strip());
        String outcome = replica.state() == ReplicaState.IN_SYNC && volume.health() != Health.FAULTED
                ? "Replica " + replica.id() + " is in sync, so nothing was given up."
                : "Volume " + name + " goes on from replica " + replica.id() + " on " + replica.node() + ".";
        SalvageRequest request = new SalvageRequest(replica.id(), acceptLoss);
        try {
            change.make(
                    (client, options) -> client.salvage(name, request, options.pinnedTo(volume.id())), () -> outcome);
        } catch (ProblemException e) {
            if (!e.problem().is(RefusalCode.LOSS_NOT_ACCEPTED)) {
                throw e;
            }
            // The server's hint names a field of its request, which here is a flag.
            throw new Failure(
                    ExitCode.REFUSED,
                    "%s Nothing was changed. Make sure that no old client still runs, then repeat this with --accept-loss. (%s)"
                            .formatted(e.problem().detail(), e.problem().code()));
        }
    }

    private VolumeInfo.ReplicaInfo replica(VolumeInfo volume, String idOrNode) {
        List<VolumeInfo.ReplicaInfo> matches = volume.replicas().stream()
                .filter(each -> idOrNode.equalsIgnoreCase(each.id().value())
                        || idOrNode.equalsIgnoreCase(each.node().value()))
                .toList();
        if (matches.isEmpty()) {
            throw new Failure(
                    ExitCode.NOT_FOUND,
                    Refusal.quote(idOrNode) + " names no replica of volume " + name + ". It has "
                            + listed(volume.replicas()) + ".");
        } else if (matches.size() > 1) {
            throw Failure.badInput("Volume " + name + " has " + listed(matches) + ". Name one by its ID.");
        }
        return matches.get(0);
    }

    private static String listed(List<VolumeInfo.ReplicaInfo> replicas) {
        return replicas.stream()
                .map(each -> each.id() + " on " + each.node() + " (" + Answers.word(each.state()) + ")")
                .collect(joining(", "));
    }

    static Map<String, String> edited(Map<String, String> labels, List<Assignment> set, List<String> removed) {
        Map<String, String> result = new TreeMap<>(labels);
        removed.forEach(result::remove);
        set.forEach(label -> result.put(label.key(), label.value()));
        return result;
    }

    private VolumeInfo current() {
        return change.connection().call(client -> client.volume(name));
    }
}
