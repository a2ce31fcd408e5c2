package dev.holdfast.server.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.host.file.Sha256;
import java.security.SecureRandom;
import java.util.HexFormat;

/** Tokens and passwords. They are random and long, so a plain hash is enough to keep them by. */
public final class Secrets {
    private static final SecureRandom RANDOM = new SecureRandom();

    private Secrets() {}

    public static String create() {
        return create(24);
    }

    public static String create(int byteCount) {
        byte[] bytes = new byte[byteCount];
        RANDOM.nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    public static String hash(String text) {
        return Sha256.hex(text.getBytes(UTF_8));
    }
}
