package dev.holdfast.kubernetes.boot;

import static java.util.Objects.requireNonNull;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.kubernetes.csi.Driver;
import dev.holdfast.kubernetes.csi.EnabledServices;
import dev.holdfast.kubernetes.watch.ClusterWatch;
import dev.holdfast.kubernetes.watch.WatchSettings;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.quarkus.runtime.StartupEvent;
import jakarta.enterprise.event.Observes;
import jakarta.enterprise.inject.Instance;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/** Hands what the command line settled to Quarkus. */
@Singleton
final class Beans {
    private static final Logger LOG = Logger.getLogger(Beans.class);

    private static volatile @Nullable EnabledServices services;
    private static volatile @Nullable Watching watching;

    record Watching(Config cluster, WatchSettings settings, HoldfastClient holdfast) {}

    static void launch(EnabledServices chosen, @Nullable Watching watched) {
        services = chosen;
        watching = watched;
    }

    @Produces
    @Singleton
    EnabledServices services() {
        return requireNonNull(services);
    }

    @Produces
    @Singleton
    Config cluster() {
        return requireNonNull(watching).cluster();
    }

    /** The Kubernetes client is made only for the watch, which keeps the node plugin small. */
    void start(@Observes StartupEvent event, Instance<KubernetesClient> kubernetes) {
        LOG.infof("%s %s is starting.", Driver.NAME, Driver.version());
        Watching watched = watching;
        if (watched != null) {
            new ClusterWatch(kubernetes.get(), watched.holdfast(), watched.settings()).start();
        }
    }
}
