package dev.holdfast.sagas.request;

import dev.holdfast.commands.id.NodeRef;

/** An agent that has lost its data directory, and offers the disks of a member. {@code credentialHash} is that of its new credential. */
public record ReclaimOffer(String credentialHash, String address) {
    private static final int CODE_LENGTH = 16;

    public String describe(NodeRef node) {
        return "An agent at " + address + " has the disks of " + node + ", and has lost its data directory.";
    }

    public String command(NodeRef node) {
        return "holdfast node reclaim " + node + " --confirm " + code();
    }

    String code() {
        return credentialHash.substring(0, CODE_LENGTH);
    }
}
