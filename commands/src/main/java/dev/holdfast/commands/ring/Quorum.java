package dev.holdfast.commands.ring;

import dev.holdfast.commands.refusal.Refusal;
import dev.holdfast.commands.refusal.RefusalCode;

/** The arithmetic of corosync's votequorum, with one vote each. */
public record Quorum(int votes, int up) {
    /** Either of two voters may go on alone. */
    public boolean twoNode() {
        return votes == 2;
    }

    public int needed() {
        return twoNode() ? 1 : votes / 2 + 1;
    }

    public boolean quorate() {
        return up >= needed();
    }

    public int failuresTolerated() {
        return Math.max(0, up - needed());
    }

    /** For people. */
    @Override
    public String toString() {
        return up + " of " + votes + (votes == 1 ? " vote" : " votes") + " up, and quorum needs " + needed();
    }

    public static Refusal refusal(String arithmetic) {
        return RefusalCode.NO_QUORUM.because(
                arithmetic,
                "Bring back or remove the absent nodes first. For a ring that has no quorum, see 'holdfast cluster ring recover'.");
    }
}
