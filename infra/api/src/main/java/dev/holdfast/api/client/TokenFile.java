package dev.holdfast.api.client;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file that holds a token, as shells and editors save it. */
public final class TokenFile {
    private static final int MAX_BYTES = 16 * 1024;

    private TokenFile() {}

    /** Its first 16 KiB, without a byte order mark and the white space around. */
    public static String read(Path file) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes(MAX_BYTES);
            // Windows PowerShell redirects output as UTF-16, whose byte order marks are FE FF and FF FE.
            boolean wide = bytes.length > 0 && Byte.toUnsignedInt(bytes[0]) >= 0xFE;
            return new String(bytes, wide ? StandardCharsets.UTF_16 : StandardCharsets.UTF_8)
                    .replaceFirst("^\\x{FEFF}", "")
                    .strip();
        }
    }
}
