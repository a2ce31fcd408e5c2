package dev.holdfast.commands.value;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A number of bytes. */
public record Size(long bytes) {
    public static final Size ZERO = new Size(0);

    private static final String UNITS = "KMGTPE";
    private static final Pattern QUANTITY = Pattern.compile(
            "\\+?(\\d{1,20}(?:\\.\\d{1,20})?(?:e\\+?\\d{1,2})?)\\h*(?:([kmgtpe])(i?))?(b?)", Pattern.CASE_INSENSITIVE);
    private static final String HINT = "Give a number of bytes, or a quantity such as 512Mi, 10Gi or 1.5Ti.";

    public Size {
        if (bytes < 0) {
            throw invalid(bytes + " bytes is a negative size.", HINT);
        }
    }

    public static Size mebibytes(long count) {
        return new Size(Math.multiplyExact(count, 1L << 20));
    }

    public static Size gibibytes(long count) {
        return new Size(Math.multiplyExact(count, 1L << 30));
    }

    /** Reads bytes or a Kubernetes quantity, in any letter case, with or without a {@code B}. {@code Gi} is 2^30 and {@code G} is 10^9. */
    public static Size parse(String text) {
        Matcher match = QUANTITY.matcher(text.strip());
        if (!match.matches()) {
            throw invalid(
                    Refusal.quote(text) + " is not a size.",
                    text.contains(",") ? "A comma could mark thousands or a fraction: write 1500Mi or 1.5Gi." : HINT);
        }
        String number = match.group(1);
        String unit = match.group(2);
        BigDecimal bytes = new BigDecimal(number);
        if (unit != null) {
            boolean binary = !match.group(3).isEmpty();
            if (unit.equals("m") && !binary && match.group(4).isEmpty()) {
                throw invalid(
                        Refusal.quote(text) + " is ambiguous: in a Kubernetes quantity, 'm' means thousandths.",
                        "Write " + number + "Mi for mebibytes or " + number + "M for megabytes.");
            }
            int power = UNITS.indexOf(unit.toUpperCase(Locale.ROOT)) + 1;
            bytes = bytes.multiply(BigDecimal.valueOf(binary ? 1024 : 1000).pow(power));
        } else if (bytes.stripTrailingZeros().scale() > 0) {
            throw invalid(Refusal.quote(text) + " is a fraction of a byte.", HINT);
        }
        BigInteger whole = bytes.setScale(0, RoundingMode.CEILING).toBigInteger();
        if (whole.bitLength() >= Long.SIZE) {
            throw invalid(Refusal.quote(text) + " is too large.", HINT);
        }
        return new Size(whole.longValue());
    }

    public Size plus(Size other) {
        return new Size(Math.addExact(bytes, other.bytes));
    }

    /** What is left after taking {@code other} away, which is never less than nothing. */
    public Size minus(Size other) {
        return new Size(Math.max(0, bytes - other.bytes));
    }

    public Size percent(int percent) {
        if (percent >= 0 && bytes <= Long.MAX_VALUE / Math.max(1, percent)) {
            return new Size(bytes * percent / 100);
        }
        BigInteger share =
                BigInteger.valueOf(bytes).multiply(BigInteger.valueOf(percent)).divide(BigInteger.valueOf(100));
        return new Size(share.min(BigInteger.valueOf(Long.MAX_VALUE)).longValue());
    }

    public boolean exceeds(Size other) {
        return bytes > other.bytes;
    }

    /** For people: binary units, to one decimal place. */
    @Override
    public String toString() {
        int power = bytes == 0 ? 0 : (63 - Long.numberOfLeadingZeros(bytes)) / 10;
        if (power == 0) {
            return bytes + "B";
        }
        BigDecimal scaled =
                BigDecimal.valueOf(bytes).divide(BigDecimal.valueOf(1L << (10 * power)), 1, RoundingMode.HALF_UP);
        return scaled.stripTrailingZeros().toPlainString() + UNITS.charAt(power - 1) + "i";
    }

    private static RefusedException invalid(String detail, String hint) {
        return RefusalCode.INVALID_SIZE.exception(detail, hint);
    }
}
