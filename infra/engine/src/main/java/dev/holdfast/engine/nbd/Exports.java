package dev.holdfast.engine.nbd;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** The exports by name. Any thread can use it. */
public final class Exports {
    private final Predicate<String> mayCome;
    private final Map<String, Export.View> views = new TreeMap<>();
    private final Map<CompletableFuture<Optional<Export.View>>, String> awaited = new HashMap<>();

    /**
     * A client waits for a name that {@code mayCome}. After a restart, a frontend is thus served the moment that its attachment is back.
     * If it were refused, it would pause twice as long before each next try.
     */
    public Exports(Predicate<String> mayCome) {
        this.mayCome = mayCome;
    }

    public synchronized void put(String name, Export.View view) {
        views.put(name, view);
        Map.copyOf(awaited).forEach((lookup, wanted) -> {
            if (wanted.equals(name)) {
                lookup.complete(Optional.of(view));
            }
        });
    }

    public synchronized void remove(Export export) {
        views.values().removeIf(view -> view.export().equals(export));
    }

    synchronized List<String> names() {
        return List.copyOf(views.keySet());
    }

    /** The caller cancels it when it gives up. */
    synchronized CompletableFuture<Optional<Export.View>> find(String name) {
        CompletableFuture<Optional<Export.View>> lookup = new CompletableFuture<>();
        awaited.keySet().removeIf(CompletableFuture::isDone);
        if (views.containsKey(name) || !mayCome.test(name)) {
            lookup.complete(Optional.ofNullable(views.get(name)));
        } else {
            awaited.put(lookup, name);
        }
        return lookup;
    }
}
