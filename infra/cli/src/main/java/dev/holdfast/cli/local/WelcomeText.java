package dev.holdfast.cli.local;

import dev.holdfast.cli.text.ShellWords;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeSpec;
import java.util.List;

/** Where things are, and what to type next. */
final class WelcomeText {
    private static final String TEXT = """

            Holdfast is ready.

              API    %1$s (OpenAPI at /q/openapi)
              Web    %1$s/console/ (to open it signed in: %8$s console)
              Kafka  %2$s, topic holdfast.events
              Nodes  %3$s
              Data   %4$s
              Token  %5$s
              Logs   %6$s

            In another terminal:

              export HOLDFAST_URL=%1$s HOLDFAST_TOKEN="$(cat %7$s)"
              %8$s volume create data --size %9$s --replicas %10$d
              %8$s volume attach data --node node-1
              qemu-io -f raw -c 'write -P 42 0 1M' -c 'read -P 42 0 1M' "$(%8$s volume uri data)"
              %8$s events --volume data --no-internal
              curl -sS -H "Authorization: Bearer $HOLDFAST_TOKEN" "$HOLDFAST_URL/v1/volumes"
              kcat -C -e -q -b %2$s -t holdfast.events

            While this is your only cluster, holdfast finds it without the export. Ctrl-C stops everything.
            """;

    private WelcomeText() {}

    static List<String> lines(String launcher, LocalCluster cluster) {
        DataDirectory directory = cluster.identity().directory();
        ClusterSize size = cluster.size();
        String nodes = size.nodes() == 1 ? "node-1" : "node-1 to node-" + size.nodes() + ", each";
        return TEXT.formatted(
                        cluster.identity().url(),
                        cluster.ports().kafkaAddress(),
                        nodes + " with " + size.nodeCapacity(),
                        directory.root(),
                        directory.adminToken(),
                        directory.logs(),
                        ShellWords.quote(directory.adminToken()),
                        ShellWords.quote(launcher),
                        sizeThatFits(size.nodeCapacity()),
                        Math.min(size.nodes(), VolumeSpec.DEFAULT_REPLICA_COUNT))
                .lines()
                .toList();
    }

    private static Size sizeThatFits(Size capacity) {
        return new Size(Math.min(Size.gibibytes(1).bytes(), Long.highestOneBit(capacity.bytes())));
    }
}
