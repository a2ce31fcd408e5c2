package dev.holdfast.agent.link;

import dev.holdfast.agent.store.StateFile;
import dev.holdfast.agent.support.UnusableException;
import dev.holdfast.host.tls.Pin;
import dev.holdfast.host.tls.TrustedServers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Remembers the fingerprint that a join token ends in, since the token is not given for ever. One that is given is always
 * believed as well, which is how a node learns of an authority that is new.
 */
public final class ServerTrust {
    private final Path file;
    private final JoinTokenSource joinToken;
    private volatile Optional<Pin> kept;

    public ServerTrust(Path dataDirectory, JoinTokenSource joinToken) throws IOException {
        this.file = dataDirectory.resolve("server-ca.json");
        this.joinToken = joinToken;
        this.kept = StateFile.readOrForget(
                file, Pin.class, "Give the agent a join token, which names the servers' authority.");
    }

    public List<Pin> pins() {
        return Stream.concat(kept.stream(), given().stream()).toList();
    }

    /** For when the server has accepted this node. A token of another cluster, whose pin no server has met, replaces nothing. */
    public synchronized void keep() throws IOException {
        Optional<Pin> given = given().filter(pin -> kept.isEmpty() || TrustedServers.wasLastMet(pin));
        if (given.isPresent() && !given.equals(kept)) {
            StateFile.write(file, given.get());
            kept = given;
        }
    }

    private Optional<Pin> given() {
        try {
            return Pin.in(joinToken.read());
        } catch (UnusableException | UncheckedIOException e) {
            return Optional.empty();
        }
    }
}
