package dev.holdfast.server.runtime.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.host.file.Sha256;
import java.security.GeneralSecurityException;
import java.util.Base64;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Encrypts a token under a random secret. Each secret encrypts one token, once, so the nonce can be fixed. */
final class TokenCipher {
    private static final int TAG_BITS = 128;
    private static final int NONCE_BYTES = 12;

    private TokenCipher() {}

    static String close(String token, String secret) {
        return Base64.getEncoder().encodeToString(apply(Cipher.ENCRYPT_MODE, token.getBytes(UTF_8), secret));
    }

    static String open(String sealed, String secret) {
        return new String(apply(Cipher.DECRYPT_MODE, Base64.getDecoder().decode(sealed), secret), UTF_8);
    }

    private static byte[] apply(int mode, byte[] input, String secret) {
        // The prefix keeps the key apart from the secret's plain hash, which is stored beside what it encrypts.
        byte[] key = Sha256.digest().digest(("seal:" + secret).getBytes(UTF_8));
        try {
            Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
            cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(TAG_BITS, new byte[NONCE_BYTES]));
            return cipher.doFinal(input);
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }
}
