package dev.holdfast.kubernetes.watch;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.commands.summary.VolumeInfo;
import io.fabric8.kubernetes.api.model.Node;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jboss.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * Keeps Holdfast and Kubernetes in step. Each round compares whole states, so a missed or repeated change does no harm,
 * and a part that fails is tried again in the next without holding up the others.
 */
public final class ClusterWatch {
    private static final Logger LOG = Logger.getLogger(ClusterWatch.class);
    /** Without news from either side, a round still comes after this many ticks of a second. */
    private static final int IDLE_TICKS = 5;

    private final KubernetesClient kubernetes;
    private final HoldfastClient holdfast;
    private final WatchSettings settings;
    private final SharedIndexInformer<Node> informer;
    private final ClaimEvents claims;
    private final NodeSync nodes;
    private final DrainGuards guards;
    private final Map<String, String> complaints = new HashMap<>();
    private Map<String, NodeFacts> lastView = Map.of();
    private @Nullable WatchState state;
    private boolean due = true;
    private long ticks;

    public ClusterWatch(KubernetesClient kubernetes, HoldfastClient holdfast, WatchSettings settings) {
        this.kubernetes = kubernetes;
        this.holdfast = holdfast;
        this.settings = settings;
        // The informer resumes a watch that was closed, and lists again if that is too old.
        this.informer = kubernetes.nodes().runnableInformer(0).exceptionHandler((started, failure) -> true);
        EventRecorder recorder = new EventRecorder(kubernetes);
        this.claims = new ClaimEvents(kubernetes, holdfast, recorder);
        this.nodes = new NodeSync(kubernetes, holdfast, settings.removeAfter(), recorder);
        this.guards = new DrainGuards(kubernetes, settings, recorder);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Both run until the process ends, and report their own failures.
    public void start() {
        LOG.infof("Watching %s, from the namespace %s.", kubernetes.getMasterUrl(), settings.namespace());
        informer.start();
        ScheduledExecutorService thread =
                Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "holdfast-watch"));
        thread.scheduleWithFixedDelay(() -> attempt("read the cluster", this::tick), 0, 1, TimeUnit.SECONDS);
    }

    private void tick() {
        boolean idle = ticks++ % IDLE_TICKS == 0;
        WatchState current = state == null || idle ? new WatchState(kubernetes, settings.namespace()) : state;
        state = current;
        attempt("write Events on claims", () -> due |= claims.catchUp(current));
        if (!informer.hasSynced()) {
            return;
        }
        Map<String, NodeFacts> view = informer.getStore().list().stream()
                .map(NodeFacts::of)
                .collect(Collectors.toMap(NodeFacts::name, facts -> facts));
        if (due || idle || !view.equals(lastView)) {
            List<NodeInfo> members = holdfast.nodes();
            List<VolumeInfo> volumes = holdfast.volumes();
            due = false;
            lastView = view;
            attempt("keep the disruption budgets", () -> guards.reconcile(current, members, volumes, view));
            for (NodeInfo member : members) {
                attempt(
                        "follow " + member.name(),
                        () -> nodes.reconcile(
                                current,
                                member,
                                volumes,
                                Optional.ofNullable(view.get(member.name().value()))));
            }
            attempt("forget removed nodes", () -> nodes.forgetAllBut(current, members));
        }
    }

    /** Logs a failure once, not every second. */
    private void attempt(String what, Runnable work) {
        try {
            work.run();
            if (complaints.remove(what) != null) {
                LOG.infof("Can %s again.", what);
            }
        } catch (RuntimeException e) {
            due = true;
            if (!e.toString().equals(complaints.put(what, e.toString()))) {
                LOG.warnf("Cannot %s, and will try again: %s", what, e);
            }
        }
    }
}
