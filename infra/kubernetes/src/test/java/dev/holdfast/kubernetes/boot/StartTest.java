package dev.holdfast.kubernetes.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.host.startup.SettingException;
import io.fabric8.kubernetes.client.Config;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class StartTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"unix:///csi/csi.sock", "UNIX:/csi/csi.sock", " /csi/csi.sock\r\n"})
    void anEndpointIsReadInEachUsualForm(String endpoint) {
        assertThat(SocketFile.parse(endpoint).path()).isEqualTo(Path.of("/csi/csi.sock"));
    }

    @Test
    void anEndpointThatCannotBeListenedOnIsRefused() {
        assertThatThrownBy(() -> SocketFile.parse("tcp://127.0.0.1:1")).hasMessageContaining("not a Unix socket");
        assertThatThrownBy(() -> SocketFile.parse("/" + "a".repeat(107))).hasMessageContaining("107 bytes");
    }

    @Test
    void onlyASocketThatNobodyListensOnIsReplaced() throws IOException {
        Path file = Files.writeString(directory.resolve("file"), "kept");
        assertThatThrownBy(new SocketFile(file)::makeRoom).isInstanceOf(SettingException.class);
        assertThat(file).hasContent("kept");

        Path socket = directory.resolve("socket");
        try (ServerSocketChannel listener = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            listener.bind(UnixDomainSocketAddress.of(socket));
            assertThatThrownBy(new SocketFile(socket)::makeRoom).hasMessageContaining("in use");
        }
        new SocketFile(socket).makeRoom();
        assertThat(socket).doesNotExist();
    }

    @Test
    void theWatchIsOffUnlessItIsGivenAWholeCluster() throws IOException {
        WatchOptions options = new WatchOptions();
        assertThat(options.cluster()).isEmpty();

        options.kubeconfig = directory.resolve("missing");
        assertThatThrownBy(options::cluster).isInstanceOf(SettingException.class);
        for (String text : List.of(
                "",
                "kind: Config\n",
                "[: not yaml",
                "current-context: a\ncontexts: [{name: a, context: {cluster: b}}]\n")) {
            options.kubeconfig = Files.writeString(directory.resolve("config"), text);
            assertThatThrownBy(options::cluster).as(text).isInstanceOf(SettingException.class);
        }
        options.kubeconfig = Files.writeString(
                directory.resolve("config"),
                "\uFEFFcurrent-context: a\r\ncontexts: [{name: a, context: {cluster: b, namespace: c}}]\r\nclusters: [{name: b, cluster: {server: 'https://127.0.0.1:1'}}]\r\n");
        Config cluster = options.cluster().orElseThrow();
        assertThat(cluster.getMasterUrl()).startsWith("https://127.0.0.1:1");
        assertThat(options.settings(cluster).namespace()).isEqualTo("c");
    }
}
