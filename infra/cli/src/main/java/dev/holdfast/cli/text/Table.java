package dev.holdfast.cli.text;

import dev.holdfast.cli.program.Terminal;
import dev.holdfast.commands.value.TypeNames;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Rows in aligned columns. An absent value is a dash, so that {@code awk} counts the same fields in every row. */
public final class Table {
    private static final int GAP = 2;
    private static final Set<String> AGES = Set.of("AGE", "BEHIND");

    private final List<List<String>> rows = new ArrayList<>();

    /** A column's name, and what it shows of an item. */
    public record Column<T>(String name, Function<T, @Nullable Object> cell) {}

    /** A row of the columns' names, and then one for each item. */
    @SafeVarargs
    public static <T> Table of(List<T> items, Column<T>... columns) {
        List<Column<T>> all = List.of(columns);
        Table table = new Table().row(all.stream().map(Column::name).toArray());
        items.forEach(item ->
                table.row(all.stream().map(column -> column.cell().apply(item)).toArray()));
        return table;
    }

    public Table row(@Nullable Object... cells) {
        rows.add(Arrays.stream(cells).map(Table::cell).toList());
        return this;
    }

    /** A row of a description, left out if it has nothing to say. */
    public Table field(String name, @Nullable Object value) {
        return value == null || value.toString().isEmpty() ? this : row(name + ":", value);
    }

    public List<String> lines() {
        int[] widths = new int[rows.stream().mapToInt(List::size).max().orElse(0)];
        for (List<String> row : rows) {
            for (int column = 0; column < row.size(); column++) {
                widths[column] = Math.max(widths[column], row.get(column).length());
            }
        }
        return rows.stream().map(row -> align(row, widths)).toList();
    }

    /** The cells of a row but its ages, which change by themselves. Row 0 has the column names. */
    public List<String> ageless(int row) {
        return IntStream.range(0, rows.get(row).size())
                .filter(column -> !AGES.contains(rows.get(0).get(column)))
                .mapToObj(rows.get(row)::get)
                .toList();
    }

    /** This table, an empty line, and another. */
    public List<String> above(Table other) {
        return Stream.of(lines(), List.of(""), other.lines())
                .flatMap(List::stream)
                .toList();
    }

    private static String align(List<String> row, int[] widths) {
        StringBuilder line = new StringBuilder();
        for (int column = 0; column < row.size(); column++) {
            String cell = row.get(column);
            line.append(cell).append(" ".repeat(widths[column] - cell.length() + GAP));
        }
        return line.toString().stripTrailing();
    }

    private static String cell(@Nullable Object value) {
        if (value instanceof Boolean yes) {
            return yes ? "yes" : "no";
        } else if (value instanceof Enum<?> constant) {
            return TypeNames.spell(constant);
        }
        return value == null || value.toString().isEmpty() ? "-" : Terminal.printable(value.toString());
    }
}
