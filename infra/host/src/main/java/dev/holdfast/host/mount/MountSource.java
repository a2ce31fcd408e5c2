package dev.holdfast.host.mount;

import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.VolumeName;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One attachment of one volume. Its text names the file behind the loop device, so the kernel's own tables say what is
 * mounted, and nothing else has to be remembered across a restart.
 */
public record MountSource(VolumeName name, VolumeId volume, AttachmentId attachment) {
    private static final Pattern FILE =
            Pattern.compile("(?:.*/)?([^/_]+)_(vol-[^/_]+)_(att-[^/_ ]+)(?: \\(deleted\\))?");

    /** Only the last part of the path counts: the rest depends on the mount namespace that it is seen from. */
    static Optional<MountSource> ofFile(String path) {
        Matcher match = FILE.matcher(path);
        return match.matches()
                ? RefusedException.orEmpty(() -> new MountSource(
                        new VolumeName(match.group(1)), new VolumeId(match.group(2)), new AttachmentId(match.group(3))))
                : Optional.empty();
    }

    String fileName() {
        return name + "_" + volume + "_" + attachment;
    }
}
