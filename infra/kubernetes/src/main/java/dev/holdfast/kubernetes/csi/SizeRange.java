package dev.holdfast.kubernetes.csi;

import csi.v1.CapacityRange;
import dev.holdfast.commands.value.Size;
import dev.holdfast.commands.volume.VolumeSpec;
import io.grpc.Status;

/** The sizes that a request allows, in bytes. */
record SizeRange(long least, long most) {
    private static final long SECTOR_BYTES = 512;
    private static final long DEFAULT_BYTES = Size.gibibytes(1).bytes();

    /** In a range, zero means that there is no bound. */
    static SizeRange of(CapacityRange range) {
        long most = range.getLimitBytes() == 0 ? Long.MAX_VALUE : range.getLimitBytes();
        if (range.getRequiredBytes() < 0 || most < range.getRequiredBytes()) {
            throw GrpcCalls.invalid("capacity_range is negative, or its limit is below what it requires.");
        }
        return new SizeRange(range.getRequiredBytes(), most);
    }

    Size choose(Size smallest) {
        long ceiling = Math.min(most, VolumeSpec.MAX_SIZE.bytes()) / SECTOR_BYTES * SECTOR_BYTES;
        long wanted = Math.max(smallest.bytes(), least == 0 ? Math.min(DEFAULT_BYTES, ceiling) : least);
        if (wanted > ceiling) {
            throw GrpcCalls.failure(
                    Status.OUT_OF_RANGE,
                    "No size fits capacity_range. This volume can have %s to %s, in multiples of %d bytes."
                            .formatted(smallest, VolumeSpec.MAX_SIZE, SECTOR_BYTES));
        }
        return new Size((wanted + SECTOR_BYTES - 1) / SECTOR_BYTES * SECTOR_BYTES);
    }

    /** A claim may ask for less than its original has, if that was rounded up. Only a limit rules the larger size out. */
    Size chooseForCopy(Size original, Size smallest) {
        return new SizeRange(Math.max(least, original.bytes()), most)
                .choose(original.exceeds(smallest) ? original : smallest);
    }

    boolean allows(Size size) {
        return least <= size.bytes() && size.bytes() <= most;
    }
}
