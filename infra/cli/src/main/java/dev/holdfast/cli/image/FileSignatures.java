package dev.holdfast.cli.image;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.util.List;
import java.util.Optional;

/** Files that would otherwise be taken for raw images, and give a volume that nothing can use. */
final class FileSignatures {
    private static final String CONVERT = "Convert it with 'qemu-img convert -O qcow2' first";
    private static final String UNPACK = "Unpack it first";

    /** A negative offset counts from the end of the file. */
    record Signature(int offset, String magic, String what, String remedy) {}

    private static final List<Signature> KNOWN = List.of(
            new Signature(0, "KDMV", "a VMDK image", CONVERT),
            new Signature(0, "COWD", "a VMDK image", CONVERT),
            new Signature(0, "# Disk DescriptorFile", "a VMDK descriptor", CONVERT),
            new Signature(0, "vhdxfile", "a VHDX image", CONVERT),
            new Signature(0, "conectix", "a VHD image", CONVERT),
            new Signature(-512, "conectix", "a VHD image", CONVERT),
            new Signature(64, "\177\020\332\276", "a VDI image", CONVERT),
            new Signature(0, "QED\0", "a QED image", CONVERT),
            new Signature(0, "WithoutFreeSpace", "a Parallels image", CONVERT),
            new Signature(0, "WithouFreSpacExt", "a Parallels image", CONVERT),
            new Signature(-512, "koly\0\0\0\4", "a DMG image", CONVERT),
            new Signature(0, "LUKS\272\276", "encrypted with LUKS", "Decrypt it first"),
            new Signature(0, "\037\213\010", "compressed with gzip", UNPACK),
            new Signature(0, "\3757zXZ\0", "compressed with xz", UNPACK),
            new Signature(0, "\050\265\057\375", "compressed with zstd", UNPACK),
            new Signature(0, "\004\042\115\030", "compressed with lz4", UNPACK),
            new Signature(4, "1AY&SY", "compressed with bzip2", UNPACK),
            new Signature(0, "PK\3\4", "a zip archive", UNPACK),
            new Signature(0, "7z\274\257\047\034", "a 7z archive", UNPACK),
            new Signature(257, "ustar", "a tar or OVA archive", UNPACK));

    private FileSignatures() {}

    /** {@code head} and {@code tail} are the first and the last sector, or all of a shorter file. */
    static Optional<Signature> find(byte[] head, byte[] tail) {
        String start = new String(head, ISO_8859_1);
        String end = new String(tail, ISO_8859_1);
        return KNOWN.stream()
                .filter(each -> each.offset() < 0
                        ? end.startsWith(each.magic(), end.length() + each.offset())
                        : start.startsWith(each.magic(), each.offset()))
                .findFirst();
    }
}
