package dev.holdfast.kubernetes.watch;

import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.VolumeName;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Which nodes may not be drained. A node with an in-sync replica is held until it is cordoned, which a drain does first,
 * and is then let go if each of its volumes has another on a node that stays. So a watch that lags or is down blocks a
 * drain instead of missing one, and two drains at once cannot each count on the other's node.
 */
final class DrainGuardRules {
    /**
     * @param dependable whether a replica there can be counted on: it answers, and is not out of service
     * @param held whether it has a budget now
     */
    record Host(NodeName name, boolean cordoned, boolean dependable, boolean held) {}

    private DrainGuardRules() {}

    /**
     * @param copies the nodes of each volume's in-sync replicas
     * @return each node to hold, with the volumes that keep it from being drained, if it is cordoned
     */
    static Map<NodeName, List<VolumeName>> toHold(List<Host> hosts, Map<VolumeName, Set<NodeName>> copies) {
        Set<NodeName> staying =
                hosts.stream().filter(Host::dependable).map(Host::name).collect(Collectors.toCollection(HashSet::new));
        Map<NodeName, List<VolumeName>> hold = new HashMap<>();
        // Those that were let go come first, and so keep their place: they may be shutting down already.
        for (Host host : hosts.stream()
                .sorted(Comparator.comparing(Host::held)
                        .thenComparing(each -> each.name().value()))
                .toList()) {
            List<VolumeName> here = copies.entrySet().stream()
                    .filter(entry -> entry.getValue().contains(host.name()))
                    .map(Map.Entry::getKey)
                    .toList();
            List<VolumeName> last = here.stream()
                    .filter(volume -> copies.getOrDefault(volume, Set.of()).stream()
                            .noneMatch(other -> !other.equals(host.name()) && staying.contains(other)))
                    .sorted(Comparator.comparing(VolumeName::value))
                    .toList();
            if (host.cordoned() && last.isEmpty()) {
                staying.remove(host.name());
            } else if (!here.isEmpty()) {
                hold.put(host.name(), host.cordoned() ? last : List.of());
            }
        }
        return hold;
    }
}
