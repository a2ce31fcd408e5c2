package dev.holdfast.backup;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.fasterxml.jackson.core.JacksonException;
import dev.holdfast.api.json.Json;
import dev.holdfast.backup.TargetException.Kind;
import dev.holdfast.commands.backup.TargetUrl;
import dev.holdfast.host.file.Sha256;
import java.io.CharConversionException;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.text.Normalizer;
import java.util.HexFormat;
import java.util.Optional;
import javax.crypto.Cipher;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * The one object that is not encrypted. Its binary fields are hexadecimal.
 *
 * @param keyCheck tells whether a key is this target's
 * @param checksum tells damage from a wrong passphrase
 */
record TargetDescriptor(
        int format, String id, int iterations, String salt, String wrappedKey, String keyCheck, String checksum) {
    static final String NAME = "holdfast-target.json";

    private static final int FORMAT = 1;
    private static final int ITERATIONS = 600_000;
    private static final int MAX_ITERATIONS = 20_000_000;
    private static final HexFormat HEX = HexFormat.of();

    static TargetDescriptor create(String passphrase, byte[] key) {
        String id = HEX.formatHex(Keys.random(16));
        String salt = HEX.formatHex(Keys.random(16));
        try {
            String wrapped = HEX.formatHex(
                    wrapper(Cipher.ENCRYPT_MODE, passphrase, salt, ITERATIONS).doFinal(key));
            String check = keyCheck(key, id);
            return new TargetDescriptor(
                    FORMAT, id, ITERATIONS, salt, wrapped, check, checksum(id, ITERATIONS, salt, wrapped, check));
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    static Optional<TargetDescriptor> read(Store store) throws IOException {
        Buffer bytes = new Buffer();
        if (!store.get(NAME, bytes)) {
            return Optional.empty();
        }
        TargetDescriptor found;
        try {
            int format = Json.MAPPER.readTree(bytes.copy()).path("format").asInt();
            if (format > FORMAT) {
                throw new TargetException(
                        Kind.REFUSED,
                        "The target " + store.url() + " has format " + format
                                + ", which only a later release of Holdfast reads.");
            }
            found = Json.MAPPER.readValue(bytes.copy(), TargetDescriptor.class);
        } catch (JacksonException | CharConversionException e) {
            found = null;
        }
        if (found == null || !found.isSound()) {
            throw TargetException.damaged(store.url(), NAME, "has been altered");
        }
        return Optional.of(found);
    }

    private boolean isSound() {
        return format == FORMAT
                && iterations > 0
                && iterations <= MAX_ITERATIONS
                && checksum(id, iterations, salt, wrappedKey, keyCheck).equals(checksum);
    }

    byte[] unwrap(TargetUrl url, String passphrase) throws TargetException {
        try {
            return wrapper(Cipher.DECRYPT_MODE, passphrase, salt, iterations).doFinal(HEX.parseHex(wrappedKey));
        } catch (GeneralSecurityException e) {
            throw new TargetException(Kind.WRONG_KEY, "The passphrase is not that of the target " + url + ".");
        }
    }

    boolean accepts(byte[] key) {
        return key.length == Keys.BYTES && keyCheck(key, id).equals(keyCheck);
    }

    private static String keyCheck(byte[] key, String id) {
        return HEX.formatHex(new Keys(key).derive("check", id.getBytes(US_ASCII)));
    }

    private static String checksum(String id, int iterations, String salt, String wrappedKey, String keyCheck) {
        String fields = String.join(" ", id, Integer.toString(iterations), salt, wrappedKey, keyCheck);
        return HEX.formatHex(Sha256.digest().digest(fields.getBytes(US_ASCII)));
    }

    /** The salt is new for each wrapping, so the nonce can be fixed. Keyboards differ in how they compose an accent, and editors in how they end a line. */
    private static Cipher wrapper(int mode, String passphrase, String salt, int iterations)
            throws GeneralSecurityException {
        char[] letters = Normalizer.normalize(passphrase.strip().replace("\r\n", "\n"), Normalizer.Form.NFC)
                .toCharArray();
        byte[] key = SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
                .generateSecret(new PBEKeySpec(letters, HEX.parseHex(salt), iterations, Keys.BYTES * Byte.SIZE))
                .getEncoded();
        Cipher cipher = Keys.cipher();
        cipher.init(mode, new SecretKeySpec(key, "AES"), new GCMParameterSpec(128, new byte[12]));
        return cipher;
    }
}
