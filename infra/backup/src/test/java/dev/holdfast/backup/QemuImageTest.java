package dev.holdfast.backup;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class QemuImageTest {
    @TempDir
    Path directory;

    private void run(String line) throws Exception {
        Process process = new ProcessBuilder("sh", "-c", line)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }

    @Test
    void itWritesOverABackingFileThatAnotherHasOpenAndOutlivesItsOpener() throws Exception {
        run("qemu-img create -f qcow2 base 40M && qemu-io -c 'write -P 1 0 40M' base"
                + " && qemu-img create -f qcow2 -b base -F qcow2 ./top:1");
        run("qemu-img create -f qcow2 -b base -F qcow2 other");
        CompletableFuture<QemuImage> opened = new CompletableFuture<>();
        Thread opener = new Thread(() -> {
            try {
                opened.complete(QemuImage.open(directory.resolve("top:1")));
            } catch (IOException e) {
                opened.completeExceptionally(e);
            }
        });
        opener.start();
        opener.join();
        try (QemuImage other = QemuImage.open(directory.resolve("other"));
                QemuImage image = opened.join()) {
            for (int i = 0; i < 40; i++) {
                image.write(4096 + i % 20 * 4096, ByteBuffer.allocate(4096));
            }
            image.write(4096, ByteBuffer.wrap("x".repeat(8192).getBytes(US_ASCII), 4096, 4096));
            image.zero(8192, 20 << 20);
            ByteBuffer read = ByteBuffer.allocate(2);
            image.read(4095, read);
            assertThat(read.array()).containsExactly(1, 'x');
            other.read(4095, read.clear());
            assertThat(read.array()).containsExactly(1, 1);
            assertThatThrownBy(() -> image.zero(40 << 20, 1)).hasMessageContaining("only 41943040 bytes");
            image.flush();
        }
        run(
                "qemu-io -c 'read -P 1 0 4k' -c 'read -P 120 4k 4k' -c 'read -P 0 8k 20M' -c 'read -P 1 20488k 1M' ./top:1 && qemu-img check ./top:1");
    }

    @Test
    void aFileThatIsNoImageIsNamed() throws IOException {
        Path file = Files.writeString(directory.resolve("text"), "hello");
        assertThatThrownBy(() -> QemuImage.open(file)).hasMessageContainingAll(file.toString(), "not in qcow2 format");
    }

    @Test
    void theServerEndsWhenItsParentIsKilled() throws Exception {
        run("qemu-img create -f qcow2 image 1M");
        Process parent = new ProcessBuilder(
                        ProcessHandle.current().info().command().orElseThrow(),
                        "-cp",
                        System.getProperty("java.class.path"),
                        Holder.class.getName(),
                        directory.resolve("image").toString())
                .start();
        try {
            assertThat(parent.inputReader().readLine()).isEqualTo("open");
            Path command = Path.of(
                    "/proc/" + parent.children().findFirst().orElseThrow().pid() + "/cmdline");
            assertThat(command).content().contains("qemu-nbd");
            parent.destroyForcibly();
            // A zombie has no command line.
            await().ignoreExceptions().until(() -> !Files.exists(command) || Files.readAllBytes(command).length == 0);
        } finally {
            parent.destroyForcibly();
        }
    }

    static final class Holder {
        private Holder() {}

        public static void main(String[] arguments) throws IOException {
            try (QemuImage image = QemuImage.open(Path.of(arguments[0]))) {
                image.flush();
                System.out.println("open");
                System.in.readAllBytes();
            }
        }
    }
}
