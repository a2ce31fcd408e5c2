package dev.holdfast.commands.volume;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.value.Tag;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What a user asks of a volume. The size is rounded up to whole sectors. New replicas go only on nodes with all of {@code nodeTags}. */
public record VolumeSpec(
        Size size,
        int replicaCount,
        Map<String, String> labels,
        List<Tag> nodeTags,
        @Nullable VolumeKind kind,
        @Nullable Limits limits) {
    public static final int DEFAULT_REPLICA_COUNT = 3;
    public static final int MAX_REPLICA_COUNT = 9;
    public static final Size MIN_SIZE = Size.mebibytes(1);
    public static final Size MAX_SIZE = Size.gibibytes(64 * 1024);

    /** The one label that Holdfast acts on, if it has the value {@link #BEST_EFFORT}. */
    public static final String LOCALITY_LABEL = "holdfast.dev/data-locality";

    public static final String BEST_EFFORT = "best-effort";

    private static final long SECTOR_BYTES = 512;
    private static final int MAX_LABELS = 64;
    private static final int MAX_LABEL_LENGTH = 253;
    private static final Pattern LABEL_KEY = Pattern.compile("[A-Za-z0-9]([A-Za-z0-9._/-]*[A-Za-z0-9])?");

    public VolumeSpec {
        if (MIN_SIZE.exceeds(size) || size.exceeds(MAX_SIZE)) {
            throw RefusalCode.INVALID_SIZE.exception(
                    "A volume cannot be " + size.bytes() + " bytes.",
                    "Choose a size from " + MIN_SIZE + " to " + MAX_SIZE + ", with its unit, such as 10Gi.");
        }
        if (replicaCount < 1 || replicaCount > MAX_REPLICA_COUNT) {
            throw invalid(
                    "replicaCount cannot be " + replicaCount + ".", "Choose 1 to " + MAX_REPLICA_COUNT + " replicas.");
        }
        kind = VolumeKind.orReplicated(kind);
        if (kind == VolumeKind.LOCAL && replicaCount != 1) {
            throw LocalLimits.oneReplica(replicaCount);
        }
        limits = requireNonNullElse(limits, Limits.NONE);
        if (kind == VolumeKind.LOCAL && limits.any()) {
            throw LocalLimits.noThrottling();
        }
        if (labels.size() > MAX_LABELS) {
            throw invalid("There are " + labels.size() + " labels.", "Use at most " + MAX_LABELS + ".");
        }
        labels.forEach(VolumeSpec::checkLabel);
        size = new Size((size.bytes() + SECTOR_BYTES - 1) / SECTOR_BYTES * SECTOR_BYTES);
        labels = Collections.unmodifiableMap(new TreeMap<>(labels));
        nodeTags = Tag.normalise(nodeTags);
    }

    public VolumeSpec(Size size, int replicaCount, Map<String, String> labels, List<Tag> nodeTags) {
        this(size, replicaCount, labels, nodeTags, VolumeKind.REPLICATED);
    }

    public VolumeSpec(
            Size size, int replicaCount, Map<String, String> labels, List<Tag> nodeTags, @Nullable VolumeKind kind) {
        this(size, replicaCount, labels, nodeTags, kind, Limits.NONE);
    }

    @Override
    public Limits limits() {
        return requireNonNull(limits);
    }

    @Override
    public VolumeKind kind() {
        return VolumeKind.orReplicated(kind);
    }

    public boolean local() {
        return kind == VolumeKind.LOCAL;
    }

    public VolumeSpec withSize(Size next) {
        return new VolumeSpec(next, replicaCount, labels, nodeTags, kind, limits);
    }

    /** The tags that a node with these lacks, to take a replica. */
    public List<Tag> tagsMissingFrom(Collection<Tag> tags) {
        return nodeTags.stream().filter(tag -> !tags.contains(tag)).toList();
    }

    /** For a message about a volume that is not as a request wants it. */
    public String describe() {
        return "size " + size + " (" + size.bytes() + " bytes), " + replicaCount + " replicas, labels " + labels
                + (limits().any() ? ", limits of " + limits().describe() : "") + " and node tags " + nodeTags;
    }

    /** Whether a replica is to be moved to the node that the volume is attached to. */
    public static boolean wantsLocalReplica(Map<String, String> labels) {
        return BEST_EFFORT.equalsIgnoreCase(
                labels.getOrDefault(LOCALITY_LABEL, "").strip());
    }

    private static void checkLabel(String key, @Nullable String value) {
        if (key.length() > MAX_LABEL_LENGTH || !LABEL_KEY.matcher(key).matches()) {
            throw invalid(
                    Refusal.quote(key) + " is not a valid label key.",
                    "Use 1 to " + MAX_LABEL_LENGTH
                            + " letters, digits and '._/-', starting and ending with a letter or digit.");
        }
        if (value == null
                || value.length() > MAX_LABEL_LENGTH
                || value.codePoints().anyMatch(VolumeSpec::isUnprintable)) {
            throw invalid(
                    "Label " + Refusal.quote(key) + " has an invalid value.",
                    "Use a string of at most " + MAX_LABEL_LENGTH + " characters, without control characters.");
        }
    }

    private static boolean isUnprintable(int codePoint) {
        return Character.isISOControl(codePoint) || Character.getType(codePoint) == Character.SURROGATE;
    }

    private static RefusedException invalid(String detail, String hint) {
        return RefusalCode.INVALID_VALUE.exception(detail, hint);
    }
}
