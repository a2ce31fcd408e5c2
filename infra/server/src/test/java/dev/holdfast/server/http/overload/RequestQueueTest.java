package dev.holdfast.server.http.overload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class RequestQueueTest {
    @Test
    void requestsTakeTurnsInOrderAndThoseWithoutRoomAreRefused() {
        RequestQueue queue = new RequestQueue(1, 2, 4);
        List<String> appender = new ArrayList<>();
        Function<String, Optional<RequestQueue.Ticket>> enter = name -> queue.enter(() -> appender.add(name));
        RequestQueue.Ticket a = enter.apply("a").orElseThrow();
        RequestQueue.Ticket b = enter.apply("b").orElseThrow();
        RequestQueue.Ticket c = enter.apply("c").orElseThrow();
        assertThat(enter.apply("past the queue")).isEmpty();

        a.stepAside();
        assertThat(b.giveUp()).as("its turn has come").isFalse();
        b.abandon();
        assertThat(appender).as("it still has its thread").containsExactly("a", "b");
        b.stepAside();
        c.stepAside();
        enter.apply("d").orElseThrow().stepAside();
        enter.apply("e").orElseThrow().stepAside();
        assertThat(enter.apply("past the open ones")).isEmpty();
        assertThat(appender).containsExactly("a", "b", "c", "d", "e");
    }

    @Test
    void noOrderOfEventsPassesALimitOrLosesAPlace() {
        Random random = new Random(9);
        RequestQueue queue = new RequestQueue(3, 4, 10);
        List<RequestQueue.Ticket> tickets = new ArrayList<>();
        List<Consumer<RequestQueue.Ticket>> events = List.of(
                RequestQueue.Ticket::stepAside,
                RequestQueue.Ticket::abandon,
                RequestQueue.Ticket::giveUp,
                RequestQueue.Ticket::end);
        for (int step = 0; step < 20_000; step++) {
            if (tickets.isEmpty() || random.nextInt(3) == 0) {
                queue.enter(() -> {}).ifPresent(tickets::add);
            } else {
                int index = random.nextInt(tickets.size());
                int event = random.nextInt(events.size());
                events.get(event).accept(event == events.size() - 1 ? tickets.remove(index) : tickets.get(index));
            }
            RequestQueue.Load load = queue.load();
            assertThat(load.working()).isBetween(load.queued() > 0 ? 3 : 0, 3);
            assertThat(load.queued()).isBetween(0, 4);
            assertThat(load.open()).isBetween(load.working() + load.queued(), 10);
        }
        tickets.forEach(RequestQueue.Ticket::end);
        assertThat(queue.load()).isEqualTo(new RequestQueue.Load(0, 0, 0, 0));
    }
}
