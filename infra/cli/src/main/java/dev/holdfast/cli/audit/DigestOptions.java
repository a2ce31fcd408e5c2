package dev.holdfast.cli.audit;

import dev.holdfast.api.audit.Digest;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.host.file.FileErrors;
import dev.holdfast.host.file.TextFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The digests that a user has kept. */
public final class DigestOptions {
    /** They have to fit in one request. */
    private static final int MAX_COUNT = 700;

    private static final int MAX_FILE_KIBIBYTES = 1024;

    @Option(
            names = "--digest",
            paramLabel = "DIGEST",
            description = "One that 'holdfast audit digest' printed earlier. Can be repeated.")
    List<String> given = new ArrayList<>();

    @Option(names = "--digest-file", paramLabel = "FILE", description = "A file with a digest on each line.")
    @Nullable
    Path file;

    List<Digest> read() {
        Set<Digest> digests = new LinkedHashSet<>();
        given.forEach(text -> digests.add(Digest.parse(text)));
        if (file != null) {
            digests.addAll(read(file));
        }
        if (digests.size() > MAX_COUNT) {
            throw Failure.badInput("There are " + digests.size() + " digests. Give at most " + MAX_COUNT
                    + "; the latest covers all before it.");
        }
        return List.copyOf(digests);
    }

    private static List<Digest> read(Path file) {
        List<String> lines;
        try {
            lines = TextFiles.read(file, MAX_FILE_KIBIBYTES).lines().toList();
        } catch (IOException e) {
            throw Failure.badInput(file + ": " + FileErrors.cause(e) + ".");
        }
        List<Digest> digests = new ArrayList<>();
        for (int i = 0; i < lines.size(); i++) {
            String line = lines.get(i).replaceAll("#.*|[\\h\\p{Cf}]", "");
            try {
                if (!line.isEmpty()) {
                    digests.add(Digest.parse(line));
                }
            } catch (RefusedException e) {
                throw Failure.badInput(file + ": Line " + (i + 1) + ": " + e.getMessage());
            }
        }
        // An empty file is a job that failed to keep any, and must not pass for a check.
        if (digests.isEmpty()) {
            throw Failure.badInput(file + " holds no digest.");
        }
        return digests;
    }
}
