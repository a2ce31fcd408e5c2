package dev.holdfast.host.startup;

import static java.util.stream.Collectors.toUnmodifiableSet;

import dev.holdfast.commands.refusal.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The {@code HOLDFAST_} variables. A misspelt one would leave a default in force, so it stops the start. Any other may be the user's own. */
public final class Variables {
    static final String PREFIX = "HOLDFAST_";

    /** Programs share an environment, as under {@code up}, so each lets the others' variables pass. */
    private static final Set<String> KNOWN = Stream.of(
                    "URL TOKEN JAVA_OPTS ENGINE_JAVA_OPTS NO_BUILD SETSID MOUNT_DIR KUBERNETES_TOOLS BACKUP_PASSPHRASE",
                    "CA_FILE TLS TLS_PORT TLS_NAME TLS_CERT TLS_KEY",
                    "OIDC_ISSUER OIDC_AUDIENCE OIDC_NAME_CLAIM OIDC_ROLE_CLAIM OIDC_ROLE OIDC_CA_FILE",
                    "KEEPER_PID KEEPER_VERSION KEPT_VERSION KEPT_STORAGE_DAEMON",
                    "CONFIG DATA_DIR HOST PORT DATABASE_URL DATABASE_USER DATABASE_PASSWORD RECOVER PARENT_PID",
                    "KAFKA_BOOTSTRAP KAFKA_PORT KAFKA_PARTITIONS KAFKA_RETENTION_DAYS KAFKA_REPLICATION_FACTOR KAFKA_CONFIG",
                    "REPLENISH_AFTER_SECONDS EXPECT_NODES LOG_FORMAT OTLP_ENDPOINT")
            .flatMap(names -> Stream.of(names.split(" ")))
            .map(PREFIX::concat)
            .collect(toUnmodifiableSet());

    /** Kubernetes gives each pod such variables for every Service, and Holdfast's are named after it. */
    private static final Pattern SERVICE_LINK =
            Pattern.compile(".*_(SERVICE_(HOST|PORT.*)|PORT|PORT_\\d+_(TCP|UDP).*)");

    private Variables() {}

    public static boolean isKnown(String name) {
        return KNOWN.contains(name);
    }

    /**
     * {@code read} are the flags that this program takes from the environment, and {@code all} are all its flags.
     *
     * @return a warning of the variables that are ignored
     */
    static Optional<String> check(Map<String, String> environment, List<Flag> read, List<Flag> all) {
        Set<String> known = new TreeSet<>(KNOWN);
        read.forEach(flag -> known.add(flag.variable()));
        boolean inPod = environment.containsKey("KUBERNETES_SERVICE_HOST");
        List<String> ignored = new ArrayList<>();
        for (String name : new TreeSet<>(environment.keySet())) {
            String capitals = name.toUpperCase(Locale.ROOT);
            if (capitals.startsWith(PREFIX)
                    && !known.contains(name)
                    && !(inPod && SERVICE_LINK.matcher(name).matches())) {
                for (String meant : known) {
                    if (Spelling.isSlipFor(capitals, meant)) {
                        throw new SettingException("The variable " + Refusal.quote(name)
                                + " is no setting of Holdfast's. Did you mean " + meant + "?");
                    }
                }
                ignored.add(Refusal.quote(name)
                        + all.stream()
                                .filter(flag -> flag.variable().equals(capitals))
                                .findFirst()
                                .map(flag -> " (give " + flag.name() + " instead)")
                                .orElse(""));
            }
        }
        return ignored.isEmpty()
                ? Optional.empty()
                : Optional.of(
                        "Warning: Holdfast has no such variable, and ignores it: " + String.join(", ", ignored) + ".");
    }
}
