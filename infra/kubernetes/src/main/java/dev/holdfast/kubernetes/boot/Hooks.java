package dev.holdfast.kubernetes.boot;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.http.UpgradeRequest;
import dev.holdfast.commands.cluster.InstallationState;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.Version;
import dev.holdfast.commands.value.VolumeName;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The chart's hooks. They only ask. A package manager may fire one at any time, so none can change anything. */
final class Hooks {
    private static final int REFUSED = 4;
    private static final int VOLUMES_NAMED = 10;

    private Hooks() {}

    @Command(
            name = "preflight",
            description = "Exit 0 if the cluster may be upgraded, and 4 with the reasons if not.",
            footer = {"%nExample:", "  holdfast csi preflight --to 0.4.1"})
    static final class Preflight implements Callable<Integer> {
        @Option(names = "--to", required = true, paramLabel = "VERSION", description = "The version to go to.")
        String version = "";

        @Option(
                names = "--except",
                paramLabel = "VOLUME",
                description = "A volume that need not be healthy. Repeatable.")
        List<String> except = new ArrayList<>();

        @Mixin
        ServerOptions server = new ServerOptions();

        @Override
        public Integer call() {
            UpgradeRequest request = new UpgradeRequest(
                    new Version(version),
                    null,
                    except.stream().map(VolumeName::new).toList(),
                    null);
            List<String> problems = server.connect().cluster().preflight(request).problems().stream()
                    // Under Helm a version is an image, not a release directory, and an upgrade may change only values.
                    .filter(problem -> !problem.code().equals("same-version")
                            && !problem.code().startsWith("release-"))
                    .map(problem -> problem.detail() + " " + problem.hint() + " (" + problem.code() + ")")
                    .toList();
            problems.forEach(System.out::println);
            System.out.println(
                    problems.isEmpty()
                            ? "The cluster may go to " + version + "."
                            : "The upgrade is refused. Nothing has changed.");
            return problems.isEmpty() ? 0 : REFUSED;
        }
    }

    @Command(
            name = "may-uninstall",
            description = "Exit 4 while volumes exist and no uninstall has been confirmed, and otherwise 0.",
            footer = {"%nExample:", "  holdfast csi may-uninstall"})
    static final class MayUninstall implements Callable<Integer> {
        @Mixin
        ServerOptions server = new ServerOptions();

        @Override
        public Integer call() {
            HoldfastClient holdfast = server.connect();
            boolean confirmed = holdfast.cluster().status().state() != InstallationState.ACTIVE;
            List<VolumeInfo> volumes = holdfast.volumes();
            if (confirmed || volumes.isEmpty()) {
                System.out.println(confirmed ? "The uninstall has been confirmed." : "There are no volumes.");
                return 0;
            }
            String names = volumes.stream()
                    .limit(VOLUMES_NAMED)
                    .map(volume -> volume.name().value())
                    .collect(Collectors.joining(", "));
            System.out.println(
                    "The uninstall is refused, because there are volumes: " + names
                            + (volumes.size() > VOLUMES_NAMED ? " and more" : "")
                            + ". Nothing has changed. To destroy them, run 'holdfast uninstall'. To keep the release, run 'helm rollback'.");
            return REFUSED;
        }
    }
}
