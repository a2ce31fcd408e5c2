package system.kubernetes;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Program;
import system.harness.Unchecked;

/** The chart under a real Helm. In the kubelet's place, it runs what a container's spec says, against the test's server. */
final class Release {
    static final String NAMESPACE = "storage";
    static final String CORE = "/api/v1/namespaces/" + NAMESPACE;
    static final String APPS = "/apis/apps/v1/namespaces/" + NAMESPACE;

    private static final String VALUES =
            "database.url=jdbc:postgresql://127.0.0.1/holdfast,database.passwordSecret=database,"
                    + "kafka.bootstrap=127.0.0.1:9092,adminTokenSecret=admin,controller.removeAfterSeconds=2";

    /** {@code hooks} is what the hooks printed. */
    record Outcome(boolean succeeded, String output, String hooks) {}

    private final Cluster cluster;
    private final Kubernetes kubernetes;
    private final Image image;

    Release(Cluster cluster, Kubernetes kubernetes) {
        this.cluster = cluster;
        this.kubernetes = kubernetes;
        this.image = Image.of(cluster.sandbox(), "Containerfile");
        kubernetes.create("/api/v1/namespaces", "{'metadata': {'name': '%s'}}", NAMESPACE);
        kubernetes.create(
                CORE + "/secrets",
                "{'metadata': {'name': 'admin'}, 'stringData': {'token': '%s'}}",
                cluster.server().token());
        kubernetes.await(CORE + "/serviceaccounts/default");
    }

    /** {@code verb} is one that takes the chart, such as {@code install}. */
    Outcome apply(String verb, String... flags) {
        return helm(verb, Tools.inCheckout("infra/kubernetes/chart"), "--set", VALUES, List.of(flags));
    }

    Outcome helm(String verb, Object... arguments) {
        List<JsonNode> earlier = hooks();
        Set<String> run = earlier.stream()
                .map(pod -> pod.at("/metadata/uid").asText())
                .collect(Collectors.toCollection(HashSet::new));
        Program helm = cluster.sandbox()
                .start(Tools.words(
                        Tools.find("helm"),
                        "--kubeconfig",
                        kubernetes.adminConfig(),
                        "--namespace",
                        NAMESPACE,
                        verb,
                        "holdfast",
                        Tools.words(arguments)));
        StringBuilder printed = new StringBuilder();
        Await.until("helm " + verb, () -> {
            hooks().stream()
                    .filter(pod -> run.add(pod.at("/metadata/uid").asText()))
                    .forEach(pod -> printed.append(runHook(pod)));
            return !helm.isAlive();
        });
        return new Outcome(helm.awaitExit() == 0, helm.output(), printed.toString());
    }

    /** With the Deployment's arguments, and its service account's rights. */
    Csi startController() {
        JsonNode pod =
                kubernetes.await(APPS + "/deployments/holdfast-controller").at("/spec/template/spec");
        JsonNode container = pod.at("/containers/0");
        Path socket = cluster.sandbox().root().resolve("controller.sock");
        Path config =
                kubernetes.configOf(NAMESPACE, pod.path("serviceAccountName").asText());
        List<String> command = command(container).stream()
                .map(word -> word.replace("/csi/csi.sock", socket.toString())
                        .replace("--in-cluster", "--kubeconfig=" + config))
                .toList();
        return new Csi(cluster.sandbox(), socket, command, environment(container)).start();
    }

    /** The certificate of the authority that the chart has made, in Base64. */
    String authority() {
        return kubernetes
                .await(CORE + "/secrets/holdfast-tls")
                .at("/data/ca.crt")
                .asText();
    }

    private List<JsonNode> hooks() {
        return kubernetes.list(CORE + "/pods?labelSelector=app.kubernetes.io/component=hook");
    }

    private String runHook(JsonNode pod) {
        JsonNode container = pod.at("/spec/containers/0");
        Program hook = cluster.sandbox()
                .start("hook-" + pod.at("/metadata/uid").asText(), command(container), environment(container));
        kubernetes.patch(
                CORE + "/pods/" + pod.at("/metadata/name").asText() + "/status",
                "{'status': {'phase': '%s'}}",
                hook.awaitExit() == 0 ? "Succeeded" : "Failed");
        return hook.output();
    }

    private List<String> command(JsonNode container) {
        assertThat(container.has("command")).isFalse();
        return Tools.words(
                image.launcher(),
                container.path("args").valueStream().map(JsonNode::asText).toList());
    }

    private Map<String, String> environment(JsonNode container) {
        Map<String, String> variables = new HashMap<>();
        for (JsonNode variable : container.path("env")) {
            JsonNode secret = variable.at("/valueFrom/secretKeyRef");
            String value = secret.isMissingNode()
                    ? variable.path("value").asText()
                    : new String(
                            Base64.getDecoder()
                                    .decode(kubernetes
                                            .await(CORE + "/secrets/"
                                                    + secret.path("name").asText())
                                            .path("data")
                                            .path(secret.path("key").asText())
                                            .asText()),
                            UTF_8);
            variables.put(variable.path("name").asText(), value);
        }
        String url = variables.put("HOLDFAST_URL", cluster.server().url().toString());
        if (variables.containsKey("HOLDFAST_CA_FILE")) {
            assertThat(url).isEqualTo("https://holdfast." + NAMESPACE + ".svc:7443");
            assertThat(container.path("volumeMounts").findValuesAsText("mountPath"))
                    .contains(variables.get("HOLDFAST_CA_FILE").replace("/ca.crt", ""));
            Path file = cluster.sandbox().root().resolve("chart-ca.crt");
            Unchecked.run(() -> Files.write(file, Base64.getDecoder().decode(authority())));
            variables.put("HOLDFAST_CA_FILE", file.toString());
        } else {
            assertThat(url).isEqualTo("http://holdfast." + NAMESPACE + ".svc:7480");
        }
        return variables;
    }
}
