package dev.holdfast.engine;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.json.Json;
import dev.holdfast.engine.control.Call;
import dev.holdfast.engine.control.Reply;
import dev.holdfast.engine.nbd.EngineLog;
import dev.holdfast.host.process.DaemonThreads;
import dev.holdfast.host.process.Deadline;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** The engine's process. Its arguments are two Unix sockets to listen on: one for the frontends, and one for the agent. */
public final class EngineMain {
    private static final int BACKLOG = 4096;

    /** An engine with no attachment and no agent is of no use, as after a rollback to a release that does not know it. */
    private static final Duration ABANDONED = Duration.ofMinutes(1);

    private final Engine engine = new Engine();
    private volatile Deadline abandoned = Deadline.in(ABANDONED);

    private EngineMain() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        // An engine that has lost a thread would hold I/O for ever, and its successor takes over with no error.
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            try {
                failure.printStackTrace(System.out);
            } finally {
                Runtime.getRuntime().halt(1);
            }
        });
        // First of all, since a frontend that finds nobody listening pauses longer before each try.
        ServerSocketChannel frontends = listen(Path.of(arguments[0]));
        ServerSocketChannel agent = listen(Path.of(arguments[1]));
        new EngineMain().run(frontends, agent);
    }

    private void run(ServerSocketChannel frontends, ServerSocketChannel agent) throws InterruptedException {
        Executor calls = Executors.newCachedThreadPool(DaemonThreads.named("call"));
        accept("frontends", frontends, engine::serve);
        accept("agent", agent, connection -> calls.execute(() -> answer(connection)));
        while (!abandoned.passed() || !engine.isEmpty()) {
            Thread.sleep(Math.max(1000, abandoned.left().toMillis()));
        }
        System.exit(0);
    }

    private void answer(SocketChannel connection) {
        abandoned = Deadline.in(ABANDONED);
        try (connection) {
            String line = new BufferedReader(Channels.newReader(connection, UTF_8)).readLine();
            if (line != null) {
                Reply reply = engine.answer(Json.MAPPER.readValue(line, Call.class));
                Channels.newOutputStream(connection).write((Json.text(reply) + "\n").getBytes(UTF_8));
            }
        } catch (IOException e) {
            EngineLog.info("A call went unanswered: " + EngineLog.describe(e));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private static ServerSocketChannel listen(Path socket) throws IOException {
        Files.deleteIfExists(socket);
        return ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket), BACKLOG);
    }

    private static void accept(String name, ServerSocketChannel listener, Consumer<SocketChannel> take) {
        DaemonThreads.executor(name).execute(() -> {
            while (listener.isOpen()) {
                try {
                    take.accept(listener.accept());
                } catch (IOException e) {
                    // Such as too many open files, which must not end the connections that there are.
                    EngineLog.info("Cannot accept a connection: " + EngineLog.describe(e));
                    LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
                }
            }
        });
    }
}
