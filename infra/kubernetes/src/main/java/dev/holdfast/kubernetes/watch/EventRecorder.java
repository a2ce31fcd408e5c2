package dev.holdfast.kubernetes.watch;

import dev.holdfast.commands.value.NodeName;
import dev.holdfast.kubernetes.csi.Driver;
import io.fabric8.kubernetes.api.model.EventBuilder;
import io.fabric8.kubernetes.api.model.ObjectReference;
import io.fabric8.kubernetes.api.model.ObjectReferenceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jboss.logging.Logger;

/** Writes Kubernetes Events. */
final class EventRecorder {
    private static final Logger LOG = Logger.getLogger(EventRecorder.class);
    private static final int MESSAGE_LENGTH = 1024;
    private static final int NOT_FOUND = 404;
    private static final int CONFLICT = 409;
    /** Kubernetes drops an Event after an hour, so what stays true is said again. */
    private static final Duration REPEAT = Duration.ofMinutes(10);

    private final KubernetesClient kubernetes;
    private final Map<String, Instant> said = new HashMap<>();

    EventRecorder(KubernetesClient kubernetes) {
        this.kubernetes = kubernetes;
    }

    void warn(NodeName node, String reason, String message) {
        onNode(node, EventContent.warning(reason, message));
    }

    /** Can be called in every round. */
    void onNode(NodeName node, EventContent content) {
        Instant now = Instant.now();
        said.values().removeIf(then -> then.plus(REPEAT).isBefore(now));
        String key = node + " " + content;
        if (!said.containsKey(key)) {
            LOG.log(content.warning() ? Logger.Level.WARN : Logger.Level.INFO, content.message());
            // As the kubelet does it, with the name for a UID, which is also how 'kubectl describe node' looks.
            ObjectReference about = new ObjectReferenceBuilder()
                    .withKind("Node")
                    .withName(node.value())
                    .withUid(node.value())
                    .build();
            write("%s.%x.%x".formatted(node, now.toEpochMilli(), key.hashCode()), about, content, now);
            said.put(key, now);
        }
    }

    /** Writing a name again does nothing. */
    void write(String name, ObjectReference about, EventContent content, Instant time) {
        String when = time.truncatedTo(ChronoUnit.SECONDS).toString();
        String message = content.message();
        try {
            kubernetes
                    .v1()
                    .events()
                    .inNamespace(Objects.requireNonNullElse(about.getNamespace(), "default"))
                    .resource(new EventBuilder()
                            .withNewMetadata()
                            .withName(name)
                            .endMetadata()
                            .withInvolvedObject(about)
                            .withType(content.warning() ? "Warning" : "Normal")
                            .withReason(content.reason())
                            .withMessage(message.substring(0, Math.min(message.length(), MESSAGE_LENGTH)))
                            .withNewSource(Driver.NAME, null)
                            .withFirstTimestamp(when)
                            .withLastTimestamp(when)
                            .withCount(1)
                            .build())
                    .create();
        } catch (KubernetesClientException e) {
            if (e.getCode() != CONFLICT && e.getCode() != NOT_FOUND && !isNamespaceGoing(e)) {
                throw e;
            }
        }
    }

    private static boolean isNamespaceGoing(KubernetesClientException refusal) {
        return Optional.ofNullable(refusal.getStatus()).map(status -> status.getDetails()).stream()
                .flatMap(details -> details.getCauses().stream())
                .anyMatch(cause -> "NamespaceTerminating".equals(cause.getReason()));
    }
}
