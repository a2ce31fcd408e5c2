package dev.holdfast.commands.volume;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How a volume is stored. A disk takes volumes of one kind. */
public enum VolumeKind {
    /** A block device, with replicas in directories on several nodes. */
    REPLICATED,
    /** A file system: one dataset in a ZFS pool, which only that pool's node can mount. */
    LOCAL;

    public static VolumeKind parse(String text) {
        return Stream.of(values())
                .filter(kind -> kind.name().equalsIgnoreCase(text.strip()))
                .findFirst()
                .orElseThrow(() -> RefusalCode.INVALID_VALUE.exception(
                        Refusal.quote(text) + " is no kind of volume.", "Use replicated or local."));
    }

    /** The kind is optional in a request, and in the published schemas of events. */
    public static VolumeKind orReplicated(@Nullable VolumeKind kind) {
        return kind == null ? REPLICATED : kind;
    }
}
