package system.ring;

import benchmark.Samples;
import dev.holdfast.api.http.OperationInfo;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A fourth voter joins and leaves a ring with corosync's default timing, by Holdfast and by hand in turn.
 *
 * @param arrivals from the start of the agent until its Pacemaker has joined
 * @param seats the part of that which the operation takes
 */
public record RingTimes(
        Samples arrivals, Samples seats, Samples removals, Samples joinsByHand, Samples removalsByHand) {
    public static RingTimes measure(int rounds, Map<String, String> serverEnvironment) {
        RingTimes times = new RingTimes(new Samples(), new Samples(), new Samples(), new Samples(), new Samples());
        try (RingSite site = new RingSite(serverEnvironment)) {
            site.found(ByHand.USUAL_TIMING);
            List<Host> voters = site.resize(3);
            ByHand administrator = new ByHand(ByHand.USUAL_TIMING);
            List<Host> others = Stream.generate(site::hostOfTheSite)
                    .limit(3)
                    .map(Host::powerOn)
                    .toList();
            administrator.start(others, others);
            ByHand.startPacemaker(others);
            for (int round = 0; round < rounds; round++) {
                Host fourth = site.newHost();
                times.arrivals.time(() -> times.seats.add(duration(site.awaitSeat(site.startAgent(fourth)))));
                times.removals.time(() -> site.cluster().succeed(site.beginRemoving(fourth)));
                site.assertRingAndPacemakerOf(voters);
                fourth.powerOff();
                Host other = site.lan().add().powerOn();
                times.joinsByHand.time(() -> administrator.add(others, other));
                times.removalsByHand.time(() -> administrator.remove(others, other));
                other.powerOff();
            }
        }
        return times;
    }

    private static Duration duration(OperationInfo operation) {
        return Duration.between(operation.startedAt(), operation.endedAt());
    }
}
