package dev.holdfast.agent.store;

import dev.holdfast.commands.id.DiskId;
import dev.holdfast.commands.node.Disk;
import dev.holdfast.commands.value.Size;
import dev.holdfast.host.process.Deadline;
import dev.holdfast.host.process.ProgramRunner;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What each disk offers. Without a capacity of its own, that is what its replicas take and what is still free, less a headroom. */
public final class DiskCapacities {

    /** For qcow2's tables, the files beside the layers, and what a client writes while its snapshot is being taken. */
    private static final int HEADROOM_PERCENT = 1;

    /** By default a kubelet evicts pods below 15% free. There it also starts to delete images, until 20% is free. */
    private static final int KUBELET_PERCENT = 20;

    /** Each change is an event, so a capacity stays until it is wrong by half of the headroom. */
    private static final int TOLERATED_SHARE = 200;

    private static final List<File> KUBELET_PLACES = List.of(new File("/"), new File("/var/lib/kubelet"));
    private static final Duration PAUSE = Duration.ofMinutes(1);
    private static final int FILES_PER_CALL = 500;
    private static final Pattern TOTAL = Pattern.compile("(\\d+)\ttotal\\s*$");

    private record Offer(Size size, Deadline stale) {}

    private final @Nullable Size fallback;
    private final Map<DiskId, Offer> offers = new HashMap<>();

    /** {@code fallback} is the capacity of each disk that names none. */
    public DiskCapacities(@Nullable Size fallback) {
        this.fallback = fallback;
    }

    /** Each disk that is there. */
    public synchronized List<Disk> describe(Disks disks) throws IOException {
        List<Disk> described = new ArrayList<>();
        for (DiskDirectory disk : disks.present()) {
            Size given = disk.capacity() != null ? disk.capacity() : fallback;
            described.add(new Disk(disk.id(), given != null ? given : offerOf(disk)));
        }
        return described;
    }

    /** In a container, the root is another mount of the file system that holds the images. So file systems are compared by their size. */
    public static Size leftForKubelet(Path disk) {
        long total = disk.toFile().getTotalSpace();
        return KUBELET_PLACES.stream().anyMatch(place -> place.getTotalSpace() == total)
                ? new Size(total).percent(KUBELET_PERCENT)
                : Size.ZERO;
    }

    /** What these files and directories take. One that vanishes meanwhile takes nothing. */
    public static Size usedBy(List<Path> paths) throws IOException {
        Size used = Size.ZERO;
        for (int from = 0; from < paths.size(); from += FILES_PER_CALL) {
            Stream<String> some =
                    paths.stream().skip(from).limit(FILES_PER_CALL).map(Path::toString);
            String output = new ProgramRunner(Duration.ofMinutes(1))
                    .run(Stream.concat(Stream.of("du", "-scB1", "--"), some).toArray(String[]::new))
                    .output();
            Matcher total = TOTAL.matcher(output);
            if (!total.find()) {
                throw new IOException("du gave no total: " + ProgramRunner.lastLines(output.lines()));
            }
            used = used.plus(new Size(Long.parseLong(total.group(1))));
        }
        return used;
    }

    /** Clients write while the files are counted, so the truth lies between the figures for the free space before and after. */
    private Size offerOf(DiskDirectory disk) throws IOException {
        Offer last = offers.get(disk.id());
        if (last != null && !last.stale().passed()) {
            return last.size();
        }
        File place = disk.path().toFile();
        long before = place.getUsableSpace();
        Size used = usedBy(
                List.of(disk.path().resolve(DiskDirectory.REPLICAS), disk.path().resolve(DiskDirectory.SCRATCH)));
        long after = place.getUsableSpace();
        Size total = new Size(place.getTotalSpace());
        Size headroom = total.percent(HEADROOM_PERCENT).plus(leftForKubelet(disk.path()));
        Size least = used.plus(new Size(Math.min(before, after))).minus(headroom);
        long toleratedBytes = total.bytes() / TOLERATED_SHARE + Math.abs(before - after);
        Size size = last != null && Math.abs(last.size().bytes() - least.bytes()) <= toleratedBytes
                ? last.size()
                : Size.mebibytes(least.bytes() >> 20);
        offers.put(disk.id(), new Offer(size, Deadline.in(PAUSE)));
        return size;
    }
}
