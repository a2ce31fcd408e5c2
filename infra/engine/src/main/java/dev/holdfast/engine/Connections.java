package dev.holdfast.engine;

import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.value.Size;
import dev.holdfast.engine.nbd.Dialer;
import dev.holdfast.engine.nbd.EngineLog;
import dev.holdfast.engine.nbd.Peer;
import dev.holdfast.engine.replication.Connection;
import dev.holdfast.host.process.Deadline;
import io.netty.util.concurrent.Future;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Connections to several replicas, which are of use only if all of them could be opened. Otherwise there are {@code faults}. */
record Connections(List<Connection> connections, List<Fault> faults, boolean silent) {
    static void to(Dialer dialer, List<Peer> peers, Size size, Consumer<Connections> whenDone) {
        Deadline prompt = Deadline.in(Dialer.TIMEOUT.dividedBy(2));
        List<Future<Connection>> attempts =
                peers.stream().map(peer -> dialer.connect(peer, size)).toList();
        List<Boolean> answeredPromptly = new ArrayList<>();
        for (Future<Connection> attempt : attempts) {
            attempt.addListener(done -> {
                answeredPromptly.add(!prompt.passed() && (done.isSuccess() || !Dialer.isSilence(done.cause())));
                if (answeredPromptly.size() == peers.size()) {
                    whenDone.accept(of(peers, attempts, !answeredPromptly.contains(true)));
                }
            });
        }
    }

    void close() {
        connections.forEach(Connection::close);
    }

    private static Connections of(List<Peer> peers, List<Future<Connection>> attempts, boolean silent) {
        List<Connection> connections =
                attempts.stream().filter(Future::isSuccess).map(Future::getNow).toList();
        List<Fault> faults = IntStream.range(0, peers.size())
                .filter(index -> !attempts.get(index).isSuccess())
                .mapToObj(index -> peers.get(index)
                        .unreachable(EngineLog.describe(attempts.get(index).cause())))
                .toList();
        if (faults.isEmpty()) {
            return new Connections(connections, faults, false);
        }
        connections.forEach(Connection::close);
        return new Connections(List.of(), faults, silent);
    }
}
