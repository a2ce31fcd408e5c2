package dev.holdfast.cli.completion;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.api.http.TokenInfo;
import dev.holdfast.api.http.UpgradeInfo;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.text.Durations;
import dev.holdfast.cli.volume.VolumeReference;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.host.process.DaemonThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The things that an argument can name, asked of the server that the command would talk to. */
record NameLookup(Context context, Map<OptionSpec, String> options, List<String> positionals) {
    /** A person is waiting, with a frozen prompt. */
    private static final Duration PATIENCE = Duration.ofSeconds(3);

    /** Empty if the server cannot say in time, whatever the reason. Running the command tells why. */
    List<String> of(CommandSpec command, ArgSpec argument) {
        String group = command.qualifiedName().split(" ", -1)[1];
        if (group.equals("settings") && argument.isPositional()) {
            return Arrays.stream(Settings.class.getRecordComponents())
                    .map(setting -> setting.getName() + (command.name().equals("set") ? "=" : ""))
                    .toList();
        }
        return question(group, command.name(), argument)
                .map(question -> CompletableFuture.supplyAsync(
                                () -> connect().call(question), DaemonThreads.executor("names"))
                        .orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
                        .exceptionally(failure -> List.of())
                        .join()
                        .stream()
                        .map(Object::toString)
                        .toList())
                .orElse(List.of());
    }

    private Optional<Function<HoldfastClient, List<?>>> question(String group, String verb, ArgSpec argument) {
        Class<?> type = argument.auxiliaryTypes()[0];
        String label = argument instanceof OptionSpec option ? option.longestName() : argument.paramLabel();
        boolean creates = verb.equals("create") || verb.equals("import");
        if (label.equals("NEW") || (creates && argument.isPositional() && !label.equals("VOLUME"))) {
            return Optional.empty();
        } else if (type == VolumeReference.class && argument.paramLabel().contains("@")) {
            return Optional.of(NameLookup::references);
        } else if (type == SnapshotName.class) {
            return Optional.of(client -> client.snapshots().list(new VolumeName(positionals.get(0))).stream()
                    .map(SnapshotInfo::name)
                    .toList());
        } else if (type == ScheduleName.class) {
            return Optional.of(client -> client.volume(new VolumeName(positionals.get(0))).schedules().stream()
                    .map(Schedule::name)
                    .toList());
        } else if (type == VolumeName.class
                || argument.paramLabel().matches("(VOLUME|SOURCE).*")
                || Set.of("--volume", "NAME|DIR").contains(label)) {
            return Optional.of(NameLookup::volumes);
        } else if (type == NodeName.class || label.equals("--node")) {
            return Optional.of(NameLookup::nodes);
        } else if (type == OperationId.class && group.equals("upgrade")) {
            return Optional.of(client ->
                    client.cluster().upgrades().stream().map(UpgradeInfo::id).toList());
        } else if (type == OperationId.class || label.equals("--operation")) {
            return Optional.of(client -> client.operations(null).stream()
                    .filter(each -> !verb.equals("cancel") || each.endedAt() == null)
                    .map(OperationInfo::id)
                    .toList());
        } else if (label.equals("SNAPSHOT") && !verb.equals("create")) {
            return Optional.of(client -> client.snapshots().list(new VolumeName(positionals.get(0))).stream()
                    .map(SnapshotInfo::name)
                    .toList());
        } else if (group.equals("token") && verb.equals("revoke") && argument.isPositional()) {
            return Optional.of(client ->
                    client.tokens().list().stream().map(TokenInfo::name).toList());
        } else if (label.equals("REPLICA")) {
            return Optional.of(client -> client.volume(new VolumeName(positionals.get(0))).replicas().stream()
                    .map(VolumeInfo.ReplicaInfo::node)
                    .toList());
        } else if (group.equals("why") && argument.isPositional()) {
            return Optional.of(client -> Stream.of(volumes(client), nodes(client))
                    .flatMap(List::stream)
                    .toList());
        }
        return Optional.empty();
    }

    private static List<?> volumes(HoldfastClient client) {
        return client.volumes().stream().map(VolumeInfo::name).toList();
    }

    private static List<?> references(HoldfastClient client) {
        List<VolumeReference> all = new ArrayList<>();
        for (VolumeInfo volume : client.volumes()) {
            all.add(new VolumeReference(volume.name(), null));
            client.snapshots().of(volume).forEach(each -> all.add(new VolumeReference(volume.name(), each.name())));
        }
        return all;
    }

    private static List<?> nodes(HoldfastClient client) {
        return client.nodes().stream().map(NodeInfo::name).toList();
    }

    private Connection connect() {
        ClientOptions client = new ClientOptions();
        CommandLine line = new CommandLine(client)
                .setExpandAtFiles(false)
                .setOverwrittenOptionsAllowed(true)
                .setCaseInsensitiveEnumValuesAllowed(true)
                .registerConverter(Duration.class, Durations::parse);
        Stream<String> typed = options.entrySet().stream()
                .filter(each -> line.getCommandSpec().findOption(each.getKey().longestName()) != null)
                .map(each -> each.getKey().longestName() + "=" + each.getValue());
        line.parseArgs(Stream.concat(typed, Stream.of("--retry-for=0")).toArray(String[]::new));
        return client.connect(context);
    }
}
