package dev.holdfast.agent.ring;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.ring.RingSeat;
import dev.holdfast.host.file.TextFiles;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** What a {@code corosync.conf} says about its ring, and the same file with another {@link RingConfig} in it. */
final class CorosyncConf {
    static final int MAX_BYTES = 256 << 10;
    static final String DEFAULT_KEY_FILE = "/etc/corosync/authkey";

    /** With any of these, quorum no longer follows from the number of seats. */
    private static final List<String> OTHER_ARITHMETIC =
            List.of("auto_tie_breaker", "last_man_standing", "allow_downscale", "expected_votes_tracking");

    private final ConfSection file;
    private final List<RingSeat> seats;
    private final long configVersion;

    private CorosyncConf(ConfSection file) {
        this.file = file;
        this.seats = nodes(file).stream()
                .map(node -> seat(node::get))
                .sorted(Comparator.comparingInt(RingSeat::ringId))
                .toList();
        this.configVersion = get("totem", "config_version")
                .map(text -> number("config_version", text, Long.MAX_VALUE / 10))
                .orElse(0L);
    }

    /** A byte-order mark, which corosync cannot read, is dropped. Every other byte is kept, whatever the encoding. */
    static CorosyncConf parse(byte[] file) {
        return parse(new String(TextFiles.withoutMark(file), ISO_8859_1));
    }

    /** Throws {@link UnusableException} if corosync could not read it, or Holdfast could not keep its ring. */
    static CorosyncConf parse(String text) {
        if (text.length() > MAX_BYTES) {
            throw new UnusableException("it is larger than " + (MAX_BYTES >> 10) + " KiB.");
        }
        try {
            CorosyncConf conf = new CorosyncConf(ConfSection.parse(text));
            conf.requireManageable();
            return conf;
        } catch (RefusedException e) {
            throw new UnusableException(Log.describe(e), e);
        }
    }

    /** From the keys of a node's entry, in the file or in corosync's memory. */
    static RingSeat seat(Function<String, Optional<String>> entry) {
        int id = (int) number(
                "nodeid",
                entry.apply("nodeid").orElseThrow(() -> new UnusableException("a node has no nodeid.")),
                Integer.MAX_VALUE);
        List<String> addresses = new ArrayList<>();
        for (int link = 0; link < RingSeat.MAX_LINKS; link++) {
            Optional<String> address = entry.apply(addressKey(link));
            if (address.isPresent() ? addresses.size() < link : link == 0) {
                throw new UnusableException("node " + id + " has no " + addressKey(addresses.size()) + ".");
            }
            address.ifPresent(addresses::add);
        }
        return new RingSeat(id, entry.apply("name").orElse(""), addresses, null);
    }

    /** Debian's package comes with a ring of one node on loopback, and starts it. */
    static boolean isSample(RingConfig config) {
        return config.name().equals("debian")
                && config.seats().stream().allMatch(seat -> seat.addresses().equals(List.of("127.0.0.1")));
    }

    boolean isSample() {
        return listed().filter(config -> isSample(config)).isPresent();
    }

    /** Absent for the distribution's sample, and for a file of settings that lists no node. */
    Optional<RingReport.Configured> ring() {
        return listed().filter(config -> !isSample(config))
                .map(config -> new RingReport.Configured(config, isOn(get("quorum", "two_node"))));
    }

    /** The ring that it is meant for, whether or not it lists nodes. */
    Optional<String> ringName() {
        return get("totem", "cluster_name").filter(name -> !isSample());
    }

    /** Where the key is, unless the file holds it or the ring needs none. */
    Optional<String> keyFile() {
        boolean keyed = Stream.of("crypto_cipher", "crypto_hash")
                        .anyMatch(key -> !get("totem", key).orElse("none").equals("none"))
                || get("totem", "secauth").orElse("off").equals("on");
        return get("totem", "keyfile")
                .or(() -> holdsKey() ? Optional.empty() : Optional.of(DEFAULT_KEY_FILE))
                .filter(path -> keyed);
    }

    boolean holdsKey() {
        return get("totem", "key").isPresent();
    }

    String text() {
        return file.text();
    }

    /** The settings of a new ring: these, unless they are the sample, with traffic encrypted unless they say otherwise. */
    CorosyncConf forFounding() {
        if (isSample()) {
            return parse("").forFounding();
        }
        ConfSection copy = ConfSection.parse(text());
        set(copy, "totem", "version", "2");
        if (get("totem", "transport").orElse("knet").equals("knet")
                && Stream.of("crypto_cipher", "crypto_hash", "secauth")
                        .allMatch(key -> get("totem", key).isEmpty())) {
            set(copy, "totem", "crypto_cipher", "aes256");
            set(copy, "totem", "crypto_hash", "sha256");
        }
        return new CorosyncConf(copy);
    }

    CorosyncConf with(RingConfig config) {
        ConfSection copy = ConfSection.parse(text());
        set(copy, "totem", "cluster_name", config.name());
        set(copy, "totem", "config_version", Long.toString(config.configVersion()));
        set(copy, "quorum", "provider", "corosync_votequorum");
        for (ConfSection quorum : copy.sections("quorum")) {
            // It would override the count of the nodelist.
            quorum.unset("expected_votes");
            if (!config.twoNode()) {
                quorum.unset("two_node");
            }
        }
        if (config.twoNode()) {
            set(copy, "quorum", "two_node", "1");
        }
        ConfSection nodelist = section(copy, "nodelist");
        Map<Integer, ConfSection> unseated = new HashMap<>();
        nodes(copy).forEach(node -> unseated.put(seat(node::get).ringId(), node));
        for (RingSeat seat : config.seats()) {
            describe(seat, Optional.ofNullable(unseated.remove(seat.ringId())).orElseGet(() -> nodelist.add("node")));
        }
        nodelist.removeAll(unseated.values());
        return new CorosyncConf(copy);
    }

    private static void describe(RingSeat seat, ConfSection node) {
        if (seat.name().isEmpty()) {
            node.unset("name");
        } else {
            node.set("name", seat.name());
        }
        node.set("nodeid", Integer.toString(seat.ringId()));
        for (int link = 0; link < RingSeat.MAX_LINKS; link++) {
            if (link < seat.addresses().size()) {
                node.set(addressKey(link), seat.addresses().get(link));
            } else {
                node.unset(addressKey(link));
            }
        }
    }

    private Optional<RingConfig> listed() {
        return seats.isEmpty()
                ? Optional.empty()
                : Optional.of(new RingConfig(
                        get("totem", "cluster_name")
                                .orElseThrow(() -> new UnusableException(
                                        "it lists nodes, but its totem section has no cluster_name.")),
                        configVersion,
                        seats));
    }

    private void requireManageable() {
        List<ConfSection> nodelists = file.sections("nodelist");
        if (nodelists.size() > 1) {
            throw new UnusableException("it has more than one nodelist.");
        }
        if (listed().isPresent()
                && seats.stream().map(RingSeat::ringId).distinct().count() < seats.size()) {
            throw new UnusableException("two nodes have the same nodeid.");
        }
        // The name goes to other nodes, which write and delete that file as root.
        keyFile()
                .filter(path -> !path.matches("/etc/corosync/(?!corosync\\.conf)\\w[\\w.-]*"))
                .ifPresent(path -> {
                    throw new UnusableException(
                            "its keyfile " + Refusal.quote(path) + " has to be a file of its own in /etc/corosync.");
                });
        Stream.of(
                        OTHER_ARITHMETIC.stream().filter(key -> isOn(get("quorum", key))),
                        file.sections("quorum").stream()
                                .flatMap(quorum -> quorum.sections("device").stream())
                                .map(device -> "a quorum device"),
                        nodes(file).stream()
                                .filter(node ->
                                        !node.get("quorum_votes").orElse("1").equals("1"))
                                .map(node -> "quorum_votes"))
                .flatMap(Function.identity())
                .findFirst()
                .ifPresent(feature -> {
                    throw new UnusableException(
                            "it uses " + feature + ", and Holdfast counts one vote for each node and no other.");
                });
    }

    private Optional<String> get(String section, String key) {
        return file.sections(section).stream()
                .flatMap(found -> found.get(key).stream())
                .reduce((earlier, later) -> later);
    }

    /** A section may be there twice. */
    private static void set(ConfSection file, String section, String key, String value) {
        List<ConfSection> having = file.sections(section).stream()
                .filter(found -> found.get(key).isPresent())
                .toList();
        (having.isEmpty() ? List.of(section(file, section)) : having).forEach(found -> found.set(key, value));
    }

    private static ConfSection section(ConfSection file, String name) {
        return file.sections(name).stream().findFirst().orElseGet(() -> file.add(name));
    }

    private static List<ConfSection> nodes(ConfSection file) {
        return file.sections("nodelist").stream()
                .flatMap(nodelist -> nodelist.sections("node").stream())
                .toList();
    }

    private static boolean isOn(Optional<String> value) {
        return value.filter(text -> !text.equals("0")).isPresent();
    }

    private static String addressKey(int link) {
        return "ring" + link + "_addr";
    }

    private static long number(String key, String text, long highest) {
        if (!text.matches("\\+?[0-9]{1,18}") || Long.parseLong(text) > highest) {
            throw new UnusableException(
                    key + " " + Refusal.quote(text) + " is not a whole number up to " + highest + ".");
        }
        return Long.parseLong(text);
    }
}
