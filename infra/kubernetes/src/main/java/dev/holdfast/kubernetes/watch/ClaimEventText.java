package dev.holdfast.kubernetes.watch;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Which of a volume's events its claim is told of, and in what words. */
final class ClaimEventText {
    private static final Pattern TYPE = Pattern.compile("^dev\\.holdfast\\.|\\.v\\d+$");

    private ClaimEventText() {}

    static Optional<EventContent> of(String type, JsonNode data) {
        String target = data.at("/target/node/name").asText();
        String node = data.at("/node/name").asText();
        String detail = data.path("detail").asText();
        String why = data.at("/reason/detail").asText();
        return Optional.ofNullable(
                switch (TYPE.matcher(type).replaceAll("")) {
                    case "volume.health-changed" ->
                        health(data.path("from").asText(), data.path("to").asText());
                    case "volume.faulted" ->
                        EventContent.warning("Faulted", "No in-sync replica can be used. " + detail);
                    case "volume.salvaged" ->
                        EventContent.warning(
                                "Salvaged",
                                "The volume goes on from the replica on " + node + ". "
                                        + data.path("mayBeLost").asText());
                    case "volume.detach-requested" ->
                        why.isEmpty()
                                ? null
                                : EventContent.warning(
                                        "AttachmentEnded",
                                        "The volume was detached from " + node + ", so its pod has to be recreated. "
                                                + why);
                    case "replica.failed" ->
                        EventContent.warning("ReplicaFailed", "The replica on " + node + " has failed. " + detail);
                    case "rebuild.started" ->
                        EventContent.normal("Rebuilding", "A replica is being rebuilt on " + target + ".");
                    case "rebuild.completed" ->
                        EventContent.normal("Rebuilt", "The replica on " + target + " is in sync.");
                    case "rebuild.compensated" ->
                        EventContent.warning("Compensated", "The rebuild on " + target + " was undone. " + why);
                    case "operation.ended" ->
                        ended(data.path("kind").asText(), data.path("state").asText(), why);
                    default -> null;
                });
    }

    private static @Nullable EventContent health(String from, String to) {
        if (to.equals("degraded")) {
            return EventContent.warning(
                    "Degraded", "The volume is usable, but short of replicas or resynchronising them.");
        }
        return to.equals("healthy") && !from.equals("unknown")
                ? EventContent.normal("Healthy", "All replicas are in sync again.")
                : null;
    }

    /** A rebuild has an event of its own, which names the node. */
    private static @Nullable EventContent ended(String kind, String state, String why) {
        return state.equals("compensated") && !kind.equals("rebuild")
                ? EventContent.warning("Compensated", "The " + kind + " was undone. " + why)
                : null;
    }
}
