package system.ring;

import dev.holdfast.api.http.ClusterInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import system.harness.FileTree;

/** Compares a host with the record, through corosync's and Pacemaker's own tools and none of the product's code. */
record Inspection(ClusterInfo status, Host host) {
    /** One line for each difference in its file or its running ring. */
    List<String> ofCorosync() {
        List<String> found = new ArrayList<>();
        List<String> ids = ofVoters(member -> member.ringId().toString());
        List<String> version = List.of(Long.toString(status.ring().configVersion()));
        List<String> twoNode = ids.size() == 2 ? List.of("1") : List.of();
        String file = FileTree.text(host.conf());
        compare(found, "the file's names", file, "^\\s*name: (\\S+)", names());
        compare(found, "the file's IDs", file, "nodeid: (\\d+)", ids);
        compare(found, "the file's version", file, "config_version: (\\d+)", version);
        compare(found, "the file's two_node", file, "two_node: (\\d+)", twoNode);
        String cmap = host.ask("corosync-cmapctl");
        compare(found, "the running names", cmap, "^nodelist.node.\\d+.name .* = (\\S+)", names());
        compare(found, "the running IDs", cmap, "^nodelist.node.\\d+.nodeid .* = (\\d+)", ids);
        compare(found, "the running version", cmap, "^totem.config_version .* = (\\d+)", version);
        compare(found, "the running two_node", cmap, "^runtime.votequorum.two_node .* = (1)", twoNode);
        String quorum = host.ask("corosync-quorumtool -s -i");
        compare(found, "the expected votes", quorum, "^Expected votes: +(\\d+)", List.of(Integer.toString(ids.size())));
        compare(found, "the quorum", quorum, "^Quorum: +(\\d+)", List.of(Integer.toString(status.quorum())));
        compare(found, "quorate", quorum, "^Quorate: +(\\w+)", List.of("Yes"));
        return found;
    }

    List<String> ofPacemaker() {
        List<String> found = new ArrayList<>();
        compare(
                found,
                "crm_mon's nodes",
                host.ask("crm_mon --output-as=xml"),
                "<node name=\"(\\S+)\" id=\"\\d+\" online=",
                names());
        compare(found, "crm_node's nodes", host.ask("crm_node --list"), "^\\d+ (\\S+)", names());
        compare(
                found,
                "the site's options",
                host.ask("cibadmin --query --scope crm_config"),
                "id=\"(site-options)\"",
                List.of("site-options"));
        return found;
    }

    private List<String> names() {
        return ofVoters(member -> member.name().value());
    }

    private List<String> ofVoters(Function<ClusterInfo.MemberInfo, String> part) {
        return status.members().stream()
                .filter(ClusterInfo.MemberInfo::voter)
                .map(part)
                .sorted()
                .toList();
    }

    private void compare(List<String> found, String what, String text, String pattern, List<String> expected) {
        List<String> seen = Pattern.compile(pattern, Pattern.MULTILINE)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .sorted()
                .toList();
        if (!seen.equals(expected)) {
            found.add(host + ", " + what + ": " + seen + " instead of " + expected);
        }
    }
}
