package model;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import system.harness.FileTree;
import system.harness.Program;
import system.harness.Sandbox;

/** The models keep their promises at small sizes, and break one without any of their guards. */
final class ModelIT {
    private static final Path ROOT = Path.of(System.getProperty("holdfast.root"));
    private static final Pattern GUARD = Pattern.compile("(?m)^#define ([A-Z_]+) \\d+ +/\\*");

    /** A guard is cut at its model's first size, unless it is among the {@code guards} of a later one. */
    record Size(String model, List<String> bounds, Set<String> guards) {
        Size(String model, String bounds, String... guards) {
            this(model, List.of(bounds.split(" ")), Set.of(guards));
        }

        @Override
        public String toString() {
            return model + " " + bounds;
        }
    }

    static List<Size> sizes() {
        return List.of(
                new Size("membership", "REPLICAS=4 ENGINES=1"),
                new Size("membership", "LOSSES=0", "CLOSE_BEFORE_START", "DROPS_OF_THIS_EPOCH", "SEAT_AT_ORDER"),
                new Size("membership", "REPLICAS=4 MEMBERS=2 ENGINES=1 COPIES=2 LOSSES=0", "NO_SPLICE_AFTER_DROP"),
                new Size("map", "ENGINES=2"),
                new Size("map", "ENGINES=3 COPIES=0 CRASHES=0", "STORE_AT_START", "CLEAN_AFTER_RESYNC"),
                new Size("votes", "REPLICAS=5"));
    }

    record Cut(Size size, String guard) {}

    static Stream<Cut> cuts() {
        return sizes().stream().map(Size::model).distinct().flatMap(ModelIT::cutsOf);
    }

    private static Stream<Cut> cutsOf(String model) {
        List<Size> sizes =
                sizes().stream().filter(size -> size.model().equals(model)).toList();
        List<String> guards = GUARD.matcher(FileTree.text(ROOT.resolve("src/test/model/" + model + ".pml")))
                .results()
                .map(match -> match.group(1))
                .toList();
        assertThat(guards).as("the guards of %s", model).isNotEmpty();
        return guards.stream()
                .map(guard -> new Cut(
                        sizes.stream()
                                .filter(size -> size.guards().contains(guard))
                                .findFirst()
                                .orElse(sizes.get(0)),
                        guard));
    }

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    @ParameterizedTest
    @MethodSource("sizes")
    void everyStateKeepsThePromises(Size size) {
        assertThat(check(size).succeed()).matches("No violation in \\d{4,} states.\n");
    }

    @ParameterizedTest
    @MethodSource("cuts")
    void aPromiseBreaksWithout(Cut cut) {
        Program check = check(cut.size(), "CUT=" + cut.guard());

        assertThat(check.awaitExit()).as(check::output).isEqualTo(1);
        assertThat(check.printed()).contains("assertion violated");
    }

    @Test
    void aMisspeltGuardIsRefused() {
        Program check = check(sizes().get(0), "CUT=FENSE");

        assertThat(check.awaitExit()).isEqualTo(2);
        assertThat(check.output()).contains("has nothing for -DCUT=FENSE");
    }

    private Program check(Size size, String... more) {
        Stream<String> switches =
                Stream.concat(size.bounds().stream(), Stream.of(more)).map(each -> "-D" + each);
        return sandbox.start(
                Stream.concat(Stream.of(ROOT.resolve("scripts/model").toString(), size.model()), switches)
                        .toList());
    }
}
