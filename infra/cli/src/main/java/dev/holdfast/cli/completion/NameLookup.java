package dev.holdfast.cli.completion;

import dev.holdfast.api.client.HoldfastClient;
import dev.holdfast.api.http.BackupInfo;
import dev.holdfast.api.http.NodeInfo;
import dev.holdfast.api.http.OperationInfo;
import dev.holdfast.api.http.ScheduleInfo;
import dev.holdfast.api.http.SnapshotInfo;
import dev.holdfast.api.http.TargetInfo;
import dev.holdfast.api.http.TokenInfo;
import dev.holdfast.api.http.UpgradeInfo;
import dev.holdfast.cli.backup.BackupReference;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.text.Durations;
import dev.holdfast.cli.volume.VolumeReference;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.snapshot.Schedule;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.BackupName;
import dev.holdfast.commands.value.NodeName;
import dev.holdfast.commands.value.ScheduleName;
import dev.holdfast.commands.value.SnapshotName;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.host.process.DaemonThreads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/** The things that an argument can name, asked of the server that the command would talk to. */
record NameLookup(Context context, Map<OptionSpec, String> options, List<String> positionals) {
    /** A person is waiting, with a frozen prompt. */
    private static final Duration TIMEOUT = Duration.ofSeconds(3);

    /** Empty if the server cannot say in time, whatever the reason. Running the command tells why. */
    List<String> of(CommandSpec command, ArgSpec argument) {
        String group = command.qualifiedName().split(" ", -1)[1];
        if (group.equals("settings") && argument.isPositional()) {
            return Arrays.stream(Settings.class.getRecordComponents())
                    .map(setting -> setting.getName() + (command.name().equals("set") ? "=" : ""))
                    .toList();
        }
        Function<HoldfastClient, Stream<?>> question = question(group, command.name(), argument);
        if (question == null) {
            return List.of();
        }
        Function<HoldfastClient, List<String>> names =
                client -> question.apply(client).map(Object::toString).toList();
        return CompletableFuture.supplyAsync(() -> connect().call(names), DaemonThreads.executor("names"))
                .orTimeout(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .exceptionally(failure -> List.of())
                .join();
    }

    private @Nullable Function<HoldfastClient, Stream<?>> question(String group, String verb, ArgSpec argument) {
        Class<?> type = argument.auxiliaryTypes()[0];
        String label = argument instanceof OptionSpec option ? option.longestName() : argument.paramLabel();
        boolean creates = Set.of("create", "import", "add").contains(verb);
        if (label.equals("NEW") || (creates && argument.isPositional() && !label.equals("VOLUME"))) {
            return null;
        } else if (type == VolumeReference.class && argument.paramLabel().contains("@")) {
            return NameLookup::references;
        } else if (type == BackupReference.class) {
            return client -> client.backups().list(null, null).stream().map(each -> each.volume() + "@" + each.name());
        } else if (type == BackupName.class) {
            return client -> client.backups().list(null, volume()).stream().map(BackupInfo::name);
        } else if (type == TargetName.class) {
            return client -> client.backups().targets().stream().map(TargetInfo::name);
        } else if (group.equals("backup") && verb.equals("list") && type == VolumeName.class) {
            return client -> client.backups().list(null, null).stream().map(BackupInfo::volume);
        } else if (type == SnapshotName.class) {
            return client -> client.snapshots().list(volume()).stream().map(SnapshotInfo::name);
        } else if (type == ScheduleName.class && group.equals("schedule")) {
            return client -> client.schedules().list(volumeOption()).stream().map(ScheduleInfo::name);
        } else if (type == ScheduleName.class) {
            return client -> client.volume(volume()).schedules().stream().map(Schedule::name);
        } else if (type == VolumeName.class
                || argument.paramLabel().matches("(VOLUME|SOURCE).*")
                || Set.of("--volume", "NAME|DIR").contains(label)) {
            return NameLookup::volumes;
        } else if (type == NodeName.class || label.equals("--node")) {
            return NameLookup::nodes;
        } else if (type == OperationId.class && group.equals("upgrade")) {
            return client -> client.cluster().upgrades().stream().map(UpgradeInfo::id);
        } else if (type == OperationId.class || label.equals("--operation")) {
            return client -> client.operations(null).stream()
                    .filter(each -> !verb.equals("cancel") || each.endedAt() == null)
                    .map(OperationInfo::id);
        } else if (group.equals("token") && verb.equals("revoke") && argument.isPositional()) {
            return client -> client.tokens().list().stream().map(TokenInfo::name);
        } else if (label.equals("REPLICA")) {
            return client -> client.volume(volume()).replicas().stream().map(VolumeInfo.ReplicaInfo::node);
        } else if (group.equals("why") && argument.isPositional()) {
            return client -> Stream.concat(volumes(client), nodes(client));
        }
        return null;
    }

    private @Nullable VolumeName volumeOption() {
        return options.entrySet().stream()
                .filter(option -> option.getKey().longestName().equals("--volume"))
                .map(option -> new VolumeName(option.getValue()))
                .findFirst()
                .orElse(null);
    }

    private VolumeName volume() {
        return new VolumeName(positionals.get(0));
    }

    private static Stream<?> volumes(HoldfastClient client) {
        return client.volumes().stream().map(VolumeInfo::name);
    }

    private static Stream<?> references(HoldfastClient client) {
        List<VolumeReference> all = new ArrayList<>();
        for (VolumeInfo volume : client.volumes()) {
            all.add(new VolumeReference(volume.name(), null));
            client.snapshots().of(volume).forEach(each -> all.add(new VolumeReference(volume.name(), each.name())));
        }
        return all.stream();
    }

    private static Stream<?> nodes(HoldfastClient client) {
        return client.nodes().stream().map(NodeInfo::name);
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
