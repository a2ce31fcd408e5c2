package dev.holdfast.commands.backup;

import dev.holdfast.commands.refusal.RefusalCode;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** {@code endpoint} and {@code region} are for S3. Without an endpoint, the server is Amazon's. No refusal repeats what was given. */
public record TargetAddress(
        TargetUrl url, @Nullable String endpoint, @Nullable String region) {
    private static final int MAX_ENDPOINT_LENGTH = 255;
    private static final int MAX_PORT = 65_535;
    private static final String LABEL = "[a-z0-9](?:[a-z0-9-]*[a-z0-9])?";
    private static final String OCTET = "(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)";
    private static final String GROUP = "[0-9a-f]{1,4}";
    private static final String GROUPS = "(?:" + GROUP + "(?::" + GROUP + ")*)?";
    private static final String IPV6 =
            "(?:" + GROUP + "(?::" + GROUP + "){7}|(?!(?::*+[0-9a-f]++){8})" + GROUPS + "::" + GROUPS + ")";
    private static final Pattern ENDPOINT = Pattern.compile(
            "(https?://(?:(?:" + LABEL + "\\.)*(?=[a-z])" + LABEL + "\\.?|(?:" + OCTET + "\\.){3}" + OCTET + "|\\["
                    + IPV6 + "])(?::(\\d{1,5}))?)((?:/[\\w.~-]+)*)/*",
            Pattern.CASE_INSENSITIVE);
    private static final Pattern REGION = Pattern.compile("(?=.{1,63}$)" + LABEL);

    public TargetAddress {
        endpoint = endpoint == null || endpoint.isBlank() ? null : endpoint(endpoint.strip());
        region = region == null || region.isBlank() ? null : region.strip().toLowerCase(Locale.ROOT);
        if (url.isDirectory() && (endpoint != null || region != null)) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "A directory has no endpoint or region.", "Leave them out, or give an s3:// URL.");
        } else if (region != null && !REGION.matcher(region).matches()) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "A region's name has up to 63 letters, digits and hyphens.", "Give one such as eu-central-1.");
        }
    }

    private static String endpoint(String text) {
        if (text.contains("@") || text.contains("?") || text.contains("#")) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "An endpoint may hold neither credentials nor a query.",
                    "Give the credentials as accessKey and secretKey, and the region as region.");
        }
        Matcher parts = ENDPOINT.matcher(text);
        if (text.length() > MAX_ENDPOINT_LENGTH
                || !parts.matches()
                || (parts.group(2) != null && Integer.parseInt(parts.group(2)) > MAX_PORT)) {
            throw RefusalCode.INVALID_VALUE.exception(
                    "The endpoint is not an https:// or http:// URL of at most " + MAX_ENDPOINT_LENGTH + " characters.",
                    "Give the S3 server's address, such as https://s3.example.com:9000.");
        }
        return parts.group(1).toLowerCase(Locale.ROOT) + parts.group(3);
    }
}
