package dev.holdfast.cli.volume;

import dev.holdfast.api.http.EventInfo;
import dev.holdfast.api.http.Page;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.commands.id.AttachmentId;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.value.VolumeName;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** What a detach did, as the log has it. A detach also succeeds if it could flush nothing, or found nothing to end. */
enum DetachOutcome {
    CLEAN,
    UNCLEAN,
    EARLIER_CLEAN,
    EARLIER_UNCLEAN,
    UNKNOWN;

    private static final String LOSS = " without a confirmed flush, so writes that were not flushed may be lost.";

    static DetachOutcome of(Connection connection, VolumeName volume, AttachmentId attachment, OperationId detach) {
        return wasClean(connection, attachment, "operation", detach.value())
                .map(clean -> clean ? CLEAN : UNCLEAN)
                .or(() -> wasClean(connection, attachment, "volume", volume.value())
                        .map(clean -> clean ? EARLIER_CLEAN : EARLIER_UNCLEAN))
                .orElse(UNKNOWN);
    }

    String describe(VolumeName volume, AttachmentId attachment) {
        String earlier =
                "Nothing was detached: attachment " + attachment + " of volume " + volume + " had already ended";
        return switch (this) {
            case CLEAN -> "Detached volume " + volume + ".";
            case UNCLEAN -> "Detached volume " + volume + LOSS;
            case EARLIER_CLEAN -> earlier + ", after a flush.";
            case EARLIER_UNCLEAN -> earlier + LOSS;
            case UNKNOWN -> "Nothing was detached: volume " + volume + " has no attachment " + attachment + ".";
        };
    }

    private static Optional<Boolean> wasClean(
            Connection connection, AttachmentId attachment, String filter, String value) {
        Map<String, String> query = new HashMap<>(Map.of("type", "volume.detached", filter, value));
        while (true) {
            Page<EventInfo> page = connection.call(client -> client.audit().events(query));
            Optional<Boolean> clean = page.items().stream()
                    .map(EventInfo::data)
                    .filter(data -> data.path("attachmentId").asText().equals(attachment.value()))
                    .map(data -> data.path("clean").asBoolean())
                    .findFirst();
            String next = page.next();
            if (clean.isPresent() || next == null) {
                return clean;
            }
            query.put("after", next);
        }
    }
}
