package dev.holdfast.server.runtime.cluster;

import dev.holdfast.commands.id.NodeRef;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.Version;
import dev.holdfast.sagas.cluster.ClusterSnapshot;
import dev.holdfast.sagas.upgrade.Preflight;
import jakarta.inject.Singleton;
import java.util.Optional;
import org.eclipse.microprofile.config.inject.ConfigProperty;

/** This server's version, and how far an agent's may be from it. */
@Singleton
public final class ServerVersion {
    private final String text;

    ServerVersion(@ConfigProperty(name = "quarkus.application.version") String text) {
        this.text = text;
    }

    public String text() {
        return text;
    }

    public Optional<Version> release() {
        return Version.of(text);
    }

    public String ofCluster(ClusterSnapshot snapshot) {
        return Preflight.versionOf(snapshot).map(Version::value).orElse(text);
    }

    /** A program that was not built as a release is taken on trust. */
    public void requireCompatible(NodeRef node, String agent) {
        if (Version.of(agent)
                .flatMap(theirs -> release().filter(ours -> !ours.worksWith(theirs)))
                .isPresent()) {
            throw RefusalCode.VERSION_SKEW.exception(
                    node + " runs " + agent + ", and this server " + text + ".",
                    "Keep them within one minor version of each other.");
        }
    }
}
