package dev.holdfast.server.http.common;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.server.support.Redaction;
import java.math.BigDecimal;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Reads query parameters and headers. */
public final class Parameters {
    static final Duration MAX_WAIT = Duration.ofMinutes(10);
    static final int DEFAULT_LIMIT = 100;
    static final int MAX_LIMIT = 1000;

    private static final int MAX_REASON_LENGTH = 1000;
    private static final String ENCODED = "UTF-8''";
    private static final Pattern BARE_NUMBER = Pattern.compile("^([\\d.]+)$");
    private static final Pattern DURATION_PART = Pattern.compile("\\G(\\d{1,12}(?:\\.\\d{1,9})?) ?(ms|s|m|h|d)");
    private static final Map<String, Integer> MILLIS =
            Map.of("ms", 1, "s", 1_000, "m", 60_000, "h", 3_600_000, "d", 86_400_000);

    private Parameters() {}

    /** Seconds, or parts such as {@code 1m30s}. */
    public static Duration wait(@Nullable String given) {
        return given == null ? Duration.ZERO : duration("wait", given, MAX_WAIT);
    }

    /** How long a token or a confirmation is to last. */
    public static Duration life(@Nullable String given, Duration otherwise, Duration most) {
        Duration life = given == null ? otherwise : duration("ttl", given, most);
        if (life.toSeconds() < 1) {
            throw invalid("ttl", String.valueOf(given), "Give at least 1s.");
        }
        return life;
    }

    public static boolean flag(String name, @Nullable String given) {
        if (given != null && !given.strip().matches("(?i)true|false")) {
            throw invalid(name, given, "Give true or false.");
        }
        return given != null && Boolean.parseBoolean(given.strip());
    }

    public static Duration duration(String name, String given, Duration most) {
        String text =
                BARE_NUMBER.matcher(given.strip().toLowerCase(Locale.ROOT)).replaceFirst("$1s");
        BigDecimal millis = BigDecimal.ZERO;
        int end = 0;
        for (Matcher part = DURATION_PART.matcher(text); part.find(); end = part.end()) {
            millis = millis.add(new BigDecimal(part.group(1))
                    .multiply(BigDecimal.valueOf(requireNonNull(MILLIS.get(part.group(2))))));
        }
        if (end == 0 || end < text.length() || millis.compareTo(BigDecimal.valueOf(most.toMillis())) > 0) {
            throw invalid(
                    name,
                    given,
                    "Give a duration of at most " + (most.toDays() > 1 ? most.toDays() + "d" : most.toMinutes() + "m")
                            + ", such as 30s, 500ms or 2m.");
        }
        return Duration.ofMillis(millis.longValue());
    }

    /** A larger limit gets the largest page there is; {@code next} leads to the rest. */
    public static int limit(@Nullable String given) {
        long limit = given == null ? DEFAULT_LIMIT : number("limit", given);
        if (limit == 0) {
            throw invalid("limit", "0", "Ask for 1 to " + MAX_LIMIT + " items.");
        }
        return (int) Math.min(limit, MAX_LIMIT);
    }

    public static long position(@Nullable String after) {
        return after == null || after.isEmpty() ? 0 : number("after", after);
    }

    /** Names sort as ASCII, so any printable text marks a place among them. */
    public static String afterName(@Nullable String after) {
        if (after != null && !after.matches("[ -~]*")) {
            throw invalid("after", after, "Pass the 'next' of the page before.");
        }
        return after == null ? "" : after.toLowerCase(Locale.ROOT);
    }

    /** Plain text in UTF-8, or RFC 8187's {@code UTF-8''} and percent-encoding. */
    public static @Nullable String reason(@Nullable String header) {
        if (header == null || header.isBlank()) {
            return null;
        }
        // The HTTP server reads header bytes as Latin-1.
        String text = new String(header.getBytes(ISO_8859_1), UTF_8);
        try {
            if (text.regionMatches(true, 0, ENCODED, 0, ENCODED.length())) {
                text = URLDecoder.decode(text.substring(ENCODED.length()).replace("+", "%2B"), UTF_8);
            }
        } catch (IllegalArgumentException e) {
            throw invalid("Holdfast-Reason", header, "After " + ENCODED + ", write each '%' with two hex digits.");
        }
        if (text.length() > MAX_REASON_LENGTH) {
            throw invalid("Holdfast-Reason", text, "Use at most " + MAX_REASON_LENGTH + " characters.");
        }
        return Redaction.ofTokens(text).replaceAll("\\p{Cc}+", " ").strip();
    }

    public static RefusedException invalid(String name, String given, String hint) {
        return RefusalCode.INVALID_VALUE.exception(name + " cannot be " + Refusal.quote(given) + ".", hint);
    }

    private static long number(String name, String given) {
        if (!given.strip().matches("\\d{1,18}")) {
            throw invalid(name, given, "Give a whole number that is not negative.");
        }
        return Long.parseLong(given.strip());
    }

    /** Values separated by commas, in any letter case. */
    public static <E extends Enum<E>> List<E> choices(String name, @Nullable String given, Class<E> type) {
        List<E> all = List.of(type.getEnumConstants());
        return parts(given)
                .map(part -> all.stream()
                        .filter(each -> TypeNames.spell(each).equalsIgnoreCase(part))
                        .findFirst()
                        .orElseThrow(() -> invalid(
                                name,
                                part,
                                "Give some of "
                                        + all.stream().map(TypeNames::spell).collect(Collectors.joining(", ")) + ".")))
                .distinct()
                .toList();
    }

    public static Stream<String> parts(@Nullable String given) {
        return given == null ? Stream.empty() : Stream.of(given.split(",", -1)).map(String::strip);
    }

    public static boolean newestFirst(@Nullable String order) {
        if (order != null && !order.strip().matches("(?i)newest|oldest")) {
            throw invalid("order", order, "Give oldest or newest.");
        }
        return order != null && order.strip().equalsIgnoreCase("newest");
    }
}
