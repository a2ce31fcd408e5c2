package dev.holdfast.host.file;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class TextFilesTest {
    private static final String TEXT = "größe = 1\r\nname = 日本\r\n";

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
    void aByteOrderMarkNamesTheEncodingAndIsDropped(String encoding) throws IOException {
        assertThat(read(("\uFEFF" + TEXT).getBytes(encoding))).isEqualTo(TEXT);
        assertThat(read("\uFEFF".getBytes(encoding))).isEmpty();
    }

    @Test
    void textWithoutAMarkIsUtf8HoweverShort() throws IOException {
        for (String text : List.of(TEXT, "", "a", "ö")) {
            assertThat(read(text.getBytes(UTF_8))).isEqualTo(text);
        }
        assertThat(read("größe".getBytes(ISO_8859_1))).startsWith("gr" + TextFiles.UNDECODABLE);
    }

    @Test
    void aFileOverTheLimitIsRefusedAndNotCutShort() throws IOException {
        assertThat(read(new byte[1024])).hasSize(1024);
        assertThatThrownBy(() -> read(new byte[1025])).hasMessageContaining("larger than 1 KiB");
    }

    @Test
    void aTokenThatAShellCopiedFromAWindowsFileIsTheSameToken() {
        assertThat(TokenFile.parse("\uFEFFabc\r\n")).contains("abc");
        assertThat(TokenFile.parse("two words")).isEmpty();
    }

    private String read(byte[] saved) throws IOException {
        return TextFiles.read(Files.write(directory.resolve("file"), saved), 1);
    }
}
