package dev.holdfast.server.http;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Text;
import dev.holdfast.commands.volume.Precondition;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** An {@code ETag} is {@code "<id>:<revision>"}. {@code If-Match} may leave the revision out, to pin the identity alone. */
final class ETags {
    private static final Pattern TAG = Pattern.compile("(?:W/)?\"?([A-Za-z0-9-]+)(?::(\\d{1,18}))?\"?");

    private ETags() {}

    static String of(Text id, long revision) {
        return "\"" + id.value() + ":" + revision + "\"";
    }

    /** Checks the identity here, since the command is then addressed to it, and leaves the revision to the aggregate. */
    static Precondition precondition(@Nullable String ifMatch, @Nullable Text current) {
        if (ifMatch == null) {
            return Precondition.NONE;
        }
        if (current == null) {
            throw failed("If-Match names " + Refusal.quote(ifMatch) + ", but there is nothing under this name.");
        }
        if (ifMatch.strip().equals("*")) {
            return Precondition.NONE;
        }
        Matcher tag = TAG.matcher(ifMatch.strip());
        if (!tag.matches() || !tag.group(1).equalsIgnoreCase(current.value())) {
            throw failed("If-Match names " + Refusal.quote(ifMatch) + ", but this is " + current.value() + ".");
        }
        return new Precondition(tag.group(2) == null ? null : Long.valueOf(tag.group(2)));
    }

    private static RefusedException failed(String detail) {
        return RefusalCode.PRECONDITION_FAILED
                .because(detail, "Read it again, and repeat the change with its one ETag if you still mean it.")
                .exception();
    }
}
