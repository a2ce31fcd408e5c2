package dev.holdfast.kubernetes.csi;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.host.file.Sha256;
import io.grpc.Status;
import java.util.Optional;
import java.util.regex.Pattern;

/** A CSI volume ID, {@code NAME:ID}. With the ID in it, a late call cannot reach a later volume of the same name. */
public record VolumeHandle(VolumeName name, VolumeId id) {
    private static final Pattern KEPT = Pattern.compile("(?!csi-[0-9a-f]{40}$)[a-z0-9]([a-z0-9.-]{0,61}[a-z0-9])?");
    private static final int HASH_DIGITS = 40;

    static VolumeHandle of(VolumeInfo volume) {
        return new VolumeHandle(volume.name(), volume.id());
    }

    /** Empty for text that no volume has ever had. */
    public static Optional<VolumeHandle> parse(String text) {
        String[] parts = text.split(":", -1);
        return parts.length == 2
                ? RefusedException.orEmpty(() -> new VolumeHandle(new VolumeName(parts[0]), new VolumeId(parts[1])))
                : Optional.empty();
    }

    static VolumeHandle existing(String text) {
        return parse(text)
                .orElseThrow(() -> GrpcCalls.failure(
                        Status.NOT_FOUND,
                        "No volume has the ID " + Refusal.quote(text) + ". An ID reads NAME:vol-..."));
    }

    /** CSI names are longer than Holdfast's and tell letter case apart, so any that is not a name as it stands is hashed. */
    static VolumeName nameFor(String csiName) {
        return new VolumeName(
                KEPT.matcher(csiName).matches()
                        ? csiName
                        : "csi-" + Sha256.hex(csiName.getBytes(UTF_8)).substring(0, HASH_DIGITS));
    }

    @Override
    public String toString() {
        return name + ":" + id;
    }
}
