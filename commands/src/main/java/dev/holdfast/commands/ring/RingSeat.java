package dev.holdfast.commands.ring;

import dev.holdfast.commands.id.NodeId;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * An entry of corosync's nodelist, with one vote.
 *
 * @param ringId the node's number in corosync, which Holdfast never gives out twice
 * @param name what corosync and Pacemaker call it; empty in an adopted ring that names no nodes
 * @param addresses {@code ring0_addr}, {@code ring1_addr} and so on
 * @param nodeId the member that holds it; a seat without one is a ghost
 */
public record RingSeat(
        int ringId,
        String name,
        List<String> addresses,
        @Nullable NodeId nodeId) {
    public static final int MAX_LINKS = 8;

    // These end up in corosync.conf, which has no quoting.
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9._-]{0,253}");
    private static final Pattern ADDRESS = Pattern.compile("[A-Za-z0-9.:%_-]{1,253}");

    public RingSeat {
        if (ringId < 1 || !NAME.matcher(name).matches()) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "A ring cannot have a node " + Refusal.quote(name) + " with nodeid " + ringId + ".",
                    "Use letters, digits and '._-', and a nodeid from 1.");
        }
        addresses = checkAddresses(addresses);
    }

    public static List<String> checkAddresses(List<String> addresses) {
        if (addresses.isEmpty()
                || addresses.size() > MAX_LINKS
                || !addresses.stream().allMatch(ADDRESS.asMatchPredicate())) {
            throw RefusalCode.INVALID_VALUE.exception(
                    Refusal.quote(String.join(",", addresses)) + " cannot be a node's ring addresses.",
                    "Give 1 to " + MAX_LINKS + " IP addresses or host names.");
        }
        return List.copyOf(addresses);
    }

    public boolean heldBy(NodeId node) {
        return node.equals(nodeId);
    }

    public boolean listensOn(List<String> others) {
        return addresses.stream().anyMatch(address -> others.stream().anyMatch(address::equalsIgnoreCase));
    }

    public RingSeat givenTo(@Nullable NodeId node) {
        return new RingSeat(ringId, name, addresses, node);
    }

    /** For people. */
    public String label() {
        return name.isEmpty() ? addresses.get(0) : name;
    }
}
