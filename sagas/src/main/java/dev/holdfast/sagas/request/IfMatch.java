package dev.holdfast.sagas.request;

import dev.holdfast.commands.id.SnapshotId;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.volume.Precondition;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A request's {@code If-Match}. An {@code ETag} is {@code "<id>:<revision>"}, and the header may leave the revision out, to pin the identity alone. */
public record IfMatch(@Nullable String header) {
    public static final IfMatch NONE = new IfMatch(null);

    private static final Pattern TAG = Pattern.compile("(?:W/)?\"?([A-Za-z0-9-]+)(?::(\\d{1,18}))?\"?");

    public static String etag(Text id, long revision) {
        return "\"" + id.value() + ":" + revision + "\"";
    }

    /** Checks the identity here, since the command is then addressed to it, and leaves the revision to the aggregate. */
    public Precondition on(@Nullable Text current) {
        if (header == null) {
            return Precondition.NONE;
        }
        if (current == null) {
            throw failed("If-Match names " + Refusal.quote(header) + ", but there is nothing under this name.");
        }
        if (header.strip().equals("*")) {
            return Precondition.NONE;
        }
        Matcher tag = TAG.matcher(header.strip());
        if (!tag.matches() || !tag.group(1).equalsIgnoreCase(current.value())) {
            throw failed("If-Match names " + Refusal.quote(header) + ", but this is " + current.value() + ".");
        }
        return new Precondition(tag.group(2) == null ? null : Long.valueOf(tag.group(2)));
    }

    /** The header may name the snapshot, or its volume. */
    Precondition on(VolumeId volume, SnapshotId snapshot) {
        return on(header != null && header.toLowerCase(Locale.ROOT).contains("snap-") ? snapshot : volume);
    }

    private static RefusedException failed(String detail) {
        return RefusalCode.PRECONDITION_FAILED.exception(
                detail, "Read it again, and repeat the change with its one ETag if you still mean it.");
    }
}
