package dev.holdfast.cli.text;

import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.databind.ObjectWriter;
import dev.holdfast.api.json.Json;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.io.function.Uncheck;
import org.yaml.snakeyaml.DumperOptions;
import org.yaml.snakeyaml.DumperOptions.ScalarStyle;
import org.yaml.snakeyaml.Yaml;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.representer.Representer;

/** A value as the lines of an indented document. */
final class Documents {
    private Documents() {}

    static List<String> json(Object value) {
        Separators separators = Separators.createDefaultInstance()
                .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                .withObjectEmptySeparator("")
                .withArrayEmptySeparator("");
        ObjectWriter writer = Json.MAPPER.writer(
                new DefaultPrettyPrinter(separators).withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE));
        return Uncheck.get(() -> writer.writeValueAsString(value)).lines().toList();
    }

    static List<String> yaml(Object value) {
        DumperOptions options = new DumperOptions();
        options.setDefaultFlowStyle(DumperOptions.FlowStyle.BLOCK);
        options.setSplitLines(false);
        // The terminal's own escapes mean nothing outside double quotes, so YAML must do all the escaping.
        options.setAllowUnicode(false);
        options.setNonPrintableStyle(DumperOptions.NonPrintableStyle.ESCAPE);
        return new Yaml(new Quoting(options), options)
                .dump(Json.read(Json.write(value), Object.class))
                .lines()
                .toList();
    }

    /** Only the plainest words go bare, since readers disagree on whether {@code n}, {@code 0o17} or {@code 1_0} is text. */
    private static final class Quoting extends Representer {
        private static final Pattern BARE = Pattern.compile("[A-Za-z/][\\w./-]+");

        Quoting(DumperOptions options) {
            super(options);
            representers.put(String.class, value -> {
                String text = (String) value;
                return representScalar(
                        Tag.STR, text, BARE.matcher(text).matches() ? ScalarStyle.PLAIN : ScalarStyle.DOUBLE_QUOTED);
            });
        }
    }
}
