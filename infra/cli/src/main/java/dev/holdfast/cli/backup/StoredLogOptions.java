package dev.holdfast.cli.backup;

import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.backup.Target;
import dev.holdfast.backup.TargetException;
import dev.holdfast.backup.controlplane.StoredLog;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.backup.TargetAddress;
import dev.holdfast.commands.id.ClusterId;
import java.io.Closeable;
import java.io.IOException;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Names a backup of the control plane. */
public final class StoredLogOptions {
    @Option(
            names = "--from-target",
            paramLabel = "URL",
            description =
                    "Take the history from this backup target: s3://BUCKET/PREFIX or file:///DIRECTORY. S3's credentials are AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
    @Nullable
    String url;

    @Option(names = "--cluster", paramLabel = "ID", description = "Whose history, if the target holds several.")
    @Nullable
    String cluster;

    @Mixin
    TargetOptions target = new TargetOptions();

    /** {@code given} is what the target was opened with. */
    public record Opened(StoredLog log, TargetRequest given, Target target) implements Closeable {
        @Override
        public void close() {
            target.close();
        }
    }

    public boolean isGiven() {
        if (url == null && (cluster != null || target.isGiven())) {
            throw Failure.badInput("--cluster, --endpoint, --region and --passphrase-file go with --from-target.");
        }
        return url != null;
    }

    public Opened open(Context context) throws IOException {
        ClusterId wanted = cluster == null ? null : new ClusterId(cluster);
        TargetAddress address = target.addressOf(Objects.requireNonNull(url));
        TargetRequest given = target.request(context, address, false);
        Target open = TargetOptions.open(address, given);
        try {
            StoredLog log = StoredLog.newest(open, choose(open, wanted));
            context.terminal().tell("Reading the history of " + describe(log) + ".");
            return new Opened(log, given, open);
        } catch (IOException | RuntimeException e) {
            open.close();
            throw e;
        }
    }

    private static ClusterId choose(Target open, @Nullable ClusterId wanted) throws IOException {
        List<ClusterId> all = StoredLog.clusters(open);
        if (all.isEmpty()) {
            throw Failure.failed("The target holds no backup of a control plane.");
        } else if (wanted == null ? all.size() == 1 : all.contains(wanted)) {
            return wanted == null ? all.get(0) : wanted;
        }
        List<String> held = new ArrayList<>();
        for (ClusterId each : all) {
            try {
                held.add(describe(StoredLog.newest(open, each)));
            } catch (TargetException e) {
                held.add(each + " (" + e.getMessage() + ")");
            }
        }
        throw Failure.badInput("Choose one of the target's clusters with --cluster: " + String.join(", ", held) + ".");
    }

    private static String describe(StoredLog log) {
        return log.cluster() + " (" + log.end().position() + " events, stored "
                + log.storedAt().truncatedTo(ChronoUnit.SECONDS) + ")";
    }
}
