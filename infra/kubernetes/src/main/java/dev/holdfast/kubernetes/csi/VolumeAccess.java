package dev.holdfast.kubernetes.csi;

import csi.v1.VolumeCapability;
import csi.v1.VolumeCapability.AccessMode.Mode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.host.mount.FileSystemType;
import dev.holdfast.host.mount.MountException;
import dev.holdfast.host.mount.MountOptions;
import io.grpc.StatusRuntimeException;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a volume is to be used: a capability that Holdfast supports.
 *
 * @param shared whether it may be published at several paths of its one node
 */
record VolumeAccess(boolean raw, MountOptions options, boolean shared) {
    private static final Set<Mode> SUPPORTED = EnumSet.of(
            Mode.SINGLE_NODE_WRITER,
            Mode.SINGLE_NODE_READER_ONLY,
            Mode.SINGLE_NODE_SINGLE_WRITER,
            Mode.SINGLE_NODE_MULTI_WRITER);

    /** {@code context} is the volume's, and names its kind if it is local, and may name its file system. */
    static VolumeAccess of(VolumeCapability capability, Map<String, String> context) {
        requireWhole(capability);
        Mode mode = capability.getAccessMode().getMode();
        if (!SUPPORTED.contains(mode)) {
            throw GrpcCalls.invalid(
                    "The access mode " + mode
                            + " is not supported: a volume is attached to one node at a time. Use ReadWriteOnce or ReadWriteOncePod.");
        }
        boolean dataset = context.containsKey(ClassParameters.KIND);
        if (dataset && capability.hasBlock()) {
            throw GrpcCalls.invalid("A local volume is a file system, and no block device. Use volumeMode Filesystem.");
        } else if (dataset) {
            ClassParameters.requireZfs(capability.getMount().getFsType());
        }
        FileSystemType type = capability.hasBlock() || dataset
                ? null
                : fileSystem(capability.getMount().getFsType(), context.getOrDefault(ClassParameters.FS_TYPE, ""));
        return new VolumeAccess(
                capability.hasBlock(),
                new MountOptions(
                        type,
                        mode == Mode.SINGLE_NODE_READER_ONLY,
                        capability.getMount().getMountFlagsList()),
                mode == Mode.SINGLE_NODE_MULTI_WRITER);
    }

    static void requireWhole(VolumeCapability capability) {
        if (!capability.hasAccessMode() || !(capability.hasBlock() || capability.hasMount())) {
            throw GrpcCalls.invalid("A volume capability is required, with an access mode and either block or mount.");
        }
    }

    /** Why Holdfast cannot give one of the capabilities, if that is so. */
    static Optional<String> objection(List<VolumeCapability> capabilities, Map<String, String> context) {
        try {
            capabilities.forEach(capability -> of(capability, context));
            return Optional.empty();
        } catch (StatusRuntimeException | RefusedException | MountException e) {
            return Optional.ofNullable(GrpcCalls.statusOf(e).getDescription());
        }
    }

    Size smallest() {
        return raw
                ? VolumeSpec.MIN_SIZE
                : Objects.requireNonNullElse(options.type(), FileSystemType.EXT4)
                        .smallest();
    }

    private static @Nullable FileSystemType fileSystem(String asked, String ofClass) {
        List<FileSystemType> types = Stream.of(asked, ofClass)
                .filter(text -> !text.isBlank())
                .map(FileSystemType::parse)
                .distinct()
                .toList();
        if (types.size() > 1) {
            throw GrpcCalls.invalid(
                    "The capability asks for " + types.get(0) + ", and the parameter fsType for " + types.get(1) + ".");
        }
        return types.isEmpty() ? null : types.get(0);
    }
}
