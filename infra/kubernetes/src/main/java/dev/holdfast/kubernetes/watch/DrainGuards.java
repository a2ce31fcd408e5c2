package dev.holdfast.kubernetes.watch;

import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.commands.volume.ReplicaState;
import dev.holdfast.commands.volume.VolumeState;
import dev.holdfast.kubernetes.csi.Driver;
import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.ContainerBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.IntOrString;
import io.fabric8.kubernetes.api.model.LocalObjectReference;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Quantity;
import io.fabric8.kubernetes.api.model.TolerationBuilder;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudget;
import io.fabric8.kubernetes.api.model.policy.v1.PodDisruptionBudgetBuilder;
import io.fabric8.kubernetes.client.KubernetesClient;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Keeps an idle pod on each member, and a PodDisruptionBudget on it while the node may not be drained. The storage pods
 * cannot carry the budget, because a drain passes over the pods of a DaemonSet.
 */
record DrainGuards(KubernetesClient kubernetes, WatchSettings settings, EventRecorder recorder) {
    private static final String LABEL = Driver.NAME + "/guard";
    private static final int VOLUMES_NAMED = 5;
    private static final long NOBODY = 65_534;

    void reconcile(WatchState state, List<NodeInfo> members, List<VolumeInfo> volumes, Map<String, NodeFacts> nodes) {
        Map<NodeName, PodDisruptionBudget> budgets = byNode(kubernetes
                .policy()
                .v1()
                .podDisruptionBudget()
                .inNamespace(settings.namespace())
                .withLabel(LABEL)
                .list()
                .getItems());
        List<DrainGuardRules.Host> hosts = members.stream()
                .map(member -> {
                    NodeFacts node = nodes.get(member.name().value());
                    boolean dependable = member.reachable() && (node == null || !node.outOfService());
                    return new DrainGuardRules.Host(
                            member.name(),
                            node != null && node.unschedulable(),
                            dependable,
                            budgets.containsKey(member.name()));
                })
                .toList();
        Map<NodeName, List<VolumeName>> hold = DrainGuardRules.toHold(hosts, copies(volumes));
        hold.keySet().removeIf(name -> !nodes.containsKey(name.value()));
        // A new hold comes before any release, which may have counted on it.
        hold.keySet().stream()
                .filter(name -> !budgets.containsKey(name))
                .forEach(name -> kubernetes.resource(budget(name, state)).create());
        budgets.forEach((name, budget) -> {
            if (!hold.containsKey(name)) {
                kubernetes.resource(budget).delete();
            }
        });
        keepPods(
                state,
                hosts.stream()
                        .filter(host -> nodes.containsKey(host.name().value())
                                && (!host.cordoned() || hold.containsKey(host.name())))
                        .map(DrainGuardRules.Host::name)
                        .toList(),
                hosts.stream().map(DrainGuardRules.Host::name).toList());
        hold.forEach(this::explain);
    }

    /** Eviction ignores the budget of a pod that has not started, so the pods are there before they are needed. */
    private void keepPods(WatchState state, List<NodeName> wanted, List<NodeName> members) {
        Map<NodeName, Pod> pods = byNode(kubernetes
                .pods()
                .inNamespace(settings.namespace())
                .withLabel(LABEL)
                .list()
                .getItems());
        pods.forEach((name, pod) -> {
            boolean ended = List.of("Failed", "Succeeded")
                    .contains(String.valueOf(pod.getStatus().getPhase()));
            if (ended || !members.contains(name)) {
                kubernetes.resource(pod).delete();
            }
        });
        NodeSync.tryAll(
                wanted.stream().filter(name -> !pods.containsKey(name)).toList(),
                name -> kubernetes.resource(pod(name, state)).create());
    }

    private void explain(NodeName node, List<VolumeName> last) {
        if (!last.isEmpty()) {
            String names =
                    last.stream().limit(VOLUMES_NAMED).map(VolumeName::value).collect(Collectors.joining(", "));
            String more = last.size() > VOLUMES_NAMED ? " and " + (last.size() - VOLUMES_NAMED) + " more" : "";
            recorder.warn(
                    node,
                    "DrainBlocked",
                    "%s holds the last in-sync replica of %s%s. To move it, run: holdfast node drain %s"
                            .formatted(node, names, more, node));
        }
    }

    private static Map<VolumeName, Set<NodeName>> copies(List<VolumeInfo> volumes) {
        return volumes.stream()
                .filter(volume -> volume.state() != VolumeState.DELETING)
                .collect(Collectors.toMap(
                        VolumeInfo::name,
                        volume -> volume.replicas().stream()
                                .filter(replica -> replica.state() == ReplicaState.IN_SYNC)
                                .map(VolumeInfo.ReplicaInfo::node)
                                .collect(Collectors.toSet())));
    }

    private static <T extends HasMetadata> Map<NodeName, T> byNode(List<T> objects) {
        Map<NodeName, T> found = new HashMap<>();
        objects.forEach(object ->
                found.put(new NodeName(object.getMetadata().getLabels().getOrDefault(LABEL, "")), object));
        return found;
    }

    private ObjectMeta metadata(NodeName node, WatchState state) {
        return new ObjectMetaBuilder()
                .withName("holdfast-guard-" + node)
                .withNamespace(settings.namespace())
                .addToLabels(LABEL, node.value())
                // A drain refuses a pod that has no controller.
                .withOwnerReferences(state.asOwner())
                .build();
    }

    private PodDisruptionBudget budget(NodeName node, WatchState state) {
        return new PodDisruptionBudgetBuilder()
                .withMetadata(metadata(node, state))
                .withNewSpec()
                .withMinAvailable(new IntOrString(1))
                .withNewSelector()
                .addToMatchLabels(LABEL, node.value())
                .endSelector()
                .endSpec()
                .build();
    }

    private Pod pod(NodeName node, WatchState state) {
        Container idle = new ContainerBuilder()
                .withName("guard")
                .withImage(settings.guardImage())
                .withCommand("sleep", "infinity")
                .withNewResources()
                .addToRequests("cpu", new Quantity("1m"))
                .addToRequests("memory", new Quantity("8Mi"))
                .endResources()
                .withNewSecurityContext()
                .withRunAsNonRoot(true)
                .withRunAsUser(NOBODY)
                .withAllowPrivilegeEscalation(false)
                .withReadOnlyRootFilesystem(true)
                .withNewCapabilities()
                .withDrop("ALL")
                .endCapabilities()
                .withNewSeccompProfile()
                .withType("RuntimeDefault")
                .endSeccompProfile()
                .endSecurityContext()
                .build();
        return new PodBuilder()
                .withMetadata(metadata(node, state))
                .withNewSpec()
                .withNodeName(node.value())
                .withTolerations(new TolerationBuilder().withOperator("Exists").build())
                .withAutomountServiceAccountToken(false)
                .withTerminationGracePeriodSeconds(0L)
                .withImagePullSecrets(settings.pullSecrets().stream()
                        .map(LocalObjectReference::new)
                        .toList())
                .withContainers(idle)
                .endSpec()
                .build();
    }
}
