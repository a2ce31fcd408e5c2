package dev.holdfast.kubernetes.boot;

import dev.holdfast.host.startup.SettingException;
import dev.holdfast.kubernetes.csi.Driver;
import dev.holdfast.kubernetes.watch.WatchSettings;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.internal.KubeConfigUtils;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that turn the watch on. It never looks for a cluster by itself, since it acts on the one that it finds. */
final class WatchOptions {
    @Option(
            names = "--kubeconfig",
            paramLabel = "FILE",
            description = "Watch the Kubernetes cluster of this file's current context.")
    @Nullable
    Path kubeconfig;

    @Option(names = "--in-cluster", description = "Watch the Kubernetes cluster that this pod runs in.")
    boolean inCluster;

    @Option(
            names = "--namespace",
            paramLabel = "NAME",
            description = "Where the watch keeps its state and guards. Default: the pod's or the context's.")
    @Nullable
    String namespace;

    @Option(
            names = "--guard-image",
            paramLabel = "IMAGE",
            description = "The image of the guard pods, which run sleep. Default: holdfast:VERSION.")
    String guardImage = "holdfast:" + Driver.version();

    @Option(
            names = "--guard-pull-secret",
            paramLabel = "NAME",
            description = "A secret for pulling that image. Repeatable.")
    List<String> pullSecrets = new ArrayList<>();

    @Option(
            names = "--remove-after-seconds",
            paramLabel = "N",
            description = "How long a Node has to stay deleted before it is removed. Default: 120.")
    int removeAfterSeconds = 120;

    Optional<Config> cluster() {
        if (kubeconfig == null) {
            return inCluster ? Optional.of(ofPod()) : Optional.empty();
        } else if (inCluster) {
            throw new SettingException("Give --kubeconfig or --in-cluster, not both.");
        }
        Config config;
        boolean named;
        try {
            config = Config.fromKubeconfig(kubeconfig.toFile());
            named = namesItsServer(config, kubeconfig);
        } catch (RuntimeException e) {
            // The parser's message may quote a credential.
            throw new SettingException("Cannot read " + kubeconfig + " as a kubeconfig. Check it with kubectl.", e);
        }
        if (!named) {
            throw new SettingException(
                    kubeconfig + " has no current context with a server. Set one with kubectl config use-context.");
        }
        return Optional.of(config);
    }

    WatchSettings settings(Config cluster) {
        if (removeAfterSeconds < 0) {
            throw new SettingException("--remove-after-seconds cannot be negative.");
        }
        String home = namespace == null ? Objects.requireNonNullElse(cluster.getNamespace(), "default") : namespace;
        return new WatchSettings(home, guardImage, List.copyOf(pullSecrets), Duration.ofSeconds(removeAfterSeconds));
    }

    private static Config ofPod() {
        if (System.getenv("KUBERNETES_SERVICE_HOST") == null) {
            throw new SettingException("--in-cluster works only in a pod. Give --kubeconfig.");
        }
        System.setProperty(Config.KUBERNETES_AUTH_TRYKUBECONFIG_SYSTEM_PROPERTY, "false");
        return Config.autoConfigure(null);
    }

    /** Where a file does not, the client falls back on an address of its own. */
    private static boolean namesItsServer(Config config, Path file) {
        return config.getCurrentContext() != null
                && KubeConfigUtils.parseConfig(file.toFile()).getClusters().stream()
                        .anyMatch(cluster -> cluster.getName()
                                        .equals(config.getCurrentContext()
                                                .getContext()
                                                .getCluster())
                                && cluster.getCluster().getServer() != null);
    }
}
