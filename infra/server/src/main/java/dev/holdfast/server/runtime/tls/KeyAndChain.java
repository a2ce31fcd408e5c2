package dev.holdfast.server.runtime.tls;

import dev.holdfast.host.tls.Certificates;
import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;

/** A private key and its certificate, followed by those that lead to an authority. */
public record KeyAndChain(PrivateKey key, List<X509Certificate> chain) {
    private static final Pattern KEY =
            Pattern.compile("-----BEGIN ((?:RSA |EC )?PRIVATE KEY)-----([A-Za-z0-9+/=\\s]*)-----END");

    /** The exception's message is a sentence that never quotes the key. */
    static KeyAndChain parse(String certificates, String key) throws IOException {
        KeyAndChain pair = new KeyAndChain(privateKey(key), Certificates.parse(certificates));
        if (!pair.matches()) {
            throw new IOException("The key is not that of the first certificate.");
        }
        return pair;
    }

    X509Certificate certificate() {
        return chain.get(0);
    }

    String keyPem() {
        return pem("PRIVATE KEY", key.getEncoded());
    }

    String certificatePem() {
        try {
            return pem("CERTIFICATE", certificate().getEncoded());
        } catch (GeneralSecurityException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public String toString() {
        return certificate().getSubjectX500Principal().toString();
    }

    private boolean matches() {
        try {
            String algorithm = key.getAlgorithm();
            Signature signature = Signature.getInstance(
                    algorithm.equals("RSA") ? "SHA256withRSA" : algorithm.equals("EC") ? "SHA256withECDSA" : algorithm);
            signature.initSign(key);
            signature.update((byte) 1);
            byte[] signed = signature.sign();
            signature.initVerify(certificate().getPublicKey());
            signature.update((byte) 1);
            return signature.verify(signed);
        } catch (GeneralSecurityException e) {
            return false;
        }
    }

    private static PrivateKey privateKey(String text) throws IOException {
        Matcher block = KEY.matcher(text);
        if (!block.find()) {
            throw new IOException("There is no private key in PEM, or it has a passphrase.");
        }
        try (PEMParser parser = new PEMParser(
                new StringReader(pem(block.group(1), Base64.getMimeDecoder().decode(block.group(2)))))) {
            Object read = parser.readObject();
            return new JcaPEMKeyConverter()
                    .setAlgorithmMapping(org.bouncycastle.asn1.x9.X9ObjectIdentifiers.id_ecPublicKey, "EC")
                    .getPrivateKey(read instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : (PrivateKeyInfo) read);
        } catch (IOException | RuntimeException e) {
            throw new IOException("The private key is damaged.", e);
        }
    }

    private static String pem(String label, byte[] der) {
        return "-----BEGIN %1$s-----\n%2$s\n-----END %1$s-----\n"
                .formatted(label, Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der));
    }
}
