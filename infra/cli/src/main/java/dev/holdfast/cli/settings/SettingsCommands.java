package dev.holdfast.cli.settings;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import dev.holdfast.api.json.Json;
import dev.holdfast.cli.client.ReadOptions;
import dev.holdfast.cli.operation.ChangeFlags;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.text.Assignment;
import dev.holdfast.cli.text.Table;
import dev.holdfast.commands.cluster.Settings;
import dev.holdfast.commands.cluster.SettingsPatch;
import dev.holdfast.commands.refusal.Refusal;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code holdfast settings}. The names come from the {@link Settings} record, so a new setting needs nothing here. */
@Command(
        name = "settings",
        aliases = "setting",
        synopsisSubcommandLabel = "COMMAND",
        description = "Show and change the cluster's settings.",
        footer = {"%nExamples:", "  holdfast settings get", "  holdfast settings set rebuildMiBPerSecond=50"})
public record SettingsCommands(Context context) {

    @Command(
            name = "get",
            aliases = {"list", "ls", "show"},
            description = "Show all settings, or the value of one.",
            footer = {"%nExample:", "  holdfast settings get rebuildsPerNode"})
    void get(
            @Parameters(paramLabel = "NAME", arity = "0..1", description = "The setting.") @Nullable String name,
            @Mixin ReadOptions options) {
        String wanted = name == null ? null : known(name);
        options.get(
                context,
                client -> {
                    JsonNode settings = Json.MAPPER.valueToTree(client.settings());
                    return wanted == null ? settings : settings.path(wanted);
                },
                SettingsCommands::describe);
    }

    private static List<String> describe(JsonNode settings) {
        if (!settings.isObject()) {
            return List.of(settings.asText());
        }
        Table table = new Table().row("SETTING", "VALUE");
        settings.properties()
                .forEach(setting ->
                        table.row(setting.getKey(), setting.getValue().asText()));
        return table.lines();
    }

    @Command(
            name = "set",
            description = "Change settings. Those left out stay as they are.",
            footer = {
                "%nSettings:",
                "  rebuildsPerNode        Rebuilds that may write to one node at a time; 0 starts none.",
                "  rebuildMiBPerSecond    The limit on each copy, applied at once; 0 is no limit.",
                "  replenishAfterSeconds  How long a failed or absent replica is left before it is replaced.",
                "  overProvisionPercent   How much of a disk's capacity may be promised to replicas.",
                "  minFreePercent         A disk with less of its capacity really free takes no new replica.",
                "  holdIoSeconds          How long I/O waits while no replica answers, before the attachment ends.",
                "  scrubEveryDays         How often each volume is scrubbed; 0 is never.",
                "  scrubMiBPerSecond      How fast such a scrub reads each replica; 0 is no limit.",
                "  controlPlaneBackupSeconds",
                "                         How often the log is copied to each backup target; 0 is never.",
                "%nExample:",
                "  holdfast settings set rebuildsPerNode=2 rebuildMiBPerSecond=50 --reason 'office hours'"
            })
    void set(
            @Parameters(paramLabel = "NAME=VALUE", arity = "1..*", description = "A setting and its new value.")
                    List<Assignment> assignments,
            @Mixin ChangeFlags flags) {
        Map<String, Integer> values = new LinkedHashMap<>();
        assignments.forEach(assignment -> values.put(known(assignment.key()), number(assignment)));
        SettingsPatch patch = Json.MAPPER.convertValue(values, SettingsPatch.class);
        String changed = values.entrySet().stream()
                .map(each -> each.getKey() + " to " + each.getValue())
                .collect(joining(", "));
        flags.begin(context)
                .make((client, options) -> client.changeSettings(patch, options), () -> "Set " + changed + ".");
    }

    /** Also takes {@code rebuilds-per-node}, as flags are spelled. */
    private static String known(String given) {
        List<String> names = Arrays.stream(Settings.class.getRecordComponents())
                .map(component -> component.getName())
                .toList();
        return names.stream()
                .filter(given.strip().replaceAll("[-_]", "")::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(() -> Failure.badInput(Refusal.quote(given) + " is not a setting. The settings are "
                        + String.join(", ", names) + "."));
    }

    private static int number(Assignment assignment) {
        try {
            return Integer.parseInt(assignment.value().strip());
        } catch (NumberFormatException e) {
            throw Failure.badInput(assignment.key() + " cannot be " + Refusal.quote(assignment.value())
                    + ". Give a whole number, without a unit.");
        }
    }
}
