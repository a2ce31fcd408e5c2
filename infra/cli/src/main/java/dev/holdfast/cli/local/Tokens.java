package dev.holdfast.cli.local;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.cli.program.Failure;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** Reads tokens, forgiving what editors add around them. No message shows a token. */
public final class Tokens {
    private static final int MAX_BYTES = 16 * 1024;
    private static final Pattern TOKEN = Pattern.compile("[!-~]+");

    private Tokens() {}

    public static String read(Path file) {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES);
            // Windows PowerShell redirects output as UTF-16, whose byte order marks are FE FF and FF FE.
            boolean wide = bytes.length > 0 && Byte.toUnsignedInt(bytes[0]) >= 0xFE;
            return clean(new String(bytes, wide ? UTF_16 : UTF_8), file.toString());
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
