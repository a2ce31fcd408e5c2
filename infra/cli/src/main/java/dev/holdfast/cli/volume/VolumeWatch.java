package dev.holdfast.cli.volume;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.api.json.Json;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.ExitCode;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.program.Terminal;
import dev.holdfast.cli.text.Output;
import dev.holdfast.cli.text.ProgressText;
import dev.holdfast.commands.id.VolumeId;
import dev.holdfast.commands.summary.VolumeInfo;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.commands.value.VolumeName;
import dev.holdfast.host.process.Deadline;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Follows one volume by its identity: a later volume of the same name means that this one is gone. */
final class VolumeWatch {
    private static final Duration INTERVAL = Duration.ofMillis(250);

    private final Context context;
    private final Connection connection;
    private final Output output;
    private final VolumeName name;
    private @Nullable VolumeId id;
    private String shown = "";

    VolumeWatch(Context context, ClientOptions options, VolumeName name) {
        this.context = context;
        this.connection = options.connect(context);
        this.output = options.output();
        this.name = name;
    }

    /** Runs until the volume is deleted. */
    void printChanges() {
        Terminal terminal = context.terminal();
        VolumeInfo volume = current();
        if (output.isTable()) {
            VolumeText.describe(volume).forEach(terminal::print);
            terminal.print("");
        }
        for (; volume != null; volume = next(INTERVAL)) {
            String line = output.isTable() ? VolumeText.status(volume) : Json.text(volume.withoutMeasurements());
            if (isNews(line)) {
                output.stream(terminal, volume, () -> List.of(stamped(line)));
            }
        }
        terminal.note("Volume " + name + " has been deleted.");
    }

    void await(WaitCondition condition, Duration limit) {
        Deadline deadline = Deadline.in(limit);
        VolumeInfo volume = condition == WaitCondition.DELETED ? look() : current();
        while (!condition.holds(volume)) {
            if (volume == null) {
                throw new Failure(
                        ExitCode.NOT_FOUND,
                        "Volume " + name + " was deleted before it was " + TypeNames.spell(condition) + ".");
            }
            String status = VolumeText.status(volume);
            if (deadline.passed()) {
                throw new Failure(
                        ExitCode.TIMED_OUT,
                        "Timed out before volume " + name + " was " + TypeNames.spell(condition) + ". It is " + status
                                + (status.endsWith(".") ? "" : "."));
            } else if (isNews(status)) {
                context.terminal()
                        .progress(
                                stamped(status),
                                ProgressText.fraction(volume.replicas().stream()
                                        .map(VolumeInfo.ReplicaInfo::progress)
                                        .filter(Objects::nonNull)
                                        .findFirst()
                                        .orElse(null)));
            }
            volume = next(deadline.leftUpTo(INTERVAL));
        }
        output.show(
                context.terminal(),
                volume == null ? Map.of() : volume,
                () -> List.of("Volume " + name + " is " + TypeNames.spell(condition) + "."));
    }

    private VolumeInfo current() {
        VolumeInfo volume = connection.call(client -> client.volume(name));
        id = requireNonNullElse(id, volume.id());
        return volume;
    }

    private @Nullable VolumeInfo next(Duration pause) {
        context.stop().pause(pause);
        return look();
    }

    private @Nullable VolumeInfo look() {
        Optional<VolumeInfo> found = connection.call(client -> client.findVolume(name));
        found.ifPresent(volume -> id = requireNonNullElse(id, volume.id()));
        return found.filter(volume -> volume.id().equals(id)).orElse(null);
    }

    private boolean isNews(String line) {
        boolean news = !line.equals(shown);
        shown = line;
        return news;
    }

    private static String stamped(String line) {
        return Instant.now().truncatedTo(ChronoUnit.SECONDS) + "  " + line;
    }
}
