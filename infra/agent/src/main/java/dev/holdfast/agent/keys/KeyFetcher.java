package dev.holdfast.agent.keys;

import dev.holdfast.agent.qemu.NbdTls;
import dev.holdfast.agent.support.Log;
import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.agent.KeyProtocol.Answer;
import dev.holdfast.api.agent.KeyProtocol.ClientKey;
import dev.holdfast.api.agent.KeyProtocol.Keys;
import dev.holdfast.api.agent.KeyProtocol.Report;
import dev.holdfast.api.client.ProblemException;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.order.Endpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** The agent's side of {@link KeyProtocol}: it keeps the {@link KeyFiles} in step with the server. */
public final class KeyFetcher implements NbdTls.Source {
    private static final Duration ORDER_DELAY = Duration.ofSeconds(1);

    /** What the node serves, as far as keys go. */
    public interface Services {
        List<String> addresses();

        List<ClientKey> transfers();

        void endTransfer(OperationId operation) throws IOException;
    }

    private final KeyFiles files;
    private final boolean wanted;
    private final Services services;
    private final BiFunction<@Nullable String, Report, Answer> server;
    private final ReentrantLock exchange = new ReentrantLock();
    private final Log.Once waiting = new Log.Once();
    private volatile String obstacle = "";

    /** {@code wanted} is whether to serve replicas by TLS. {@code server} is given the shared key, if the node has no other. */
    public KeyFetcher(
            KeyFiles files, boolean wanted, Services services, BiFunction<@Nullable String, Report, Answer> server) {
        this.files = files;
        this.wanted = wanted;
        this.services = services;
        this.server = server;
    }

    /** A server that is away changes nothing, and the link's other calls report it. */
    public void refresh() throws IOException {
        exchange.lock();
        try {
            fetch(false);
        } finally {
            exchange.unlock();
        }
    }

    /**
     * A new order may involve a node that has only just joined or been reclaimed, as this node's client or as its server. The order is
     * not held up for long by a request that hangs, nor by trouble that {@link #refresh} reports anyway.
     */
    public void refreshBeforeOrders() {
        try {
            if ((serves() || files.hasOtherPeers())
                    && exchange.tryLock(ORDER_DELAY.toMillis(), TimeUnit.MILLISECONDS)) {
                try {
                    fetch(true);
                } finally {
                    exchange.unlock();
                }
            }
        } catch (IOException | RuntimeException e) {
            waiting.info("The keys for NBD were not stored: " + Log.describe(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    @Override
    public void synchronise() throws IOException {
        exchange.lock();
        try {
            if (!fetch(true)) {
                throw new IOException("The server did not answer about the keys for NBD.");
            }
        } finally {
            exchange.unlock();
        }
    }

    /**
     * Only a peer's first use may need the server, so an engine can restart without one. A peer that has no key any more fails its own
     * handshakes, and holds up no other replica.
     */
    @Override
    public Path keyFileFor(Endpoint at) throws IOException {
        if (!files.hasDirectoryFor(at)) {
            if (!files.hasKeyFor(at)) {
                synchronise();
            }
            if (!files.hasKeys()) {
                throw new IOException("This node has no keys for NBD." + obstacle);
            }
        }
        return files.keyFileFor(at);
    }

    @Override
    public boolean serves() {
        return wanted && files.hasKeys();
    }

    /** Returns whether the server answered. */
    private boolean fetch(boolean urgent) throws IOException {
        Keyring held = files.keyring();
        Keys keys = held.keys();
        Report report = new Report(
                keys == null ? null : keys.digest(),
                keys == null ? null : keys.stage(),
                urgent,
                keys == null ? services.addresses() : List.of(),
                services.transfers());
        Answer answer;
        try {
            answer = server.apply(keys == null ? held.shared() : null, report);
        } catch (ProblemException | UncheckedIOException e) {
            return false;
        }
        if (answer.keys() != null) {
            files.replace(held.updated(answer.keys()));
        } else if (answer.key() != null && KeyProtocol.isKey(answer.key())) {
            files.replace(new Keyring(answer.key(), null));
        }
        obstacle = answer.waitingFor() == null ? "" : " " + answer.waitingFor();
        if (wanted && !obstacle.isEmpty()) {
            waiting.info(
                    (files.hasKeys() ? "This node gets no new keys for NBD." : "NBD is not encrypted yet.") + obstacle);
        }
        if (answer.ended() != null && !urgent) {
            for (OperationId operation : answer.ended()) {
                services.endTransfer(operation);
            }
        }
        return true;
    }
}
