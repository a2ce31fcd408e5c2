package dev.holdfast.cli.recover;

import dev.holdfast.api.client.ChangeOptions;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.api.http.TargetInfo;
import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.cli.client.Connection;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.text.ShellWords;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** After a lost database, the log knows the backup targets but not their secrets. */
record TargetRenewal(Context context, Connection connection) {
    private static final ChangeOptions OPTIONS =
            new ChangeOptions(Duration.ofMinutes(1), null, null, "The control plane was recovered from it.");

    /** Gives the server the secrets of the target that was read, and names each target that still lacks its own. */
    void run(@Nullable TargetRequest given) {
        for (TargetInfo target : connection.call(client -> client.backups().targets())) {
            String why = "";
            // Credentials go only to the address that they were given for.
            if (given != null
                    && target.url().equals(given.url())
                    && Objects.equals(target.endpoint(), given.endpoint())) {
                try {
                    renew(target, given);
                    continue;
                } catch (ProblemException e) {
                    why = " " + e.problem().detail();
                }
            }
            context.terminal()
                    .tell("The backup target " + target.name()
                            + " needs its secrets again." + why + " Run: holdfast backup-target add "
                            + target.name() + flag("url", target.url()) + flag("endpoint", target.endpoint())
                            + flag("region", target.region()));
        }
    }

    private void renew(TargetInfo target, TargetRequest given) {
        TargetRequest request = new TargetRequest(
                target.url(),
                given.passphrase(),
                target.endpoint(),
                target.region(),
                given.accessKey(),
                given.secretKey());
        connection.call(client -> client.backups().setTarget(target.name(), request, OPTIONS));
    }

    private static String flag(String name, @Nullable Object value) {
        return value == null ? "" : " --" + name + " " + ShellWords.quote(value);
    }
}
