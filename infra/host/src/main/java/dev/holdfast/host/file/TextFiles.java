package dev.holdfast.host.file;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.function.Uncheck;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.XmlStreamReader;

/** Text as editors and shells save it: UTF-8, or whatever its byte-order mark names. Windows PowerShell writes UTF-16. */
public final class TextFiles {
    /** Stands in the text for bytes that are not of its encoding. */
    public static final String UNDECODABLE = "\uFFFD";

    private TextFiles() {}

    /** Despite its name, the library's reader takes any text. */
    public static Reader reader(InputStream in) throws IOException {
        return XmlStreamReader.builder().setInputStream(in).setCharset(UTF_8).get();
    }

    public static String read(Path file, int maxKibibytes) throws IOException {
        try (InputStream in = Files.newInputStream(file)) {
            byte[] bytes = in.readNBytes((maxKibibytes << 10) + 1);
            if (bytes.length > maxKibibytes << 10) {
                throw new IOException("It is larger than " + maxKibibytes + " KiB");
            }
            return decode(bytes);
        }
    }

    public static String decode(byte[] bytes) throws IOException {
        return IOUtils.toString(reader(new ByteArrayInputStream(bytes)));
    }

    /** For a file that is written back byte for byte, and for a value that a shell has copied from a file. */
    public static byte[] withoutMark(byte[] bytes) {
        return Uncheck.get(
                () -> BOMInputStream.builder().setByteArray(bytes).get().readAllBytes());
    }

    public static String withoutMark(String text) {
        return new String(withoutMark(text.getBytes(UTF_8)), UTF_8);
    }
}
