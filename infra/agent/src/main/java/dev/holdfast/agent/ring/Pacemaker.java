package dev.holdfast.agent.ring;

import dev.holdfast.agent.store.Directories;
import dev.holdfast.agent.support.Log;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.host.process.Executables;
import dev.holdfast.host.process.ProgramRunner;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;
import org.jspecify.annotations.Nullable;

/** The Pacemaker on this node, through its tools. */
final class Pacemaker {
    private static final ProgramRunner TOOLS = new ProgramRunner(Duration.ofSeconds(10));
    private static final Path CIB = Path.of("/var/lib/pacemaker/cib");
    private static final Pattern PEER = Pattern.compile("^([1-9]\\d*) (\\S+)", Pattern.MULTILINE);
    private static final Duration FRESH = Duration.ofSeconds(30);

    /**
     * Its cluster nodes, without remote ones.
     *
     * @param names by corosync's node ID, from the configuration and the controller's cache
     * @param joined the IDs of those that have the cluster's configuration
     */
    record Nodes(Map<String, String> names, Set<String> joined) {}

    private record Known(Nodes nodes, long changedAtMillis, Deadline until) {}

    private volatile @Nullable Known known;

    static boolean isInstalled() {
        return Executables.onPath("pacemakerd");
    }

    /** Absent until it has joined a cluster. Its tools are asked only after its configuration has changed, or now and then. */
    Optional<List<String>> names() throws IOException {
        if (!RingService.PACEMAKER.listens()) {
            known = null;
            return Optional.empty();
        }
        Known last = known;
        boolean fresh = last != null
                && last.changedAtMillis() == changedAtMillis()
                && !last.until().passed();
        return (last != null && fresh ? Optional.of(last.nodes()) : nodes())
                .map(nodes -> nodes.names().values().stream().sorted().toList());
    }

    /** Absent until it has joined a cluster. */
    Optional<Nodes> nodes() throws IOException {
        long changedAtMillis = changedAtMillis();
        ProgramRunner.Result peers = TOOLS.run("crm_node", "--list");
        if (peers.status() != 0) {
            return Optional.empty();
        }
        ProgramRunner.Result cib = TOOLS.run(
                "cibadmin",
                "--query",
                "--no-children",
                "--xpath",
                "/cib/configuration/nodes/node | /cib/status/node_state");
        Optional<Nodes> nodes = cib.status() == 0
                ? Optional.of(parse(cib.output(), peers.output()))
                        .filter(found -> !found.joined().isEmpty())
                : Optional.empty();
        known = nodes.map(found -> new Known(found, changedAtMillis, Deadline.in(FRESH)))
                .orElse(null);
        return nodes;
    }

    /** By ID, and by name too if no other node has it, since node attributes are kept by name. */
    static void purge(String id, Nodes nodes) throws IOException {
        String name = nodes.names().getOrDefault(id, "");
        Log.info("Purging " + Refusal.quote(name) + " (node " + id + ") from Pacemaker.");
        if (!name.matches("\\d*") && Collections.frequency(nodes.names().values(), name) == 1) {
            TOOLS.run("crm_node", "--force", "--remove=" + name).required();
        }
        TOOLS.run("crm_node", "--force", "--remove=" + id).required();
    }

    /** Pacemakers that meet keep the configuration with the highest epoch, so one from elsewhere could replace a ring's. */
    static void setConfigurationAside() throws IOException {
        List<Path> files = Directories.list(CIB).stream()
                .filter(file -> String.valueOf(file.getFileName()).startsWith("cib"))
                .toList();
        if (!files.isEmpty()) {
            Path aside = Files.createTempDirectory(CIB, "set-aside-");
            for (Path file : files) {
                Directories.rename(file, aside.resolve(file.getFileName()));
            }
            Log.info("Pacemaker's old configuration is now in " + aside + ".");
        }
    }

    static Nodes parse(String cib, String peers) throws IOException {
        Nodes nodes = new Nodes(new TreeMap<>(), new TreeSet<>());
        PEER.matcher(peers).results().forEach(peer -> nodes.names().put(peer.group(1), peer.group(2)));
        XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
        factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
        try {
            XMLStreamReader xml = factory.createXMLStreamReader(new StringReader(cib));
            while (xml.hasNext()) {
                if (xml.next() == XMLStreamConstants.START_ELEMENT) {
                    take(xml, nodes);
                }
            }
        } catch (XMLStreamException e) {
            throw new IOException("cibadmin's answer is not XML: " + Log.describe(e), e);
        }
        return nodes;
    }

    private static void take(XMLStreamReader element, Nodes nodes) {
        UnaryOperator<String> attribute = name -> Objects.requireNonNullElse(element.getAttributeValue(null, name), "");
        String id = attribute.apply("id");
        if (element.getLocalName().equals("node")
                && !attribute.apply("type").equals("remote")
                && id.matches("[1-9]\\d*")) {
            nodes.names().put(id, attribute.apply("uname"));
        } else if (attribute.apply("join").equals("member")) {
            nodes.joined().add(id);
        }
    }

    private static long changedAtMillis() {
        return CIB.resolve("cib.xml").toFile().lastModified();
    }
}
