package dev.holdfast.server.view;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.json.Json;
import dev.holdfast.projections.store.Documents;
import dev.holdfast.server.support.Recent;
import jakarta.inject.Singleton;

/** Spares parsing the same few rows over and over. It goes by the row's whole text, so it cannot be out of date. */
@Singleton
public final class RememberedDocuments implements Documents {
    private static final int CAPACITY = 2000;

    private final Recent<String, Object> parsed = new Recent<>(CAPACITY);

    @Override
    public String write(Object view) {
        String json = new String(Json.write(view), UTF_8);
        parsed.put(json, view);
        return json;
    }

    @Override
    public <T> T read(String json, Class<T> type) {
        Object known = parsed.get(json);
        if (type.isInstance(known)) {
            return type.cast(known);
        }
        T view = Json.read(json.getBytes(UTF_8), type);
        parsed.put(json, view);
        return view;
    }
}
