package dev.holdfast.projections.store;

/** Turns views into the JSON of their rows, and back. */
public interface Documents {
    String write(Object view);

    <T> T read(String json, Class<T> type);
}
