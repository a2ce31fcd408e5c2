package dev.holdfast.kubernetes.csi;

import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.commands.node.NodeState;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.volume.Limits;
import dev.holdfast.commands.volume.SourceRequest;
import dev.holdfast.commands.volume.VolumeKind;
import dev.holdfast.commands.volume.VolumeRequest;
import dev.holdfast.commands.volume.VolumeSpec;
import dev.holdfast.host.mount.FileSystemType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A StorageClass's parameters, under Longhorn's names where it has them. Each is honoured or refused; none is passed over. */
record ClassParameters(
        int replicaCount,
        List<Tag> nodeTags,
        boolean local,
        @Nullable FileSystemType fileSystem,
        @Nullable String claim,
        VolumeKind kind,
        Limits limits) {
    // The labels that the driver gives to its volumes.
    static final String MADE_BY = "app.kubernetes.io/managed-by";
    static final String FILE_SYSTEM = Driver.NAME + "/fs-type";
    private static final String CLAIM = Driver.NAME + "/claim";
    private static final int LABEL_LENGTH = 253;

    static final String KIND = "kind";
    static final String FS_TYPE = "fsType";

    private static final String NAMES =
            "numberOfReplicas, nodeSelector, diskSelector, dataLocality, fsType, kind, iopsLimit and bytesPerSecondLimit";
    private static final String SIDECARS = "csi.storage.k8s.io/";
    private static final Set<String> KNOWN = Set.of(
            "numberofreplicas",
            "nodeselector",
            "diskselector",
            "datalocality",
            "fstype",
            KIND,
            "iopslimit",
            "bytespersecondlimit");

    static ClassParameters parse(Map<String, String> given) {
        Map<String, String> values = normalise(given, KNOWN, "Holdfast takes " + NAMES + ".");
        List<Tag> tags = new ArrayList<>(
                read(values, "nodeSelector", ClassParameters::tags).orElse(List.of()));
        // An agent's tags describe the node with all its disks.
        tags.addAll(read(values, "diskSelector", ClassParameters::tags).orElse(List.of()));
        String namespace = values.get(SIDECARS + "pvc/namespace");
        String claim = values.get(SIDECARS + "pvc/name");
        VolumeKind kind =
                VolumeKind.orReplicated(read(values, KIND, VolumeKind::parse).orElse(null));
        Limits limits = new Limits(
                read(values, "iopsLimit", text -> new Limits(iops(text), null))
                        .map(Limits::iops)
                        .orElse(null),
                read(values, "bytesPerSecondLimit", text -> new Limits(null, Size.parse(text)))
                        .map(Limits::bytesPerSecond)
                        .orElse(null));
        if (kind == VolumeKind.LOCAL) {
            checkLocal(values, limits);
        }
        return new ClassParameters(
                read(values, "numberOfReplicas", ClassParameters::count)
                        .orElse(kind == VolumeKind.LOCAL ? 1 : VolumeSpec.DEFAULT_REPLICA_COUNT),
                Tag.normalise(tags),
                read(values, "dataLocality", ClassParameters::isLocal).orElse(false),
                kind == VolumeKind.LOCAL
                        ? null
                        : read(values, FS_TYPE, FileSystemType::parse).orElse(null),
                namespace == null || claim == null ? null : namespace + "/" + claim,
                kind,
                limits);
    }

    /** The values that are not blank, by their names in lower case. {@code hint} follows the refusal of an unknown name. */
    static Map<String, String> normalise(Map<String, String> given, Set<String> known, String hint) {
        Map<String, String> values = new HashMap<>();
        new TreeMap<>(given).forEach((key, value) -> {
            String name = key.strip().toLowerCase(Locale.ROOT).replace(SIDECARS + "fstype", "fstype");
            if (!known.contains(name) && !name.startsWith(SIDECARS)) {
                throw GrpcCalls.invalid("Unknown parameter " + Refusal.quote(key) + ". " + hint);
            }
            String earlier = value.isBlank() ? null : values.put(name, value.strip());
            if (earlier != null && !earlier.equalsIgnoreCase(value.strip())) {
                throw GrpcCalls.invalid("The parameter " + Refusal.quote(key)
                        + " is given twice, in two spellings and with two values.");
            }
        });
        return values;
    }

    /** What the node is told with the volume. */
    Map<String, String> context() {
        return context(kind, fileSystem == null ? null : fileSystem.toString());
    }

    static Map<String, String> context(VolumeKind kind, @Nullable String fileSystem) {
        if (kind == VolumeKind.LOCAL) {
            return Map.of(KIND, TypeNames.spell(kind));
        }
        return fileSystem == null || fileSystem.isEmpty() ? Map.of() : Map.of(FS_TYPE, fileSystem);
    }

    static void requireZfs(String fileSystem) {
        if (!fileSystem.isBlank() && !fileSystem.strip().equalsIgnoreCase("zfs")) {
            throw GrpcCalls.invalid(
                    "A local volume is a ZFS dataset, not " + Refusal.quote(fileSystem) + ". Leave fsType out.");
        }
    }

    private static void checkLocal(Map<String, String> values, Limits limits) {
        if (limits.any()) {
            throw GrpcCalls.invalid(
                    "A local volume's I/O cannot be limited. Leave iopsLimit and bytesPerSecondLimit out.");
        }
        requireZfs(values.getOrDefault("fstype", ""));
        if (read(values, "numberOfReplicas", ClassParameters::count).orElse(1) != 1) {
            throw GrpcCalls.invalid("A local volume has one replica. Leave numberOfReplicas out.");
        }
    }

    /** The request for a volume of this class, without its placement. */
    VolumeRequest request(Size size, @Nullable SourceRequest from) {
        Map<String, String> labels = new TreeMap<>(Map.of(MADE_BY, Driver.NAME));
        if (claim != null) {
            labels.put(CLAIM, claim.substring(0, Math.min(claim.length(), LABEL_LENGTH)));
        }
        if (fileSystem != null) {
            labels.put(FILE_SYSTEM, fileSystem.toString());
        }
        if (local) {
            labels.put(VolumeSpec.LOCALITY_LABEL, VolumeSpec.BEST_EFFORT);
        }
        return new VolumeRequest(size, replicaCount, labels, nodeTags, from).limited(limits.any() ? limits : null);
    }

    /** The request for a copy. A restore inherits its backup's labels, so those that spoke of the old claim and class are emptied. */
    VolumeRequest requestForCopy(Size size, ContentSource original) {
        VolumeRequest request = request(size, original.from());
        Map<String, String> labels = new TreeMap<>(Objects.requireNonNull(request.labels()));
        if (original.from().backup() != null) {
            Stream.of(CLAIM, FILE_SYSTEM, VolumeSpec.LOCALITY_LABEL)
                    .filter(original.labels()::containsKey)
                    .forEach(key -> labels.putIfAbsent(key, ""));
        }
        return request.labelled(labels);
    }

    /** Whether a new replica of this class may go on the node. */
    boolean allows(NodeInfo node) {
        return node.reachable()
                && !node.cordoned()
                && node.state() == NodeState.ACTIVE
                && node.tags().containsAll(nodeTags);
    }

    boolean describes(VolumeInfo volume) {
        return volume.kind() == kind
                && volume.replicaCount() == replicaCount
                && volume.nodeTags().equals(nodeTags)
                && volume.limits().equals(limits)
                && VolumeSpec.wantsLocalReplica(volume.labels()) == local;
    }

    private static <T> Optional<T> read(Map<String, String> values, String name, Function<String, T> parse) {
        try {
            return Optional.ofNullable(values.get(name.toLowerCase(Locale.ROOT)))
                    .map(parse);
        } catch (RefusedException e) {
            throw GrpcCalls.invalid(name + ": " + e.getMessage());
        }
    }

    private static int count(String text) {
        int count = text.matches("[0-9]{1,3}") ? Integer.parseInt(text) : 0;
        if (count < 1 || count > VolumeSpec.MAX_REPLICA_COUNT) {
            throw GrpcCalls.invalid("numberOfReplicas cannot be " + Refusal.quote(text) + ". Choose 1 to "
                    + VolumeSpec.MAX_REPLICA_COUNT + ".");
        }
        return count;
    }

    private static long iops(String text) {
        if (!text.matches("[0-9]{1,18}")) {
            throw GrpcCalls.invalid(
                    "iopsLimit cannot be " + Refusal.quote(text) + ". Give a whole number, without a unit.");
        }
        return Long.parseLong(text);
    }

    private static List<Tag> tags(String text) {
        return Stream.of(text.split(","))
                .filter(word -> !word.isBlank())
                .map(Tag::new)
                .toList();
    }

    private static boolean isLocal(String value) {
        if (!value.equalsIgnoreCase("disabled") && !value.equalsIgnoreCase(VolumeSpec.BEST_EFFORT)) {
            throw GrpcCalls.invalid(
                    "dataLocality cannot be " + Refusal.quote(value)
                            + ". Use 'disabled' or 'best-effort'. For a volume that is confined to one node, set kind to local.");
        }
        return value.equalsIgnoreCase(VolumeSpec.BEST_EFFORT);
    }
}
