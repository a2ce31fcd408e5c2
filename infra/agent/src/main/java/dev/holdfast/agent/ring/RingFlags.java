package dev.holdfast.agent.ring;

import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.host.process.Executables;
import java.io.IOException;
import java.net.InetAddress;
import java.net.NetworkInterface;
import java.net.UnknownHostException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The ring driver's part of the agent's command line. */
public final class RingFlags {
    @Option(names = "--ring", description = "Keep this machine's corosync and Pacemaker in step with the members.")
    boolean enabled;

    @Option(
            names = "--ring-address",
            paramLabel = "HOST",
            split = ",",
            description = "This node's address on each of corosync's links. Default: --address.")
    List<String> given = new ArrayList<>();

    /** The node's addresses in the ring, or none if the driver is off. */
    public List<String> addresses(String fallback) throws IOException {
        if (!enabled) {
            if (!given.isEmpty()) {
                throw new UnusableException("--ring-address needs --ring.");
            }
            return List.of();
        }
        List<String> addresses = RingSeat.checkAddresses(
                given.isEmpty()
                        ? List.of(fallback)
                        : given.stream().map(String::strip).toList());
        for (String address : addresses) {
            requireOwn(address);
        }
        Executables.require(
                UnusableException::new, "corosync", "corosync-cfgtool", "corosync-cmapctl", "corosync-quorumtool");
        if (Pacemaker.isInstalled()) {
            Executables.require(UnusableException::new, "cibadmin", "crm_node");
        }
        if (Files.exists(RingFiles.DIRECTORY) && !Files.isWritable(RingFiles.DIRECTORY)) {
            throw new UnusableException("--ring has to write in " + RingFiles.DIRECTORY + ". Run the agent as root.");
        }
        return addresses;
    }

    private static void requireOwn(String host) throws IOException {
        String advice = ". Give --ring-address one of this machine's own that other nodes can reach.";
        try {
            for (InetAddress address : InetAddress.getAllByName(host)) {
                if (!address.isLoopbackAddress() && NetworkInterface.getByInetAddress(address) != null) {
                    return;
                }
            }
        } catch (UnknownHostException e) {
            throw new UnusableException("The ring address " + host + " does not resolve" + advice, e);
        }
        throw new UnusableException(host + " cannot be this node's ring address" + advice);
    }
}
