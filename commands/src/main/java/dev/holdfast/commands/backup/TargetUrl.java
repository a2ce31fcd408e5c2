package dev.holdfast.commands.backup;

import static java.util.Objects.requireNonNullElse;

import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.refusal.RefusedException;
import dev.holdfast.commands.value.Text;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Where a backup target is: {@code s3://BUCKET/PREFIX} or {@code file:///DIRECTORY}. It never holds a secret, so events and logs may.
 * What is refused may hold one, so no refusal repeats it.
 */
public record TargetUrl(String value) implements Text {
    private static final String S3 = "s3://";
    private static final String FILE = "file://";
    private static final int MAX_LENGTH = 512;
    private static final String FORMS = "Write s3://BUCKET/PREFIX or file:///DIRECTORY.";
    private static final String FIELDS =
            "Give the server as endpoint, the region as region, and the credentials as accessKey and secretKey.";
    private static final Pattern URL = Pattern.compile("(s3|file):(?://([^/]*))?(/.*)?", Pattern.CASE_INSENSITIVE);
    private static final Pattern LONGHORN = Pattern.compile("[a-z0-9.-]+@[a-z]+(-[a-z]+)+-\\d+");
    private static final Pattern BUCKET = Pattern.compile("[a-z0-9][a-z0-9._-]{1,61}[a-z0-9]");
    private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Cs}\\p{Zl}\\p{Zp}]");
    private static final Pattern BAD_ESCAPE = Pattern.compile("%(?![2-9a-fA-F]\\p{XDigit})|%2[eEfF]");

    public TargetUrl {
        value = bounded(normalise(bounded(value.strip())));
    }

    public boolean isDirectory() {
        return value.startsWith(FILE);
    }

    /** For S3. */
    public String bucket() {
        return value.substring(S3.length(), value.length() - path().length());
    }

    /** Empty, or beginning with a slash. A directory's has percent escapes, and a bucket's prefix is literal. */
    public String path() {
        int slash = value.indexOf('/', (isDirectory() ? FILE : S3).length());
        return slash < 0 ? "" : value.substring(slash);
    }

    @Override
    public String toString() {
        return value;
    }

    private static String bounded(String text) {
        // S3 limits a key to 1,024 bytes, of which an object's own name takes up to 130.
        if (text.chars().map(letter -> letter < 0x80 ? 1 : 3).sum() > MAX_LENGTH) {
            throw invalid(
                    "A target's URL may have at most " + MAX_LENGTH + " characters. One outside ASCII counts as three.",
                    "Choose a shorter path.");
        }
        return text;
    }

    private static String normalise(String text) {
        if (UNPRINTABLE.matcher(text).find()) {
            throw invalid("The target's URL holds a control character.", FORMS);
        } else if (text.startsWith("/")) {
            return directory(text.replace("%", "%25").replace("?", "%3F").replace("#", "%23"));
        }
        Matcher url = URL.matcher(text);
        if (!url.matches()) {
            throw invalid(
                    "A target's URL must begin with s3:// or file:///.",
                    FORMS + " Give an S3 server's own URL as endpoint. Mount an NFS export on every node and server.");
        } else if (text.contains("?") || text.contains("#")) {
            throw invalid("A target's URL may have no query or fragment.", FIELDS);
        }
        String host = requireNonNullElse(url.group(2), "").toLowerCase(Locale.ROOT);
        String path = requireNonNullElse(url.group(3), "");
        if (url.group(1).equalsIgnoreCase("s3")) {
            return inBucket(host, path);
        } else if (!host.isEmpty() && !host.equals("localhost")) {
            throw invalid(
                    "A directory's URL must have an absolute path and no host.",
                    "Write three slashes, as in file:///mnt/backups.");
        }
        return directory(path);
    }

    private static String inBucket(String bucket, String path) {
        if (LONGHORN.matcher(bucket).matches()) {
            throw invalid(
                    "A target's URL does not name the region, as Longhorn's s3://BUCKET@REGION/ does.",
                    "Write s3://BUCKET/PREFIX, and give the region as region.");
        } else if (bucket.contains("@") || bucket.contains(":")) {
            throw invalid("A target's URL may hold neither credentials nor a server's address.", FIELDS);
        } else if (!BUCKET.matcher(bucket).matches()) {
            throw invalid(
                    "A bucket's name has 3 to 63 letters, digits, dots and hyphens, and begins and ends with a letter or digit.",
                    FORMS);
        }
        return S3 + bucket + tidy(path);
    }

    private static String directory(String path) {
        if (BAD_ESCAPE.matcher(path).find()) {
            throw invalid(
                    "The target's URL has a % that is no escape of an ordinary character.",
                    "Write a percent sign as %25, or give the bare path.");
        } else if (tidy(path).isEmpty()) {
            throw invalid("The target's URL names no directory below the root.", FORMS);
        }
        return FILE + tidy(path);
    }

    private static String tidy(String path) {
        StringBuilder tidy = new StringBuilder();
        for (String part : path.split("/", -1)) {
            if (part.equals("..") || !part.equals(part.strip())) {
                throw invalid("No part of a target's path may be '..', or begin or end with a space.", FORMS);
            } else if (!part.isEmpty() && !part.equals(".")) {
                tidy.append('/').append(part);
            }
        }
        return tidy.toString();
    }

    private static RefusedException invalid(String detail, String hint) {
        return RefusalCode.INVALID_VALUE.exception(detail, hint);
    }
}
