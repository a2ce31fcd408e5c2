package benchmark;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import system.harness.FileTree;
import system.harness.Pid;

/** The CPU time that groups of processes take from its making on, with that of the children that they have waited for. */
final class CpuProfile {
    /** The kernel shows its times in hundredths of a second, whatever its own tick. */
    private static final double MICROSECONDS_PER_TICK = 10_000;

    private static final int USER_TIME = 11;
    private static final int CHILDRENS_SYSTEM_TIME = 14;

    private final Map<String, Supplier<List<Pid>>> groups;
    private final Map<String, Long> start;

    CpuProfile(Map<String, Supplier<List<Pid>>> groups) {
        this.groups = groups;
        this.start = ticks();
    }

    /** In microseconds for each unit of work, the largest first. */
    String per(double units) {
        Map<String, Long> taken = ticks();
        taken.replaceAll((name, ticks) -> ticks - start.get(name));
        return taken.entrySet().stream()
                .sorted(Map.Entry.<String, Long>comparingByValue().reversed())
                .map(group -> Report.text("%s %,.0f", group.getKey(), group.getValue() * MICROSECONDS_PER_TICK / units))
                .collect(joining(", "));
    }

    private Map<String, Long> ticks() {
        Map<String, Long> ticks = new LinkedHashMap<>();
        groups.forEach((name, pids) -> ticks.put(
                name, pids.get().stream().mapToLong(CpuProfile::ticksOf).sum()));
        long named = ticks.values().stream().mapToLong(Long::longValue).sum();
        ticks.put("kernel threads and others", ticksOfMachine() - named);
        return ticks;
    }

    private static long ticksOf(Pid pid) {
        String stat = FileTree.text(Path.of("/proc/" + pid.value() + "/stat"));
        String[] fields = stat.substring(stat.lastIndexOf(')') + 1).strip().split(" ", -1);
        return stat.isEmpty()
                ? 0
                : IntStream.rangeClosed(USER_TIME, CHILDRENS_SYSTEM_TIME)
                        .mapToLong(field -> Long.parseLong(fields[field]))
                        .sum();
    }

    /** Its user, nice, system, interrupt and soft interrupt times. */
    private static long ticksOfMachine() {
        String[] fields = FileTree.text(Path.of("/proc/stat")).split("\\s+", -1);
        return IntStream.of(1, 2, 3, 6, 7)
                .mapToLong(field -> Long.parseLong(fields[field]))
                .sum();
    }
}
