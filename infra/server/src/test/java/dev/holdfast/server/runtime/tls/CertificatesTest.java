package dev.holdfast.server.runtime.tls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.host.tls.TlsFailure;
import dev.holdfast.host.tls.TrustedServers;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicReference;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.SSLParameters;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class CertificatesTest {
    private final Instant now = Instant.now();
    private final Authority ours = Authority.create(now);
    private final String pinned = ours.pin().onto("secret");

    @TempDir
    Path directory;

    @AfterEach
    void forgetCaFile() {
        TrustedServers.useCaFile(null, null);
    }

    @Test
    void aPinVouchesOnlyForWhatItsAuthorityHasSigned() throws Exception {
        KeyAndChain other = Authority.create(now).issue(List.of("localhost"), now);
        KeyAndChain borrowing = new KeyAndChain(
                other.key(), List.of(other.certificate(), ours.own().certificate()));

        assertThat(accepts(pinned, ours.issue(List.of("elsewhere"), now))).isTrue();
        assertThat(accepts(pinned, other)).isFalse();
        assertThat(accepts(pinned, borrowing)).isFalse();
        assertThat(accepts(pinned, ours.issue(List.of("localhost"), now.minus(Duration.ofDays(400)))))
                .isFalse();
    }

    @Test
    void aCaFileVouchesOnlyForTheNamesInTheCertificate() throws Exception {
        TrustedServers.useCaFile(
                Files.writeString(directory.resolve("ca.pem"), ours.own().certificatePem()), null);

        assertThat(accepts("secret", ours.issue(List.of("localhost"), now))).isTrue();
        assertThat(accepts("secret", ours.issue(List.of("elsewhere"), now))).isFalse();
    }

    @Test
    void anIssuedCertificateIsRenewedHalfWay() {
        AtomicReference<Instant> clock = new AtomicReference<>(now);
        IssuedCertificate issued = new IssuedCertificate(ours, List.of("localhost"), clock::get);
        KeyAndChain first = issued.get();

        clock.set(now.plus(Duration.ofDays(180)));
        assertThat(issued.get()).isSameAs(first);
        clock.set(now.plus(Duration.ofDays(185)));
        assertThat(issued.get().certificate().getNotAfter().toInstant()).isAfter(now.plus(Duration.ofDays(549)));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"genrsa -traditional", "genrsa", "ecparam -name prime256v1 -genkey", "genpkey -algorithm ed25519"
            })
    void anOwnCertificateIsServedWithAnyKeyThatOpensslMakesAndWindowsSaves(String make) throws Exception {
        openssl(make + " -out key.pem");
        openssl("req -x509 -key key.pem -subj /CN=localhost -addext subjectAltName=DNS:localhost -out cert.pem");
        for (Path file : List.of(directory.resolve("key.pem"), directory.resolve("cert.pem"))) {
            Files.writeString(file, "\uFEFF" + Files.readString(file).replace("\n", "\r\n"));
        }
        TrustedServers.useCaFile(directory.resolve("cert.pem"), null);

        assertThat(accepts(
                        "secret",
                        new OwnCertificate(directory.resolve("cert.pem"), directory.resolve("key.pem")).get()))
                .isTrue();
    }

    @Test
    void anOwnCertificateIsReplacedOnceBothItsFilesAre() throws IOException {
        KeyAndChain first = ours.issue(List.of("first"), now);
        KeyAndChain second = ours.issue(List.of("second"), now);
        Path certificate = Files.writeString(directory.resolve("cert.pem"), first.certificatePem());
        Path key = Files.writeString(directory.resolve("key.pem"), first.keyPem());
        OwnCertificate own = new OwnCertificate(certificate, key);

        Files.writeString(certificate, "# renewed\n" + second.certificatePem());
        assertThat(own.get().certificate()).isEqualTo(first.certificate());
        assertThatThrownBy(() -> new OwnCertificate(certificate, key))
                .hasMessageContainingAll("--tls-key", "not that of the first certificate");
        Files.writeString(key, "# renewed\n" + second.keyPem());
        assertThat(own.get().certificate()).isEqualTo(second.certificate());
    }

    @Test
    void damagedPemIsRefusedInASentenceThatQuotesNoneOfIt() {
        String key = ours.own().keyPem();
        Random random = new Random(1);
        int refused = 0;
        for (int round = 0; round < 300; round++) {
            int at = random.nextInt(key.length());
            String damaged = key.substring(0, at)
                    + (char) random.nextInt(128)
                    + key.substring(Math.min(key.length(), at + random.nextInt(9)));
            try {
                KeyAndChain.parse(ours.own().certificatePem(), damaged);
            } catch (IOException e) {
                refused++;
                assertThat(e.getMessage()).matches("[A-Z][A-Za-z ,]{10,70}\\.");
            }
        }
        assertThat(refused).isGreaterThan(200);
    }

    private void openssl(String arguments) throws Exception {
        List<String> words = new ArrayList<>(List.of("openssl"));
        words.addAll(List.of(arguments.split(" ", -1)));
        Process process = new ProcessBuilder(words)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    /** A real handshake, with the name checked as an HTTP client has it checked. */
    private static boolean accepts(String token, KeyAndChain served) throws Exception {
        SSLContext server = SSLContext.getInstance("TLS");
        server.init(new KeyManager[] {new ServerKeys(() -> served)}, null, null);
        InetAddress loopback = InetAddress.getLoopbackAddress();
        try (ServerSocket listener = new ServerSocket(0, 1, loopback);
                Socket calling = new Socket(loopback, listener.getLocalPort());
                Socket called = listener.accept()) {
            // Only the plain sockets are closed: closing TLS would wait for a peer that reads nothing.
            SSLSocket client = (SSLSocket) TrustedServers.contextFor(token)
                    .getSocketFactory()
                    .createSocket(calling, "localhost", listener.getLocalPort(), true);
            SSLSocket accepted = (SSLSocket) server.getSocketFactory().createSocket(called, null, true);
            SSLParameters parameters = client.getSSLParameters();
            parameters.setEndpointIdentificationAlgorithm("HTTPS");
            client.setSSLParameters(parameters);
            new Thread(new FutureTask<>(accepted::getSession)).start();
            client.startHandshake();
            return true;
        } catch (SSLHandshakeException e) {
            assertThat(TlsFailure.in(e, "https://localhost")).as("%s", e).isPresent();
            return false;
        }
    }
}
