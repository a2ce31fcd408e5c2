package dev.holdfast.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class VerifyingWriterTest {
    private static List<String> report(int writes) {
        return List.of(
                "{",
                "  \"jobs\" : [",
                "    {",
                "\"error\": 5, \"write\": {\"total_ios\": " + writes + "}",
                "    }",
                "  ]",
                "}");
    }

    @Property(seed = "1")
    void theLastWholeReportCountsWhereverTheOutputIsCut(@ForAll @IntRange(max = 15) int lines) {
        List<String> output = Stream.of(List.of("fio: connected to NBD server"), report(1), report(2))
                .flatMap(List::stream)
                .toList();
        int whole = Math.max(0, lines - 1) / report(0).size();

        assertThat(VerifyingWriter.lastReport(output.subList(0, lines)))
                .isEqualTo(new VerifyingWriter.Report(whole, 0, whole == 0 ? 0 : 5));
    }
}
