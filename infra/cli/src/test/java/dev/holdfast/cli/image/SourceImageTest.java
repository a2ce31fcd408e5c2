package dev.holdfast.cli.image;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.holdfast.cli.program.Context;
import dev.holdfast.cli.program.Failure;
import dev.holdfast.cli.program.StopSignal;
import dev.holdfast.cli.program.Terminal;
import dev.holdfast.commands.value.Size;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Real images, made by {@code qemu-img}. */
class SourceImageTest {
    @TempDir
    Path directory;

    private final StringWriter notes = new StringWriter();
    private final Context context = new Context(
            new Terminal(new PrintWriter(notes), new PrintWriter(notes)), Map.of(), "holdfast", new StopSignal());

    @ParameterizedTest
    @ValueSource(
            strings = {
                "compat=0.10",
                "cluster_size=512",
                "extended_l2=on",
                "preallocation=metadata",
                "compression_type=zstd"
            })
    void aQcow2ImageIsKnownByItsHeader(String options) throws Exception {
        shell("qemu-img create -f qcow2 -o " + options + " disk.img 3M && qemu-io -c 'write 1M 4k' disk.img");

        assertThat(inspect("disk.img", null))
                .extracting(SourceImage::format, SourceImage::size)
                .containsExactly(ImageFormat.QCOW2, Size.mebibytes(3));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
        x       | qemu-img create -f qcow2 -u -F raw -b missing x 1M                                 | names a backing file
        x       | qemu-img create -f qcow2 -o data_file=data x 1M && rm data                         | names a data file
        x       | qemu-img create --object secret,id=s,data=p -f qcow2 -o encrypt.format=aes,encrypt.key-secret=s x 1M | is encrypted
        x       | qemu-img create -f qcow x 1M                                                       | version 1
        x       | qemu-img create -f vmdk x 1M                                                       | VMDK
        x       | qemu-img create -f vmdk -o subformat=monolithicFlat x 1M                           | VMDK descriptor
        x       | qemu-img create -f vdi x 1M                                                        | VDI
        x       | qemu-img create -f vhdx x 1M                                                       | VHDX
        x       | qemu-img create -f qed x 1M                                                        | QED
        x       | qemu-img create -f parallels x 1M                                                  | Parallels
        x       | qemu-img create -f vpc -o subformat=fixed x 1M                                     | VHD
        x       | gzip < good > x                                                                    | gzip
        x       | tar cf x good                                                                      | tar
        x       | head -c 50 good > x                                                                | cut short
        x       | head -c 100000 good > x                                                            | cut short
        x       | head -c -100 good > x                                                              | cut short
        x       | qemu-img create -f qcow2 x 2M && qemu-io -c 'write -z 0 64k' x && truncate -s -100 x | cut short
        x       | cp good x && dd if=/dev/zero of=x bs=64k seek=2 count=1 conv=notrunc               | is damaged
        x.qcow2 | tail -c +2 good > x.qcow2                                                          | does not begin as
        x.RAW   | cp good x.RAW                                                                      | Say which it is
        x       | touch x                                                                            | is empty
        x       | mkfifo x                                                                           | neither a file nor
        x       | true                                                                               | No such file
        """)
    void whatCannotBeImportedAsItIsIsRefused(String name, String recipe, String words) throws Exception {
        shell("qemu-img create -f qcow2 good 2M && qemu-io -c 'write 0 128k' good && " + recipe);

        assertThatThrownBy(() -> inspect(name, null))
                .isInstanceOf(Failure.class)
                .hasMessageContaining(words);
    }

    /** Unlike a conversion, {@code qemu-io} leaves the last sector short. */
    @ParameterizedTest
    @ValueSource(
            strings = {"compat=0.10", "cluster_size=1k", "cluster_size=2M", "extended_l2=on", "compression_type=zstd"})
    void aCompressedImageThatIsCutEvenWithinItsLastSectorIsRefused(String options) throws Exception {
        byte[] noise = new byte[3 << 19];
        new Random(1).nextBytes(noise);
        Files.write(directory.resolve("text"), Base64.getEncoder().encode(noise));
        int bytes = options.equals("cluster_size=1k") ? 128 << 10 : 2 << 20;
        shell("qemu-img create -f qcow2 -o " + options + " x 4M && qemu-io -c 'write -c -s text 2M " + bytes + "' x");
        long whole = Files.size(directory.resolve("x"));

        assertThat(whole % 512).isNotZero();
        assertThat(inspect("x", null).size()).isEqualTo(Size.mebibytes(4));
        // The very last bytes of a deflate stream only mark its end.
        for (long left : List.of(
                whole - 4, Math.min(whole - 4, whole / 512 * 512 + 1), Math.min(whole - 4, whole / 512 * 512))) {
            shell("truncate -s " + left + " x");
            assertThatThrownBy(() -> inspect("x", null)).hasMessageContaining("cut short");
        }
    }

    @Test
    void aFileThatIsSaidToBeRawIsRawWhateverItHoldsOrIsCalled() throws Exception {
        String name = "json:{\"driver\":\"null-co\"},a=b %s\n.qcow2";
        shell("qemu-img create -f qcow2 -u -F raw -b missing x 1G && truncate -s 1000000 x");
        Files.move(directory.resolve("x"), directory.resolve(name));

        assertThat(inspect(name, ImageFormat.RAW).size()).isEqualTo(new Size(1_000_448));
        assertThat(notes.toString()).contains("filled up with zeros");
    }

    @Test
    void noHeaderThatNamesAnotherFilePassesWhateverElseItHolds() {
        Random random = new Random(1);
        for (int round = 0; round < 10_000; round++) {
            ByteBuffer header = ByteBuffer.allocate(512).putInt(0x514649fb).putInt(3);
            for (int changes = random.nextInt(4); changes > 0; changes--) {
                header.put(8 + random.nextInt(96), (byte) random.nextInt());
            }
            boolean names = header.getLong(8) != 0 || (header.get(79) & 4) != 0;

            assertThat(Qcow2Header.objection(header.array(), 1 << 20)
                            .filter(text -> text.startsWith("names a"))
                            .isPresent())
                    .isEqualTo(names);
            assertThat(Qcow2Header.objection(Arrays.copyOf(header.array(), random.nextInt(72)), 72))
                    .isPresent();
        }
    }

    private SourceImage inspect(String name, ImageFormat format) {
        return SourceImage.inspect(context, directory.resolve(name), format);
    }

    private void shell(String script) throws Exception {
        Process shell = new ProcessBuilder("sh", "-c", script)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(shell.getInputStream().readAllBytes(), UTF_8);
        assertThat(shell.waitFor()).as(output).isZero();
    }
}
