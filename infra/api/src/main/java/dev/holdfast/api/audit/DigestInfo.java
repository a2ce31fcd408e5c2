package dev.holdfast.api.audit;

import dev.holdfast.api.http.LogEntry;
import java.time.Instant;

/** The end of the log. {@code digest} is its position and hash in one word, as a verification takes it. */
public record DigestInfo(String digest, long position, String hash, Instant time) {
    public static DigestInfo of(LogEntry last) {
        Digest digest = Digest.of(last);
        return new DigestInfo(digest.toString(), digest.position(), digest.hash(), last.time());
    }
}
