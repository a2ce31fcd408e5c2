package dev.holdfast.cli.local;

import dev.holdfast.api.client.TokenFile;
import dev.holdfast.cli.program.Failure;
import java.io.IOException;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Reads tokens, forgiving what editors add around them. No message shows a token. */
public final class Tokens {
    private static final Pattern TOKEN = Pattern.compile("[!-~]+");

    private Tokens() {}

    public static String read(Path file) {
        try {
            return clean(TokenFile.read(file), file.toString());
        } catch (IOException e) {
            throw Failure.badInput("Cannot read the token file " + file + ": " + Failure.cause(e) + ".");
        }
    }

    public static String clean(String text, String source) {
        String token = text.replaceFirst("^\\x{FEFF}", "").strip();
        if (!TOKEN.matcher(token).matches()) {
            throw Failure.badInput(
                    source + " does not hold a token. It should be one word, as in a cluster's admin.token.");
        }
        return token;
    }
}
