package dev.holdfast.host.mount;

import dev.holdfast.commands.refusal.Refusal;
import java.net.URI;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Local volumes, which their agent has mounted already. Each is bound first at a directory that is named for its {@link MountSource},
 * so that, as with a loop device, the kernel's tables say whose every other bind of it is.
 */
final class DatasetBinds {
    private static final String SCHEME = "file://";

    private DatasetBinds() {}

    static boolean serves(String uri) {
        return uri.startsWith(SCHEME);
    }

    /** Where the agent has mounted the attachment, if it has on this machine. */
    static Optional<Path> pointOf(MountSource source, String uri) {
        try {
            return Mount.at(Path.of(URI.create(uri)))
                    .filter(mount -> mount.dataset().equals(Optional.of(source.volume()))
                            && mount.attachment().equals(Optional.of(source.attachment())))
                    .map(Mount::point);
        } catch (IllegalArgumentException e) {
            throw MountException.Kind.INVALID.exception(
                    Refusal.quote(uri) + " is not the URI of attachment " + source.attachment() + ".");
        }
    }

    static Stream<MountSource> sources(List<Mount> mounts) {
        return mounts.stream().flatMap(mount -> named(mount).stream());
    }

    static Optional<MountSource> usedBy(Mount mount, List<Mount> mounts) {
        return isUse(mount)
                ? sources(mounts.stream()
                                .filter(other -> other.device().equals(mount.device()))
                                .toList())
                        .findFirst()
                : Optional.empty();
    }

    /** Neither the agent's own mount nor the first bind is a use of the volume. */
    static boolean isUse(Mount mount) {
        return mount.dataset().isPresent()
                && mount.attachment().isEmpty()
                && named(mount).isEmpty();
    }

    private static Optional<MountSource> named(Mount mount) {
        return mount.dataset()
                .flatMap(volume -> MountSource.ofFile(mount.point().toString())
                        .filter(source -> source.volume().equals(volume)));
    }
}
