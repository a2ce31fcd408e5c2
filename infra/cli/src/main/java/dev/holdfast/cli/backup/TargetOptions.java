package dev.holdfast.cli.backup;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.holdfast.api.http.TargetRequest;
import dev.holdfast.backup.Target;
import dev.holdfast.cli.client.ClientOptions;
import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.backup.TargetAddress;
import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.host.file.FileErrors;
import dev.holdfast.host.file.TextFiles;
import java.io.Console;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Where a backup target is, and its secrets. No secret is an argument, which every user of the machine could read. */
public final class TargetOptions {
    /** For a command's description, since {@code --url} is an option of {@link ClientOptions}. */
    public static final String HELP =
            "--url names the target, as s3://BUCKET/PREFIX or file:///DIRECTORY. S3's credentials are AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.";

    static final String PASSPHRASE = "HOLDFAST_BACKUP_PASSPHRASE";

    private static final int MAX_KIBIBYTES = 16;

    private static final Pattern SERVER = Pattern.compile("(?is)\\s*https?://.*");

    private @Nullable String url;

    @Option(names = "--endpoint", paramLabel = "URL", description = "The S3 server. Default: Amazon's.")
    @Nullable
    String endpoint;

    @Option(names = "--region", paramLabel = "REGION", description = "The bucket's region. Default: us-east-1.")
    @Nullable
    String region;

    @Option(
            names = "--passphrase-file",
            paramLabel = "FILE",
            description = "A file with the target's passphrase. Default: " + PASSPHRASE + ", or else a prompt.")
    @Nullable
    Path passphraseFile;

    /** Call this first. A command has one {@code --url} for servers and targets, which their schemes tell apart. True if a target was named. */
    public boolean takeUrl(ClientOptions client) {
        url = client.takeUrl(SERVER.asMatchPredicate().negate()).orElse(null);
        return url != null;
    }

    /** For a command that works through a cluster too, which knows targets by their names. */
    boolean replacesCluster(ClientOptions client, @Nullable TargetName named) {
        boolean direct = takeUrl(client) || endpoint != null || region != null || passphraseFile != null;
        if (direct && named != null) {
            throw Failure.badInput(
                    "--target names one of a cluster's targets. Give either that, or a target's --url and its options.");
        }
        return direct;
    }

    TargetOptions at(String given) {
        url = given;
        return this;
    }

    public TargetAddress address() {
        if (url == null) {
            throw Failure.badInput("Name the target with --url s3://BUCKET/PREFIX or --url file:///DIRECTORY.");
        }
        return addressOf(url);
    }

    TargetAddress addressOf(String place) {
        return new TargetAddress(new TargetUrl(place), endpoint, region);
    }

    boolean isGiven() {
        return endpoint != null || region != null || passphraseFile != null;
    }

    /** All that a server needs to add the target. A passphrase that is typed is asked for twice. */
    public TargetRequest request(Context context) {
        return request(context, address(), true);
    }

    /** Opens a target that exists, with no cluster. */
    public Target open(Context context) throws IOException {
        TargetAddress address = address();
        return open(address, request(context, address, false));
    }

    static Target open(TargetAddress address, TargetRequest given) throws IOException {
        return Target.open(
                address,
                Target.unlock(
                        address, requireNonNull(given.passphrase()), given.accessKey(), given.secretKey(), false));
    }

    TargetRequest request(Context context, TargetAddress address, boolean confirm) {
        boolean s3 = !address.url().isDirectory();
        return new TargetRequest(
                address.url(),
                passphrase(context, confirm),
                address.endpoint(),
                address.region(),
                s3 ? context.variable("AWS_ACCESS_KEY_ID").map(String::strip).orElse(null) : null,
                s3
                        ? context.variable("AWS_SECRET_ACCESS_KEY")
                                .map(String::strip)
                                .orElse(null)
                        : null);
    }

    private String passphrase(Context context, boolean confirm) {
        String passphrase = passphraseFile != null
                ? read(passphraseFile)
                : context.variable(PASSPHRASE).orElseGet(() -> ask(confirm));

        if (passphrase.isBlank()) {
            throw Failure.badInput("The passphrase is empty.");
        }
        return passphrase;
    }

    private static String read(Path file) {
        try {
            String text = TextFiles.read(file, MAX_KIBIBYTES);
            if (text.contains(TextFiles.UNDECODABLE)) {
                throw Failure.badInput(file + " is not text. A passphrase must be UTF-8.");
            }
            return text;
        } catch (IOException e) {
            throw Failure.badInput(file + " cannot be read: " + FileErrors.cause(e) + ".");
        }
    }

    @SuppressWarnings("SystemConsoleNull") // On Java 17 it is null without a terminal.
    private static String ask(boolean confirm) {
        Console console = System.console();
        if (console == null) {
            throw Failure.badInput("Give the target's passphrase with --passphrase-file or in " + PASSPHRASE + ".");
        }
        char[] typed = requireNonNullElse(console.readPassword("Passphrase: "), new char[0]);
        if (confirm && !Arrays.equals(typed, console.readPassword("The same again: "))) {
            throw Failure.badInput("The passphrases differ.");
        }
        return new String(typed);
    }
}
