package dev.holdfast.server.http.common;

import dev.holdfast.api.http.Page;
import jakarta.ws.rs.QueryParam;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.eclipse.microprofile.openapi.annotations.parameters.Parameter;
import org.jspecify.annotations.Nullable;

/** What every list takes. */
public final class PageQuery {
    @QueryParam("limit")
    @Parameter(description = "Items per page: 100 unless given, and 1000 at most.")
    public @Nullable String limit;

    @QueryParam("after")
    @Parameter(description = "The 'next' of the page before. For events, a position.")
    public @Nullable String after;

    /** {@code fetch} is asked for one more item than fits, which tells whether there is a next page. */
    public <V, T> Page<T> page(
            IntFunction<List<V>> fetch, Function<V, Object> cursor, Function<List<V>, List<T>> present) {
        int size = Parameters.limit(limit);
        List<V> found = fetch.apply(size + 1);
        boolean more = found.size() > size;
        return new Page<>(
                present.apply(more ? found.subList(0, size) : found),
                more ? cursor.apply(found.get(size - 1)).toString() : null);
    }
}
