package dev.holdfast.kubernetes.watch;

import dev.holdfast.api.json.Json;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.OwnerReferenceBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What the watch remembers of Kubernetes across restarts, in a ConfigMap. It says nothing of storage, and without it the
 * watch only does less: it removes no node that it has not seen, and lifts no cordon.
 */
final class WatchState {
    private static final String NAME = "holdfast-watch";

    private final Resource<ConfigMap> resource;
    private ConfigMap current;

    WatchState(KubernetesClient kubernetes, String namespace) {
        resource = kubernetes
                .configMaps()
                .inNamespace(namespace)
                .resource(new ConfigMapBuilder()
                        .withNewMetadata()
                        .withName(NAME)
                        .endMetadata()
                        .build());
        ConfigMap found = resource.get();
        current = found == null ? resource.create() : found;
    }

    Optional<String> get(String key) {
        return Optional.ofNullable(current.getData().get(key));
    }

    Map<String, String> all() {
        return Map.copyOf(current.getData());
    }

    /** Null removes the entry. */
    void set(String key, @Nullable String value) {
        if (!get(key).equals(Optional.ofNullable(value))) {
            String patch = Json.text(Map.of("data", Collections.singletonMap(key, value)));
            current = resource.patch(PatchContext.of(PatchType.JSON_MERGE), patch);
        }
    }

    /** What the watch makes goes when the ConfigMap does. */
    OwnerReference asOwner() {
        return new OwnerReferenceBuilder()
                .withApiVersion("v1")
                .withKind("ConfigMap")
                .withName(NAME)
                .withUid(current.getMetadata().getUid())
                .withController(true)
                .build();
    }
}
