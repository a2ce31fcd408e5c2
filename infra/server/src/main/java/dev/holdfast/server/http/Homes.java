package dev.holdfast.server.http;

import dev.holdfast.api.http.SourceRequest;
import dev.holdfast.api.http.VolumeRequest;
import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.volume.LocalLimits;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.projections.store.Views;
import dev.holdfast.projections.volume.VolumeView;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The kind that a create means, and the node that a local volume is bound to. Neither ever changes, so a view can tell. */
final class Homes {
    private Homes() {}

    /** A clone has its original's. */
    static VolumeKind kindOf(VolumeRequest request, @Nullable VolumeView original) {
        VolumeKind kind = original == null
                ? VolumeKind.orReplicated(request.kind())
                : original.spec().kind();
        if (original != null && request.kind() != null && request.kind() != kind) {
            throw LocalLimits.otherKind(original.name(), kind);
        } else if (request.node() != null && kind != VolumeKind.LOCAL) {
            throw RefusalCode.WRONG_KIND
                    .because(
                            "Only a local volume is created on a named node.",
                            "Set the kind to local, or choose nodes by nodeTags.")
                    .exception();
        } else if (kind == VolumeKind.LOCAL && SourceRequest.IMAGE.equals(request.from())) {
            throw LocalLimits.noImages();
        }
        return kind;
    }

    /** The one node that may have the new volume, if there is such a rule. */
    static @Nullable NodeRef nodeOf(Views current, VolumeRequest request, @Nullable VolumeView original) {
        NodeName named = request.node();
        NodeRef home = original == null ? null : homeOf(original).orElse(null);
        if (original == null || home == null) {
            return named == null ? null : NodeResource.find(current, named).node();
        } else if (named != null && !named.equals(home.name())) {
            throw LocalLimits.onlyOn(original.name(), home);
        }
        return home;
    }

    /** The kind that a repeated create means. One that names another node is no repeat. */
    static @Nullable VolumeKind repeated(VolumeView existing, VolumeRequest request) {
        Optional<NodeName> home = homeOf(existing).map(NodeRef::name);
        if (request.node() != null && !home.equals(Optional.of(request.node()))) {
            throw RefusalCode.NAME_TAKEN
                    .because(
                            existing.name() + " already exists, and is no local volume on " + request.node() + ".",
                            "Choose another name.")
                    .exception();
        }
        boolean clone = request.from() != null && request.from().volume() != null;
        return clone && request.kind() == null ? existing.spec().kind() : request.kind();
    }

    private static Optional<NodeRef> homeOf(VolumeView volume) {
        return volume.replicas().stream()
                .filter(replica -> volume.spec().local())
                .map(replica -> replica.placement().node())
                .findFirst();
    }
}
