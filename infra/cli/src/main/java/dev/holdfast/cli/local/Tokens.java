package dev.holdfast.cli.local;

import dev.holdfast.cli.program.Failure;
import dev.holdfast.host.file.FileErrors;
import dev.holdfast.host.file.TokenFile;
import java.io.IOException;
import java.nio.file.Path;

/** Reads tokens, forgiving what editors add around them. No message shows a token. */
public final class Tokens {

    private Tokens() {}

    public static String read(Path file) {
        try {
            return clean(TokenFile.read(file), file.toString());
        } catch (IOException e) {
            throw Failure.badInput("Cannot read the token file " + file + ": " + FileErrors.cause(e) + ".");
        }
    }

    public static String clean(String text, String source) {
        return TokenFile.parse(text)
                .orElseThrow(() -> Failure.badInput(
                        source + " does not hold a token. It should be one word, as in a cluster's admin.token."));
    }
}
