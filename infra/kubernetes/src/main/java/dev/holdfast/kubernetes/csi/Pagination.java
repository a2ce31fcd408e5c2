package dev.holdfast.kubernetes.csi;

import io.grpc.Status;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** One page of a list. A token is the last key listed, so items that come and go between pages make none be missed or repeated. */
record Pagination(int maxEntries, String token) {
    private static final String AFTER = "after:";

    Pagination {
        if (maxEntries < 0) {
            throw GrpcCalls.invalid("max_entries cannot be negative.");
        } else if (!token.isEmpty() && !token.startsWith(AFTER)) {
            throw GrpcCalls.failure(
                    Status.ABORTED, "The starting_token is not one of this driver's. Start again without one.");
        }
    }

    /** Hands the page's items to {@code entry}, and returns the next token. */
    <T> String fill(Stream<T> all, Function<T, String> key, Consumer<T> entry) {
        List<T> rest = all.filter(item -> (AFTER + key.apply(item)).compareTo(token) > 0)
                .sorted(Comparator.comparing(key))
                .toList();
        int count = maxEntries == 0 ? rest.size() : Math.min(maxEntries, rest.size());
        rest.subList(0, count).forEach(entry);
        return count < rest.size() ? AFTER + key.apply(rest.get(count - 1)) : "";
    }
}
