package dev.holdfast.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.holdfast.api.json.Json;
import dev.holdfast.cli.program.ExitCode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Reads the target that format 4 wrote, which every later build must still read. */
final class OfflineBackupsTest extends CliFixture {
    private static final Path SAMPLE = Path.of("../../src/test/resources/format-4/backup-target");
    private static final int SIZE = 80 << 20;

    private Path target;

    @BeforeEach
    void copySample() throws IOException {
        target = home.resolve("target");
        try (Stream<Path> files = Files.walk(SAMPLE)) {
            for (Path file : files.toList()) {
                Files.copy(file, target.resolve(SAMPLE.relativize(file)));
            }
        }
        environment.put("HOLDFAST_BACKUP_PASSPHRASE", "sample");
    }

    /** Or the commands' shutdown hooks would keep this JVM from ending. */
    @AfterEach
    void finish() {
        stop.finished(0);
    }

    /** What the sample's newest backup holds. */
    private Path expected() throws IOException {
        Path file = home.resolve("expected");
        try (FileChannel channel = FileChannel.open(file, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
            channel.write(ByteBuffer.wrap("monday..".repeat(25_600).getBytes(US_ASCII)), 0);
            channel.write(ByteBuffer.wrap("tuesday.".repeat(4096).getBytes(US_ASCII)), 8192);
            channel.write(ByteBuffer.wrap("the end.".getBytes(US_ASCII)), SIZE - 8);
        }
        return file;
    }

    @Test
    void aTargetIsListedWithAPassphraseFromAWindowsFile() throws IOException {
        environment.put("HOLDFAST_BACKUP_PASSPHRASE", "wrong");
        assertOneLine(run("backup list --url " + target), ExitCode.NOT_AUTHORISED, "passphrase", target.toString());
        Path file = Files.writeString(home.resolve("passphrase"), "\uFEFFsample\r\n");
        Result listed = run("backup list -o json --url FILE://" + target + "/ --passphrase-file " + file);
        assertThat(listed.status()).as(listed.err()).isZero();
        assertThat(Json.MAPPER.readTree(listed.out()).path("items"))
                .singleElement()
                .satisfies(backup -> {
                    assertThat(backup.path("name").asText()).isEqualTo("tuesday");
                    assertThat(backup.path("labels").path("app").asText()).isEqualTo("db");
                    assertThat(backup.path("sizeBytes").asLong()).isEqualTo(SIZE);
                });
    }

    @Test
    void aBackupBecomesASparseRawOrQcow2Image() throws Exception {
        Path raw = Files.writeString(home.resolve("data.img"), "precious");
        assertOneLine(run("backup export --url " + target + " data@tuesday " + raw), ExitCode.BAD_INPUT, "--force");
        assertThat(run("backup export --url " + target + " data " + raw + " --force")
                        .out())
                .contains("data@tuesday", "(raw)");
        assertThat(Files.mismatch(raw, expected())).isEqualTo(-1);
        assertThat(Integer.parseInt(tool("stat", "-c", "%b", raw.toString()).strip()))
                .isLessThan(2048);

        Path qcow2 = home.resolve("data.qcow2");
        assertThat(run("backup export --url " + target + " data@tuesday " + qcow2)
                        .status())
                .isZero();
        assertThat(tool("qemu-img", "compare", "-f", "qcow2", "-F", "raw", qcow2.toString(), raw.toString()))
                .contains("identical");
    }

    @Test
    void damageIsNamedAndLeavesNoImage() throws IOException {
        assertThat(run("backup verify data@tuesday --url " + target).out()).contains("is whole");
        Path pack;
        try (Stream<Path> files = Files.walk(target)) {
            pack = files.filter(file -> file.toString().endsWith(".pack"))
                    .findFirst()
                    .orElseThrow();
        }
        Files.write(pack, new byte[1], StandardOpenOption.APPEND);
        Path out = Files.createDirectory(home.resolve("out"));
        Result result = run("backup export --url " + target + " data " + out.resolve("data.img"));
        assertThat(result.status()).isEqualTo(ExitCode.FAILED.status());
        assertThat(result.err()).contains(target.relativize(pack).toString(), "altered");
        assertThat(out).isEmptyDirectory();
    }

    @Test
    void whatIsNotThereIsNamed() {
        assertOneLine(run("backup verify data@monday --url " + target), ExitCode.NOT_FOUND, "data@monday");
        assertOneLine(run("backup list --url " + home), ExitCode.NOT_FOUND, "no backup target");
        assertOneLine(run("backup export data " + home.resolve("x")), ExitCode.BAD_INPUT, "--url");
        assertOneLine(run("backup list --endpoint https://s3.example.com"), ExitCode.BAD_INPUT, "--url");
        assertOneLine(run("backup list --target nas --url " + target), ExitCode.BAD_INPUT, "--target");
    }

    private static String tool(String... command) throws IOException {
        return new String(
                new ProcessBuilder(command)
                        .redirectErrorStream(true)
                        .start()
                        .getInputStream()
                        .readAllBytes(),
                UTF_8);
    }
}
