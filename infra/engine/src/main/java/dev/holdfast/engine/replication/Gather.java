package dev.holdfast.engine.replication;

import io.netty.buffer.ByteBuf;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Asks several replicas the same, and ends when each has answered. One that is closed holds it up until it is no longer among them. */
final class Gather implements Task {
    private final ReplicaGroup group;
    private final Supplier<List<Member>> parties;
    private final Request request;
    private final Consumer<Map<Member, ByteBuf>> whenDone;
    private final Set<Member> asked = new HashSet<>();
    private final Set<Member> answered = new HashSet<>();
    private final Map<Member, ByteBuf> answers = new HashMap<>();
    private boolean ended;

    /** {@code whenDone} is lent the answers, in the parties' order. It gets none from a party that has failed the request. */
    Gather(
            ReplicaGroup group,
            Supplier<List<Member>> parties,
            Request request,
            Consumer<Map<Member, ByteBuf>> whenDone) {
        this.group = group;
        this.parties = parties;
        this.request = request;
        this.whenDone = whenDone;
    }

    @Override
    public void resume() {
        List<Member> now = parties.get();
        for (Member party : now) {
            if (asked.add(party)) {
                party.send(request, (result, data) -> take(party, result, data));
            }
        }
        if (!ended && answered.containsAll(now) && now.stream().allMatch(Member::isOpen) && group.end(this)) {
            ended = true;
            Map<Member, ByteBuf> lent = new LinkedHashMap<>();
            now.stream().filter(answers::containsKey).forEach(party -> lent.put(party, answers.get(party)));
            whenDone.accept(lent);
            release();
        }
    }

    @Override
    public void abandon() {
        ended = true;
        release();
    }

    private void take(Member party, Result result, ByteBuf data) {
        if (result != Result.CLOSED && !ended) {
            answered.add(party);
            if (result == Result.OK) {
                answers.put(party, data.retainedSlice());
            }
            resume();
        }
    }

    private void release() {
        answers.values().forEach(ByteBuf::release);
        answers.clear();
    }
}
