package chaos;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Node;
import system.harness.Pid;

/** {@code kill -9} and SIGSTOP. Each method returns whether it found a target, and only once the fault is over. */
record ProcessFaults(Cluster cluster, Claims claims, Lookout lookout) {
    boolean killAgent(Attempt attempt) {
        return attempt.onOneOf(
                cluster.nodes(),
                node -> claims.with(
                        Claims.agentOf(node),
                        () -> attempt.inject(node, () -> {
                            node.kill();
                            attempt.hold();
                            node.start();
                        })));
    }

    boolean stopAgent(Attempt attempt) {
        return attempt.onOneOf(cluster.nodes(), node -> stopAgent(attempt, node, attempt::hold));
    }

    boolean stopAgent(Attempt attempt, Node node, Runnable meanwhile) {
        return claims.with(
                Claims.agentOf(node), () -> attempt.inject(node, () -> stop(List.of(node.agent()), meanwhile)));
    }

    /** The agent starts another. */
    boolean killReplicaServer(Attempt attempt) {
        return onReplicaServer(attempt, Pid::kill);
    }

    boolean stopReplicaServer(Attempt attempt) {
        return onReplicaServer(attempt, server -> stop(List.of(server), attempt::hold));
    }

    boolean killEngine(Attempt attempt) {
        return onEngine(attempt, Pid::kill);
    }

    boolean stopEngine(Attempt attempt) {
        return onEngine(attempt, engine -> stop(List.of(engine), attempt::hold));
    }

    boolean killServer(Attempt attempt) {
        return onControlPlane(attempt, () -> Optional.of(cluster.server().process()), server -> {
            cluster.server().kill();
            attempt.hold();
        });
    }

    boolean stopServer(Attempt attempt) {
        return onControlPlane(
                attempt, () -> Optional.of(cluster.server().process()), server -> stop(List.of(server), attempt::hold));
    }

    /** The server starts another. */
    boolean killPostgres(Attempt attempt) {
        return onControlPlane(
                attempt,
                cluster.server()::postgres,
                postmaster -> withChildren(postmaster).forEach(Pid::kill));
    }

    boolean stopPostgres(Attempt attempt) {
        return onControlPlane(
                attempt, cluster.server()::postgres, postmaster -> stop(withChildren(postmaster), attempt::hold));
    }

    /** The server and PostgreSQL both die, and stay away at least until the other faults are over. */
    boolean outage(Attempt attempt, Runnable otherFaults) {
        return onControlPlane(attempt, cluster.server()::postgres, postmaster -> {
            cluster.server().kill();
            withChildren(postmaster).forEach(Pid::kill);
            attempt.holdThrough(otherFaults);
        });
    }

    /** A node has none for as long as its agent is kept from replacing a dead one. */
    private boolean onReplicaServer(Attempt attempt, Consumer<Pid> fault) {
        return attempt.onOneOf(
                cluster.nodes(),
                node -> Pid.in(node.directory().resolve("replica-server.pid"))
                        .filter(server -> server.worksIn(node.directory()))
                        .filter(server -> claims.with(
                                node + "'s replica server",
                                () -> attempt.inject(node, Set.of(node.name()), () -> fault.accept(server))))
                        .isPresent());
    }

    /** That of a node with an attachment, so that every volume attached there meets the fault at once. */
    private boolean onEngine(Attempt attempt, Consumer<Pid> fault) {
        return attempt.onOneOf(
                lookout.attached(),
                volume -> cluster.node(volume.attachment().node())
                        .engine()
                        .filter(engine -> claims.with(
                                "engine " + engine.value(),
                                () -> attempt.inject(volume.attachment().node(), () -> fault.accept(engine))))
                        .isPresent());
    }

    /** The fault lasts until the API answers again. */
    private boolean onControlPlane(Attempt attempt, Supplier<Optional<Pid>> find, Consumer<Pid> fault) {
        return claims.with(Claims.CONTROL_PLANE, () -> {
            Pid target = Await.present("a process to " + attempt.fault().kind(), find);
            attempt.inject(target, () -> {
                fault.accept(target);
                cluster.server().start();
            });
        });
    }

    private static List<Pid> withChildren(Pid parent) {
        Stream<Pid> children = ProcessHandle.of(parent.value()).stream()
                .flatMap(ProcessHandle::children)
                .flatMap(child -> Pid.of(child.pid()).stream());
        return Stream.concat(Stream.of(parent), children).toList();
    }

    private static void stop(List<Pid> processes, Runnable meanwhile) {
        processes.forEach(Pid::freeze);
        try {
            meanwhile.run();
        } finally {
            processes.forEach(Pid::thaw);
        }
    }
}
