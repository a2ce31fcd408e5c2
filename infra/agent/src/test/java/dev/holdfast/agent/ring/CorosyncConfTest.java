package dev.holdfast.agent.ring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.commands.ring.RingConfig;
import dev.holdfast.commands.ring.RingReport;
import dev.holdfast.commands.ring.RingSeat;
import java.util.List;
import java.util.Optional;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

final class CorosyncConfTest {
    private static final String SITE = """
            # Edited by hand: keep {this}
            totem {
              version: 2
              cluster_name: site
              token:5000
              interface {
                linknumber: 0
              }
            }
            quorum {
              provider: corosync_votequorum
              expected_votes: 3
            }
            nodelist {
              node {
                # in the cellar
                nodeid: 7
                name: b
                ring0_addr: fd00::7
                quorum_votes: 1
              }
              node {
                nodeid: 2
                ring0_addr: a.example
                ring1_addr: 10.0.1.2
              }
            }
            logging {
              to_syslog: yes
            }
            """;
    private static final RingSeat A = new RingSeat(2, "", List.of("a.example", "10.0.1.2"), null);
    private static final RingSeat B = new RingSeat(7, "b", List.of("fd00::7"), null);
    private static final RingReport.Configured SITE_RING =
            new RingReport.Configured(new RingConfig("site", 0, List.of(A, B)), false);

    @Test
    void aChangeTouchesOnlyTheLinesThatHoldfastOwns() {
        RingConfig next = new RingConfig("site", 4, List.of(B, new RingSeat(8, "c", List.of("fd00::8"), null)));

        assertThat(CorosyncConf.parse(SITE).with(next).text())
                .isEqualTo(SITE.replace("  }\n}\nquorum", "  }\n  config_version: 4\n}\nquorum")
                        .replace("expected_votes: 3", "two_node: 1")
                        .replace(
                                "  node {\n    nodeid: 2\n    ring0_addr: a.example\n    ring1_addr: 10.0.1.2\n  }\n",
                                "\tnode {\n\t\tname: c\n\t\tnodeid: 8\n\t\tring0_addr: fd00::8\n\t}\n"));
    }

    @Test
    void aFileAsWindowsSavesItReadsTheSameAndKeepsItsLineEndsButNotItsByteOrderMark() {
        CorosyncConf saved = CorosyncConf.parse(("\uFEFF" + SITE.strip().replace("\n", "\r\n")).getBytes(UTF_8));
        RingConfig next = new RingConfig("site", 1, List.of(B));

        assertThat(saved.ring()).contains(SITE_RING);
        assertThat(saved.with(next).text())
                .isEqualTo(CorosyncConf.parse(SITE).with(next).text().replace("\n", "\r\n"));
    }

    @Test
    void aKeyThatStandsTwiceIsReadAsCorosyncReadsItAndChangedInBothPlaces() {
        CorosyncConf twice = CorosyncConf.parse(SITE + "totem {\nconfig_version: 3\nconfig_version: 9\n}\n");

        assertThat(twice.ring().orElseThrow().config().configVersion()).isEqualTo(9);
        assertThat(twice.with(SITE_RING.config().at(10)).text())
                .endsWith("totem {\nconfig_version: 10\nconfig_version: 10\n}\n");
    }

    @Test
    void onlyARingCalledDebianThatIsAllOnLoopbackIsTheSample() {
        String sample =
                "totem {\ncluster_name: debian\ncrypto_cipher: none\n}\nnodelist {\nnode {\nnodeid: 1\nring0_addr: 127.0.0.1\n}\n}\n";

        assertThat(CorosyncConf.parse(sample).ringName()).isEmpty();
        assertThat(CorosyncConf.parse(sample).forFounding().text())
                .contains("crypto_cipher: aes256")
                .doesNotContain("debian");
        assertThat(CorosyncConf.parse(sample.replace("127.0.0.1", "10.0.0.1")).ringName())
                .contains("debian");
        assertThat(CorosyncConf.parse(sample.replace("debian", "mine")).ringName())
                .contains("mine");
    }

    @Test
    void aNewRingHasAKeyUnlessItsSettingsSayOtherwise() {
        assertThat(keyFileOf("token: 500")).contains("/etc/corosync/authkey");
        assertThat(keyFileOf("keyfile: /etc/corosync/site.key")).contains("/etc/corosync/site.key");
        assertThat(keyFileOf("transport: udpu")).isEmpty();
        assertThat(keyFileOf("secauth: off")).isEmpty();
        assertThat(keyFileOf("key: c2VjcmV0")).isEmpty();
    }

    @Test
    void whatCannotBeKeptIsRefusedWithItsCause() {
        assertRefused(SITE.replace("token:5000", "key = c2VjcmV0"), "line 5: it is not 'key: value'");
        assertRefused(SITE.replace("logging {", "logging { to_stderr: no }"), "line 28: a section opens");
        assertRefused(SITE + "}", "line 31");
        assertRefused(SITE + "system {", "a closing brace is missing");
        assertRefused(SITE.replace("", "\0"), "Save the file as UTF-8");
        assertRefused(SITE.replace('\n', '\r'), "LF or CRLF");
        assertRefused(SITE + "#".repeat(511), "longer than 510 bytes");
        assertRefused("#\n".repeat(CorosyncConf.MAX_BYTES), "larger than 256 KiB");
        assertRefused("a {\n".repeat(50_000), "line 9: sections are nested");
        assertRefused(SITE.replace("nodeid: 7", "nodeid: 2"), "the same nodeid");
        assertRefused(SITE.replace("nodeid: 7", "nodeid: 7 # new"), "'7 # new' is not a whole number");
        assertRefused(SITE.replace("nodeid: 7", "NodeID: 7"), "a node has no nodeid");
        assertRefused(SITE.replace("ring1_addr", "ring2_addr"), "node 2 has no ring1_addr");
        assertRefused(SITE.replace("name: b", "name: $(b)"), "'$(b)'");
        assertRefused(SITE.replace("cluster_name", "# cluster_name"), "no cluster_name");
        assertRefused(SITE + "nodelist {\n}", "more than one nodelist");
        assertRefused(SITE.replace("quorum_votes: 1", "quorum_votes: 2"), "it uses quorum_votes");
        assertRefused(SITE.replace("expected_votes: 3", "device {\n}"), "it uses a quorum device");
        assertRefused(SITE.replace("expected_votes: 3", "last_man_standing: 1"), "it uses last_man_standing");
        for (String path : List.of("/srv/key", "/etc/corosync/../key", "/etc/corosync/corosync.conf")) {
            assertRefused(SITE.replace("token:5000", "secauth: on\nkeyfile: " + path), "a file of its own");
        }
    }

    @Property(tries = 300, seed = "1")
    void whatIsWrittenIsReadBackWhateverWasThereBefore(
            @ForAll("rings") RingConfig before, @ForAll("rings") RingConfig after) {
        String text = CorosyncConf.parse(SITE).with(before).with(after).text();
        CorosyncConf read = CorosyncConf.parse(text);

        assertThat(read.ring())
                .contains(new RingReport.Configured(after, after.seats().size() == 2));
        assertThat(read.with(after).text()).isEqualTo(text);
        assertThat(text)
                .contains(
                        "# Edited by hand: keep {this}\n",
                        "  token:5000\n",
                        "linknumber: 0",
                        "logging {\n  to_syslog: yes\n}\n")
                .doesNotContain("expected_votes");
    }

    @Property(tries = 1000, seed = "1")
    void aDamagedFileIsRefusedOrKeptByteForByte(@ForAll("damaged") String text) {
        CorosyncConf conf;
        try {
            conf = CorosyncConf.parse(text);
        } catch (UnusableException e) {
            assertThat(e).hasMessageEndingWith(".");
            return;
        }
        assertThat(conf.text().stripTrailing()).isEqualTo(text.stripTrailing());
        assertThat(CorosyncConf.parse(conf.with(SITE_RING.config()).text())
                        .ring()
                        .map(RingReport.Configured::config))
                .contains(SITE_RING.config());
    }

    @Provide
    Arbitrary<RingConfig> rings() {
        Arbitrary<RingSeat> seats = Combinators.combine(
                        Arbitraries.integers().between(1, 9),
                        Arbitraries.strings().withChars("abZ09._-").ofMaxLength(12),
                        Arbitraries.strings()
                                .withChars("af19.:%")
                                .ofMinLength(1)
                                .ofMaxLength(20)
                                .list()
                                .ofMinSize(1)
                                .ofMaxSize(RingSeat.MAX_LINKS))
                .as((id, name, addresses) -> new RingSeat(id, name, addresses, null));
        return Combinators.combine(
                        Arbitraries.longs().between(0, 1L << 50),
                        seats.list().ofMinSize(1).ofMaxSize(6))
                .as((version, all) -> {
                    RingConfig config = new RingConfig("site", version, List.of());
                    for (RingSeat seat : all) {
                        config = config.with(seat);
                    }
                    return config;
                });
    }

    @Provide
    Arbitrary<String> damaged() {
        return Combinators.combine(
                        Arbitraries.integers().between(0, SITE.length()),
                        Arbitraries.integers().between(0, 40),
                        Arbitraries.strings().withChars("{}:#\n\r\t 0a\u00e9").ofMaxLength(4))
                .as((at, cut, put) -> SITE.substring(0, at) + put + SITE.substring(Math.min(SITE.length(), at + cut)));
    }

    private static Optional<String> keyFileOf(String setting) {
        return CorosyncConf.parse("totem {\n" + setting + "\n}\n").forFounding().keyFile();
    }

    private static void assertRefused(String text, String cause) {
        assertThatThrownBy(() -> CorosyncConf.parse(text))
                .isInstanceOf(UnusableException.class)
                .hasMessageContaining(cause)
                .hasMessageNotContaining("c2VjcmV0");
    }
}
