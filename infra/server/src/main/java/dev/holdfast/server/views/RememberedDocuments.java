package dev.holdfast.server.views;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.json.Json;
import dev.holdfast.projections.store.Documents;
import dev.holdfast.server.support.LruCache;
import jakarta.inject.Singleton;

/** Spares parsing the same rows over and over. It goes by the row's whole text, so it cannot be out of date. */
@Singleton
public final class RememberedDocuments implements Documents {
    /** Most rows that are written are soon written again, and must not crowd out the others. */
    private final LruCache<String, Object> written = new LruCache<>(1000);

    private final LruCache<String, Object> parsed = new LruCache<>(12_000);

    @Override
    public String write(Object view) {
        String json = new String(Json.write(view), UTF_8);
        written.put(json, view);
        return json;
    }

    @Override
    public <T> T read(String json, Class<T> type) {
        Object fresh = written.get(json);
        Object known = fresh != null ? fresh : parsed.get(json);
        if (type.isInstance(known)) {
            return type.cast(known);
        }
        T view = Json.read(json.getBytes(UTF_8), type);
        parsed.put(json, view);
        return view;
    }
}
