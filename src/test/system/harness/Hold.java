package system.harness;

import dev.holdfast.api.agent.AgentProtocol.Delivery;
import dev.holdfast.commands.id.OrderId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Orders or results that an {@link AgentProxy} keeps back, until they are released or dropped. */
public final class Hold {
    private final Predicate<Delivery> chosen;
    private final Map<OrderId, Delivery> caught = new LinkedHashMap<>();
    private final List<Runnable> owed = new ArrayList<>();
    private boolean active = true;

    Hold(Predicate<Delivery> chosen) {
        this.chosen = chosen;
    }

    /** Waits until something is held, and returns its order. */
    public Delivery await() {
        return await(1).get(0);
    }

    public List<Delivery> await(int count) {
        return Await.until(count + " to be held", this::caught, orders -> orders.size() >= count);
    }

    /** Lets through what was held, and what comes later. An order arrives only if the server still lists it. */
    public void release() {
        end().forEach(Runnable::run);
    }

    /** Loses the results that were held, and lets later ones through. Only a restarted agent answers those orders again. */
    public void drop() {
        end();
    }

    synchronized boolean catches(Delivery order, Runnable onRelease) {
        if (!active || !chosen.test(order)) {
            return false;
        }
        if (caught.put(order.id(), order) == null) {
            owed.add(onRelease);
        }
        return true;
    }

    synchronized List<OrderId> held() {
        return active ? List.copyOf(caught.keySet()) : List.of();
    }

    private synchronized List<Delivery> caught() {
        return List.copyOf(caught.values());
    }

    private synchronized List<Runnable> end() {
        List<Runnable> due = active ? List.copyOf(owed) : List.of();
        active = false;
        return due;
    }
}
