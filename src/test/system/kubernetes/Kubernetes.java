package system.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.InputStream;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import system.harness.Await;
import system.harness.FileTree;
import system.harness.PlainHttp;
import system.harness.Ports;
import system.harness.Program;
import system.harness.Sandbox;
import system.harness.Unchecked;

/** A real etcd, kube-apiserver and kube-controller-manager on loopback. There is no kubelet, so tests do what one would. */
public final class Kubernetes {
    private static final String CONTROLLERS =
            "disruption,garbagecollector,serviceaccount,persistentvolume-binder,attachdetach,pvc-protection,pv-protection";

    private final Sandbox sandbox;
    private final Path directory;
    private final int port = Ports.free();
    private final String etcd = "http://" + Ports.LOOPBACK + ":" + Ports.free();
    private final String token = UUID.randomUUID().toString();
    private Program apiServer;
    private HttpClient http;

    Kubernetes(Sandbox sandbox) {
        this(sandbox, true);
    }

    /** Only etcd and the API server. */
    public static Kubernetes withoutControllers(Sandbox sandbox) {
        return new Kubernetes(sandbox, false);
    }

    private Kubernetes(Sandbox sandbox, boolean controllers) {
        this.sandbox = sandbox;
        this.directory = sandbox.root().resolve("kubernetes");
        String peers = "http://" + Ports.LOOPBACK + ":" + Ports.free();
        String manager = Tools.find("kube-controller-manager");
        Unchecked.run(() -> {
            Files.createDirectories(directory);
            Files.writeString(directory.resolve("tokens.csv"), token + ",admin,admin,system:masters\n");
            byte[] key = KeyPairGenerator.getInstance("RSA")
                    .generateKeyPair()
                    .getPrivate()
                    .getEncoded();
            Files.writeString(
                    directory.resolve("accounts.key"),
                    "-----BEGIN PRIVATE KEY-----\n" + Base64.getMimeEncoder().encodeToString(key)
                            + "\n-----END PRIVATE KEY-----\n");
        });
        sandbox.start(
                "etcd",
                Tools.words(
                        Tools.find("etcd"),
                        "--data-dir",
                        directory.resolve("etcd"),
                        "--listen-client-urls",
                        etcd,
                        "--advertise-client-urls",
                        etcd,
                        "--listen-peer-urls",
                        peers,
                        "--initial-advertise-peer-urls",
                        peers,
                        "--initial-cluster",
                        "default=" + peers),
                Map.of());
        startApiServer();
        if (controllers) {
            sandbox.start(
                    "kube-controller-manager",
                    Tools.words(
                            manager,
                            "--kubeconfig",
                            adminConfig(),
                            "--authentication-skip-lookup",
                            "--secure-port=0",
                            "--leader-elect=false",
                            "--controllers=" + CONTROLLERS),
                    Map.of());
        }
    }

    /** Ends every watch. */
    void restartApiServer() {
        apiServer.kill();
        startApiServer();
    }

    public String adminToken() {
        return token;
    }

    public SSLContext trust() {
        return Unchecked.get(this::trustingIt);
    }

    Path adminConfig() {
        return config("admin", token);
    }

    /** With no rights but those that RBAC gives the account. */
    Path configOf(String namespace, String account) {
        return config(account, tokenOf(namespace, account));
    }

    String tokenOf(String namespace, String account) {
        return create("/api/v1/namespaces/" + namespace + "/serviceaccounts/" + account + "/token", "{'spec': {}}")
                .at("/status/token")
                .asText();
    }

    Program kubectl(Object... arguments) {
        return sandbox.start(Tools.words(Tools.find("kubectl"), "--kubeconfig", adminConfig(), List.of(arguments)));
    }

    Optional<JsonNode> find(String path) {
        PlainHttp.Answer answer = send("GET", path, "");
        return answer.status() == 404 ? Optional.empty() : Optional.of(succeeded(answer));
    }

    JsonNode await(String path) {
        return Await.present(path, () -> find(path));
    }

    List<JsonNode> list(String path) {
        return find(path).orElseThrow().path("items").valueStream().toList();
    }

    JsonNode create(String path, String template, Object... values) {
        return succeeded(send("POST", path, Tools.json(template, values)));
    }

    void patch(String path, String template, Object... values) {
        succeeded(send("PATCH", path, Tools.json(template, values)));
    }

    void delete(String path) {
        succeeded(send("DELETE", path, ""));
    }

    PlainHttp.Answer send(String method, String path, String body) {
        return sendWith(token, method, path, body);
    }

    PlainHttp.Answer sendWith(String bearer, String method, String path, String body) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url() + path))
                .timeout(Await.PATIENCE)
                .header("Authorization", "Bearer " + bearer)
                .header("Content-Type", method.equals("PATCH") ? "application/merge-patch+json" : "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(body))
                .build();
        HttpResponse<String> response =
                Unchecked.get(() -> http.send(request, HttpResponse.BodyHandlers.ofString(UTF_8)));
        return new PlainHttp.Answer(response.statusCode(), response.headers(), response.body());
    }

    private static JsonNode succeeded(PlainHttp.Answer answer) {
        assertThat(answer.status()).as(answer.body()).isBetween(200, 299);
        return answer.json();
    }

    private void startApiServer() {
        Path key = directory.resolve("accounts.key");
        apiServer = sandbox.start(
                "kube-apiserver",
                Tools.words(
                        Tools.find("kube-apiserver"),
                        "--etcd-servers",
                        etcd,
                        "--bind-address",
                        Ports.LOOPBACK,
                        "--advertise-address",
                        Ports.LOOPBACK,
                        "--secure-port",
                        port,
                        "--endpoint-reconciler-type=none",
                        "--cert-dir",
                        directory,
                        "--token-auth-file",
                        directory.resolve("tokens.csv"),
                        "--authorization-mode=RBAC",
                        "--allow-privileged",
                        "--service-cluster-ip-range=192.0.2.0/24",
                        "--service-account-issuer",
                        url(),
                        "--service-account-key-file",
                        key,
                        "--service-account-signing-key-file",
                        key),
                Map.of());
        Await.until("the API server's certificate", () -> {
            apiServer.requireAlive();
            return Files.exists(directory.resolve("apiserver.key"));
        });
        http = HttpClient.newBuilder()
                .version(HttpClient.Version.HTTP_1_1)
                .sslContext(trust())
                .build();
        Await.until("the API server to be ready", () -> {
            apiServer.requireAlive();
            return send("GET", "/readyz", "").status() == 200;
        });
    }

    private SSLContext trustingIt() throws Exception {
        KeyStore store = KeyStore.getInstance(KeyStore.getDefaultType());
        store.load(null, null);
        try (InputStream in = Files.newInputStream(certificate())) {
            store.setCertificateEntry(
                    "apiserver", CertificateFactory.getInstance("X.509").generateCertificate(in));
        }
        TrustManagerFactory trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(store);
        SSLContext context = SSLContext.getInstance("TLS");
        context.init(null, trust.getTrustManagers(), null);
        return context;
    }

    private Path config(String user, String secret) {
        Path file = directory.resolve(user + ".kubeconfig");
        String text = Tools.json("""
                {'apiVersion': 'v1', 'kind': 'Config', 'current-context': 'test',
                 'contexts': [{'name': 'test', 'context': {'cluster': 'test', 'user': 'test'}}],
                 'clusters': [{'name': 'test', 'cluster': {'server': '%s', 'certificate-authority': '%s'}}],
                 'users': [{'name': 'test', 'user': {'token': '%s'}}]}""", url(), certificate(), secret);
        if (!FileTree.text(file).equals(text)) {
            Unchecked.run(() -> Files.writeString(file, text));
        }
        return file;
    }

    private Path certificate() {
        return directory.resolve("apiserver.crt");
    }

    public String url() {
        return "https://" + Ports.LOOPBACK + ":" + port;
    }
}
