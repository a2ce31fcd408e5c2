package dev.holdfast.cli.audit;

import dev.holdfast.api.client.AuditClient;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.Problem;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.program.Context;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.projections.audit.AsOf;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Where the history comes from: a server, or an export. */
public final class HistoryOptions {
    @Option(
            names = {"--file", "--from"},
            paramLabel = "EXPORT",
            description = "Read this export, and no server.")
    @Nullable
    Path file;

    @Mixin
    ClientOptions client = new ClientOptions();

    public Optional<Path> file() {
        return Optional.ofNullable(file);
    }

    public ClientOptions client() {
        return client;
    }

    <T> T ask(Context context, Function<ExportTrail, T> offline, Function<AuditClient, T> online) {
        try {
            return file != null
                    ? offline.apply(new ExportTrail(file))
                    : client.connect(context).call(server -> online.apply(server.audit()));
        } catch (RefusedException e) {
            // The same words and exit code as from a server.
            throw new ProblemException(Problem.of(e.refusal()));
        }
    }

    /** A time without a zone is the user's own. */
    static AsOf asOf(@Nullable String text) {
        return AsOf.parse(text, Instant.now(), ZoneId.systemDefault());
    }
}
