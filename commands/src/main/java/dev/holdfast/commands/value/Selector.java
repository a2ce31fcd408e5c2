package dev.holdfast.commands.value;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A label selector as Kubernetes writes it: {@code team=search,tier!=cold,env in (a,b),backup,!scratch}. All terms must hold. */
public record Selector(String value) implements Text {

    private static final int LONGEST = 4096;
    private static final String KEY = "([^\\s=!,()]++)";
    private static final Pattern COMMA_BETWEEN_TERMS = Pattern.compile(",(?![^()]*+\\))");
    private static final Pattern PRESENCE = Pattern.compile("(!?)\\s*+" + KEY);
    private static final Pattern EQUALITY = Pattern.compile(KEY + "\\s*+(!=|==?)\\s*+(.*)");
    private static final Pattern MEMBERSHIP = Pattern.compile(KEY + "\\s++(?i:(not)?in)\\s*+\\(([^()]++)\\)");

    /** An empty one is refused: it is an unset shell variable, and would select everything for the next command in the pipe. */
    public Selector {
        if (value.length() > LONGEST) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "The selector is too long.", "Keep it within " + LONGEST + " characters.");
        }
        value = value.strip();
        if (value.codePoints()
                .anyMatch(point -> point != '\t'
                        && (Character.isISOControl(point) || Character.getType(point) == Character.SURROGATE))) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "The selector has a control character.", "Separate its terms with commas.");
        }
        parse(value);
    }

    public static Selector allOf(List<Selector> selectors) {
        return new Selector(selectors.stream().map(Selector::value).collect(Collectors.joining(",")));
    }

    /** The items that match every selector that was given. */
    public static <T> List<T> select(
            @Nullable List<Selector> selectors, List<T> items, Function<T, Map<String, String>> labels) {
        return selectors == null
                ? items
                : items.stream()
                        .filter(item -> selectors.stream().allMatch(each -> each.matches(labels.apply(item))))
                        .toList();
    }

    public boolean matches(Map<String, String> labels) {
        return parse(value).stream().allMatch(term -> term.test(labels));
    }

    @Override
    public String toString() {
        return value;
    }

    private static List<Predicate<Map<String, String>>> parse(String text) {
        return Arrays.stream(COMMA_BETWEEN_TERMS.split(text, -1))
                .map(String::strip)
                .map(Selector::term)
                .toList();
    }

    private static Predicate<Map<String, String>> term(String text) {
        Matcher presence = PRESENCE.matcher(text);
        Matcher equality = EQUALITY.matcher(text);
        Matcher membership = MEMBERSHIP.matcher(text);
        if (presence.matches()) {
            return labels ->
                    labels.containsKey(presence.group(2)) == presence.group(1).isEmpty();
        } else if (equality.matches()) {
            boolean wanted = !equality.group(2).equals("!=");
            return among(equality.group(1), List.of(equality.group(3)), wanted);
        } else if (membership.matches()) {
            Stream<String> values = Arrays.stream(membership.group(3).split(",", -1));
            return among(membership.group(1), values.map(String::strip).toList(), membership.group(2) == null);
        }
        throw RefusalCode.INVALID_VALUE.exception(
                Refusal.quote(text) + " is not a term of a selector.",
                "Write key=value, key!=value, key, !key, key in (a,b) or key notin (a,b).");
    }

    private static Predicate<Map<String, String>> among(String key, List<String> values, boolean wanted) {
        return labels -> (labels.containsKey(key) && values.contains(labels.get(key))) == wanted;
    }
}
