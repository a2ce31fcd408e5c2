package dev.holdfast.agent.link;

import dev.holdfast.agent.support.Log;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.host.file.TokenFile;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** The join token as given, or the file that holds it. The file may be written after the agent has started. */
public record JoinTokenSource(
        @Nullable String token, @Nullable Path file) {

    String read() {
        return TokenFile.parse(token != null ? token : readFile())
                .orElseThrow(() -> new UnusableException(
                        "The join token is empty, or has characters that no token has. Copy it again."));
    }

    private String readFile() {
        if (file == null) {
            throw new UnusableException("This node has not joined a cluster yet. Give --join or --join-file.");
        }
        try {
            String text = TokenFile.read(file);
            if (text.isBlank()) {
                throw new NoSuchFileException(file.toString());
            }
            return text;
        } catch (NoSuchFileException e) {
            throw new UncheckedIOException(new IOException("There is no join token in " + file + " yet", e));
        } catch (IOException e) {
            throw new UnusableException("Cannot read the join token in " + file + ": " + Log.describe(e), e);
        }
    }
}
