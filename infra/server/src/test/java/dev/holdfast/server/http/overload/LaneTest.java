package dev.holdfast.server.http.overload;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Consumer;
import java.util.function.Function;
import org.junit.jupiter.api.Test;

class LaneTest {
    @Test
    void requestsTakeTurnsInOrderAndThoseWithoutRoomAreRefused() {
        Lane lane = new Lane(1, 2, 4);
        List<String> turns = new ArrayList<>();
        Function<String, Optional<Lane.Ticket>> enter = name -> lane.enter(() -> turns.add(name));
        Lane.Ticket a = enter.apply("a").orElseThrow();
        Lane.Ticket b = enter.apply("b").orElseThrow();
        Lane.Ticket c = enter.apply("c").orElseThrow();
        assertThat(enter.apply("past the queue")).isEmpty();

        a.stepAside();
        assertThat(b.giveUp()).as("its turn has come").isFalse();
        b.abandon();
        assertThat(turns).as("it still has its thread").containsExactly("a", "b");
        b.stepAside();
        c.stepAside();
        enter.apply("d").orElseThrow().stepAside();
        enter.apply("e").orElseThrow().stepAside();
        assertThat(enter.apply("past the open ones")).isEmpty();
        assertThat(turns).containsExactly("a", "b", "c", "d", "e");
    }

    @Test
    void noOrderOfEventsPassesALimitOrLosesAPlace() {
        Random random = new Random(9);
        Lane lane = new Lane(3, 4, 10);
        List<Lane.Ticket> tickets = new ArrayList<>();
        List<Consumer<Lane.Ticket>> events =
                List.of(Lane.Ticket::stepAside, Lane.Ticket::abandon, Lane.Ticket::giveUp, Lane.Ticket::end);
        for (int step = 0; step < 20_000; step++) {
            if (tickets.isEmpty() || random.nextInt(3) == 0) {
                lane.enter(() -> {}).ifPresent(tickets::add);
            } else {
                int index = random.nextInt(tickets.size());
                int event = random.nextInt(events.size());
                events.get(event).accept(event == events.size() - 1 ? tickets.remove(index) : tickets.get(index));
            }
            Lane.Load load = lane.load();
            assertThat(load.working()).isBetween(load.queued() > 0 ? 3 : 0, 3);
            assertThat(load.queued()).isBetween(0, 4);
            assertThat(load.open()).isBetween(load.working() + load.queued(), 10);
        }
        tickets.forEach(Lane.Ticket::end);
        assertThat(lane.load()).isEqualTo(new Lane.Load(0, 0, 0, 0));
    }
}
