package dev.holdfast.agent;

import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.agent.qemu.NbdTls;
import dev.holdfast.agent.rig.Node;
import dev.holdfast.agent.rig.Programs;
import dev.holdfast.agent.rig.Rig;
import dev.holdfast.agent.rig.StandInServer;
import dev.holdfast.agent.rig.Volume;
import dev.holdfast.agent.rig.Writer;
import dev.holdfast.commands.order.Endpoint;
import dev.holdfast.commands.order.Fault;
import dev.holdfast.commands.order.Finding;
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
                assertThat(a.order(rebuild.copy())).isEqualTo(Volume.DONE);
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
            assertThat(read(List.of(), new Endpoint(served.replicaId(), served.host(), served.port()), export)
                            .code())
                    .isNotZero();
            assertThat(read(keyIn(root.resolve("wrong"), "f".repeat(64)), served, export)
                            .code())
                    .isNotZero();
            assertThat(read(keyIn(root.resolve("right"), rig.server.nbdKey), served, export)
                            .code())
                    .isZero();
            assertThat(a.processes(rig.server.nbdKey)).isEmpty();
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

    @Test
    void stopStorageFlushesAReplicaThatIsServedByTls(@TempDir Path root) throws IOException {
        try (Rig rig = new Rig(root)) {
            Node a = rig.add("a", "a", JOIN, TLS);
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

    private static List<String> keyIn(Path directory, String key) throws IOException {
        Files.writeString(Files.createDirectory(directory).resolve("keys.psk"), NbdTls.line(key));
        return List.of("--object", "tls-creds-psk,id=nbd-tls,endpoint=client,username=holdfast,dir=" + directory);
    }

    private static Programs.Exit read(List<String> key, Endpoint at, String export) {
        List<String> command = new ArrayList<>(List.of("qemu-io", "-r", "-f", "raw", "-c", "read -P 8 16M 1M"));
        command.addAll(key);
        command.add(NbdTls.image(at, export));
        return Programs.run(new ProcessBuilder(command));
    }
}
