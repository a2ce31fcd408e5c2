package dev.holdfast.api.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.commands.value.Text;
import java.net.URLEncoder;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What every change takes.
 *
 * @param waitFor how long the server waits for the operation to end, at most 10 minutes
 * @param ifMatch {@code "<id>"} to pin the identity, or an {@code ETag} to pin the revision too
 * @param newName whether the create of a volume or a snapshot is refused if the name is taken
 */
public record ChangeOptions(
        Duration waitFor,
        @Nullable String idempotencyKey,
        @Nullable String ifMatch,
        @Nullable String reason,
        boolean newName) {
    public static final ChangeOptions NO_WAIT = waiting(Duration.ZERO);

    public ChangeOptions(
            Duration waitFor, @Nullable String idempotencyKey, @Nullable String ifMatch, @Nullable String reason) {
        this(waitFor, idempotencyKey, ifMatch, reason, false);
    }

    public static ChangeOptions waiting(Duration waitFor) {
        return new ChangeOptions(waitFor, null, null, null);
    }

    public ChangeOptions pinnedTo(Text id) {
        return new ChangeOptions(waitFor, idempotencyKey, "\"" + id.value() + "\"", reason, newName);
    }

    /** Also refuses the change if its target has changed since it was read. */
    public ChangeOptions pinnedTo(Text id, long revision) {
        return new ChangeOptions(waitFor, idempotencyKey, "\"" + id.value() + ":" + revision + "\"", reason, newName);
    }

    /** Only the idempotency key then tells a retry from another caller's request. */
    public ChangeOptions underNewName() {
        return new ChangeOptions(waitFor, idempotencyKey, ifMatch, reason, true);
    }

    Map<String, String> headers() {
        Map<String, String> headers = new HashMap<>();
        if (idempotencyKey != null) {
            headers.put("Idempotency-Key", idempotencyKey);
        }
        if (ifMatch != null) {
            headers.put("If-Match", ifMatch);
        }
        if (newName) {
            headers.put("If-None-Match", "*");
        }
        if (reason != null) {
            // RFC 8187's form, so that any text stays text in a header.
            headers.put(
                    "Holdfast-Reason",
                    "UTF-8''" + URLEncoder.encode(reason, UTF_8).replace("+", "%20"));
        }
        return headers;
    }
}
