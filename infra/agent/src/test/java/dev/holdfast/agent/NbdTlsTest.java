package dev.holdfast.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.qemu.NbdTls;
import dev.holdfast.agent.rig.Node;
import dev.holdfast.agent.rig.Programs;
import dev.holdfast.agent.rig.Rig;
import dev.holdfast.agent.rig.StandInKeys;
import dev.holdfast.agent.rig.StandInServer;
import dev.holdfast.agent.rig.Volume;
import dev.holdfast.agent.rig.Writer;
import dev.holdfast.agent.store.Directories;
import dev.holdfast.api.agent.KeyProtocol;
import dev.holdfast.api.agent.KeyProtocol.Phase;
import dev.holdfast.commands.id.OperationId;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Finding;
import dev.holdfast.commands.order.Order;
import dev.holdfast.commands.order.Outcome;
import dev.holdfast.host.process.ProcessId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class NbdTlsTest {
    private static final String JOIN = "--join=" + StandInServer.JOIN_TOKEN;
    private static final String TLS = "--nbd-tls=on";

    @Test
    void aVolumeMovesToTlsUnderAWriterAndIsThenServedOnlyWithTheKey(@TempDir Path root) throws IOException {
        try (Rig rig = new Rig(root)) {
            Node a = rig.add("a", "a, with=signs", JOIN);
            Node b = rig.add("b", "b", JOIN, TLS);
            Volume volume = rig.volume(32, a).attach(a);
            volume.io("write -P 8 16M 16M");
            ProcessId plain = a.replicaServer();
            assertThat(volume.lastStart.replicas().get(0).needsTls()).isFalse();

            try (Writer writer = new Writer(volume.uri)) {
                Volume.Rebuild rebuild = volume.prepareRebuild(b);
                assertThat(a.order(rebuild.copy())).isInstanceOf(Outcome.Copied.class);
                assertThat(a.order(rebuild.splice())).isEqualTo(Volume.DONE);
                volume.members.add(rebuild.target());
                a.restartWith(TLS);
                writer.awaitProgress();
                volume.reconfigure();
                Programs.eventually().until(() -> !plain.alive());
                writer.verify();
            }

            assertThat(volume.lastStart.replicas()).hasSize(2).allMatch(Endpoint::needsTls);
            Endpoint served = volume.lastStart.replicas().get(0);
            String export = Endpoint.exportName(served.replicaId(), volume.epoch);
            assertThat(reads(root, null, new Endpoint(served.replicaId(), served.host(), served.port()), export))
                    .isFalse();
            NbdTls.Key own = keyOf(a, served.nodeId().value());
            assertThat(reads(root, new NbdTls.Key(own.identity(), "f".repeat(64)), served, export))
                    .isFalse();
            assertThat(reads(root, own, served, export)).isTrue();
            assertThat(a.processes(own.hex())).isEmpty();
            assertThat(a.directory.resolve("nbd-tls/keys.psk")).matches(NbdTlsTest::isPrivate);
            // The old engine may notice that its exports have gone, which the server disregards.
            assertThat(volume.findings())
                    .noneMatch(finding -> finding instanceof Finding.ReplicasFailed failed
                            && failed.epoch().equals(volume.epoch));

            b.crashReplicaServer();
            volume.awaitOnlyFault(volume.members.remove(1).id(), Fault.Cause.UNREACHABLE);
            volume.reconfigure();
            volume.io("read -P 8 16M 16M");
            volume.detach();
        }
    }

    /** The endpoint of an export that 0.3.0 made names no node, and a running engine may still connect to it. */
    @Test
    void theSharedKeyStaysAsAnOldAgentReadsItAndIsThenDroppedUnderAnOldEndpoint(@TempDir Path root) throws IOException {
        try (Rig rig = new Rig(root)) {
            rig.server.keys.share();
            NbdTls.Key shared = new NbdTls.Key(KeyProtocol.USER, StandInKeys.SHARED);
            Node a = rig.add("a", "a", JOIN, TLS);
            Volume volume = rig.volume(32, a).moveTo(a);
            Endpoint served = volume.prepareEngine(true).replicas().get(0);
            Endpoint old = new Endpoint(served.replicaId(), served.host(), served.port(), true, null, null);
            String export = Endpoint.exportName(served.replicaId(), volume.epoch);
            volume.start(new Order.StartEngine(
                    volume.id, volume.epoch, volume.attachment, volume.size, List.of(old), true, null, null, null));
            volume.io("write -P 8 16M 1M");
            String byAddress = old.host() + "_" + old.port();
            assertThat(a.directory.resolve("nbd-tls/keys.psk")).hasContent("holdfast:" + StandInKeys.SHARED);
            assertThat(keyOf(a, byAddress)).isEqualTo(shared);

            try (Writer writer = new Writer(volume.uri)) {
                rig.server.keys.rotateTo(Phase.ACCEPT);
                assertThat(keyOf(a, byAddress)).isEqualTo(shared);
                rig.server.keys.rotateTo(Phase.USE);
                assertThat(reads(root, shared, old, export)).isTrue();
                rig.server.keys.rotateTo(Phase.DROP);
                writer.awaitProgress();
                writer.verify();
            }

            assertThat(reads(root, shared, old, export)).isFalse();
            assertThat(reads(root, keyOf(a, byAddress), old, export)).isTrue();
            assertThat(volume.faults()).isEmpty();
            assertThat(Programs.run(
                                    "grep",
                                    "-r",
                                    StandInKeys.SHARED,
                                    a.directory.resolve("nbd-tls").toString())
                            .code())
                    .isOne();
        }
    }

    @Test
    void aGatewayOutlivesItsAgentButNotItsTransferAndStopStorageEndsAll(@TempDir Path root) throws IOException {
        try (Rig rig = new Rig(root)) {
            int port = Programs.freePort();
            Node a = rig.add("a", "a", JOIN, TLS, "--nbd-port=" + port);
            OperationId upload = OperationId.next(StandInServer.IDS);
            Endpoint gateway = openUpload(a, rig.volume(32), upload);
            assertThat(gateway.port()).isBetween(port + 3, port + 10);
            NbdTls.Key key = new NbdTls.Key(KeyProtocol.USER, rig.server.keys.transferKey(upload));
            a.kill();
            assertThat(io(root, key, gateway, gateway.export(), "-c", "write -P 8 16M 1M"))
                    .isTrue();
            a.start().awaitReady();
            assertThat(reads(root, key, gateway, gateway.export())).isTrue();
            assertThat(a.processes("gateway-")).hasSize(1);

            rig.server.keys.ended.add(upload);
            Programs.eventually()
                    .until(() ->
                            Directories.list(a.directory.resolve("transfers")).isEmpty());
            assertThat(a.processes("gateway-")).isEmpty();

            openUpload(a, rig.volume(32), OperationId.next(StandInServer.IDS));
            Volume volume = rig.volume(16, a).attach(a);
            volume.io("write -P 8 0 1M");
            assertThat(volume.lastStart.replicas()).allMatch(Endpoint::needsTls);
            a.terminate();

            Programs.Exit stopped =
                    Programs.run(new ProcessBuilder(Programs.agent("--data-dir=" + a.directory, "stop-storage")));

            assertThat(stopped.code()).isZero();
            assertThat(stopped.out()).doesNotContain("stays dirty");
            assertThat(a.processes("")).isEmpty();
        }
    }

    private static boolean isPrivate(Path file) {
        try {
            return Files.getPosixFilePermissions(file).equals(PosixFilePermissions.fromString("rw-------"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static NbdTls.Key keyOf(Node node, String peer) throws IOException {
        return NbdTls.Key.read(node.directory.resolve("nbd-tls/peers/" + peer + "/in-use.psk"));
    }

    private static boolean reads(Path root, NbdTls.Key key, Endpoint at, String export) throws IOException {
        return io(root, key, at, export, "-r", "-c", "read -P 8 16M 1M");
    }

    private static boolean io(Path root, NbdTls.Key key, Endpoint at, String export, String... arguments)
            throws IOException {
        List<String> command = new ArrayList<>(List.of("qemu-io", "-f", "raw"));
        command.addAll(List.of(arguments));
        if (key != null) {
            Path directory = Files.createTempDirectory(root, "key");
            Files.writeString(directory.resolve("keys.psk"), key.identity() + ":" + key.hex() + "\n");
            command.addAll(List.of(
                    "--object",
                    "tls-creds-psk,id=nbd-tls,endpoint=client,username=" + key.identity() + ",dir=" + directory));
        }
        command.add(NbdTls.image(at, export));
        return Programs.run(new ProcessBuilder(command)).code() == 0;
    }

    private static Endpoint openUpload(Node node, Volume volume, OperationId operation) {
        Volume.Replica replica = volume.create(node);
        return ((Outcome.Exported) node.order(new Order.OpenUpload(volume.id, volume.epoch, replica.id(), operation)))
                .endpoint();
    }
}
