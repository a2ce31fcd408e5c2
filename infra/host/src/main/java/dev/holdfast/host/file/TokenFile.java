package dev.holdfast.host.file;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;

/** A token, as a file or a variable holds it. */
public final class TokenFile {
    private static final int MAX_KIBIBYTES = 16;

    private TokenFile() {}

    public static String read(Path file) throws IOException {
        return TextFiles.read(file, MAX_KIBIBYTES);
    }

    /** Empty unless the text is one word that can go in a header. */
    public static Optional<String> parse(String text) {
        return Optional.of(TextFiles.withoutMark(text).strip()).filter(token -> token.matches("[!-~]+"));
    }
}
