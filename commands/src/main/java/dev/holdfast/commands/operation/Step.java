package dev.holdfast.commands.operation;

/** The steps that sagas put in order. A step starts when the volume admits it, and finishes when its work is confirmed. */
public enum Step {
    /** Create the files of a new volume's replicas. */
    CREATE_REPLICAS,
    /** Have each in-sync replica drop its old export and serve the current epoch's, which fences older engines. */
    EXPORT_REPLICAS,
    /** Start this epoch's engine and kill the one before it. */
    START_ENGINE,
    /** Wait until the engine has settled: running in the current epoch, or gone. */
    AWAIT_ENGINE,
    /** Drain and flush, then stop the frontend and have the engine let go. */
    STOP_ATTACHMENT,
    /** Give the node that a volume is moved from a moment to stop its engine, which then leaves no write in doubt. */
    AWAIT_STOP,
    /** Stop serving the replicas. */
    WITHDRAW_EXPORTS,
    /** Wait until the attachment that an abandoned attach began has ended. */
    AWAIT_DETACH,
    /** Create the file of a rebuild's target. */
    CREATE_TARGET,
    /** Serve a rebuild's target in the rebuild's epoch. */
    EXPORT_TARGET,
    /** Mirror the volume to the target. */
    COPY,
    /** Add the target to the running engine's quorum. */
    SPLICE,
    /** Make the in-sync replicas equal where writes are in doubt. */
    RESYNC,
    /** Check a failed replica that has returned, and give it the volume's size and an empty layer for each snapshot that it has missed. */
    ALIGN_LAYERS,
    /** Serve that replica, and have every replica serve the snapshots that it has missed. */
    EXPORT_RETURNED,
    /** Have the engine confirm that it can reach that replica, and has not written to it in this epoch. */
    CHECK_UNWRITTEN,
    /** Copy to that replica what it has missed. */
    CATCH_UP,
    /** Make that replica a member of the running engine. */
    REJOIN,
    /** Wait until no engine can hold an abandoned rebuild's target. */
    FENCE_TARGET,
    /** In rounds, have each replica hash a part of the volume, and the engine mend what differs. It pauses for other operations. */
    SCRUB,
    /** Have a replica that stays confirm that it is there, before one that could replace it is deleted. */
    VERIFY_SURVIVOR,
    /** Wait for the order that mends a difference between a node and the record. */
    AWAIT_MEND,
    /** Delete the files that the operation removes or leaves behind. */
    DELETE_REPLICAS,
    /** Wait until no other operation of the volume stands in the way. */
    AWAIT_VOLUME,
    /** Have each replica make sure that it can grow, and note that it may. */
    PREPARE_EXPANSION,
    /** Have each replica make the layer that a revert goes on from, beside the one in use. */
    PREPARE_REVERT,
    /** Have each replica take on what was prepared and decided, and drop what was not. */
    RESHAPE,
    /** Have each replica say what its layers take on its disk. */
    MEASURE_LAYERS,
    /** Put an empty layer on each replica. */
    ADD_LAYERS,
    /** Have the engine move to the new layers, on all replicas between the same two writes. */
    SWITCH_LAYERS,
    /** Merge a snapshot's layer with the next, on each replica. */
    MERGE_LAYERS,
    /** Have a rebuild's source serve its snapshots' files. */
    SERVE_LAYERS,
    /** Make the target, with a copy of those files. */
    FETCH_LAYERS,
    /** Have each replica hash a snapshot, to find one that is not damaged. */
    CHECK_SNAPSHOT,
    /** Have the replica that served an export hash the snapshot again. */
    RECHECK_SNAPSHOT,
    /** Have one replica serve a snapshot. */
    SERVE_SNAPSHOT,
    /** Have a new volume's first replica take an image. */
    OPEN_UPLOAD,
    /** Wait until the client says that it is done. It has to renew its lease meanwhile. */
    AWAIT_CLIENT,
    /** Wait until the new volume has its copy. */
    AWAIT_CLONE,
    /** Flush the uploaded image, and serve it to the other replicas. */
    SEAL_UPLOAD,
    /** Wait until the original serves the snapshot. */
    AWAIT_SOURCE,
    /** Copy the content to each of a new volume's replicas. */
    FILL_REPLICAS,
    /** Wait until the volume's earlier backups to the same target have ended. */
    AWAIT_EARLIER_BACKUPS,
    /** Have one replica send the target what it lacks of a snapshot, and then list the backup. */
    UPLOAD_BACKUP,
    /** Have each of a new volume's replicas read a backup. */
    RESTORE_REPLICAS,
    /** Have each replica of a standby volume make a layer with a later backup's differences, beside the one in use. */
    PREPARE_RESTORE,
    /** Wait until a standby volume has followed the newest backup. */
    AWAIT_FOLLOW,
    /** Have a node delete a volume's doomed backups from the target, and free the space that no other needs. */
    CLEAN_UP_TARGET,
    /** Have a node read a backup through. */
    READ_BACKUP,

    /** Wait until each of a node's replicas has been built elsewhere, and no volume is attached there. */
    DRAIN,
    /** Wait until the node can go down. */
    AWAIT_CLEARANCE,
    /** Wait until the node has become unreachable. */
    AWAIT_SHUTDOWN,
    /** Wait until the node is reachable again. */
    AWAIT_RETURN,
    /** Wait until the node's replicas have caught up, and replace none meanwhile. */
    AWAIT_CATCH_UP,
    /** Wait until each of the node's replicas has caught up or has been replaced. */
    AWAIT_REPAIRS,
    /** Have each volume give up what it has on a node that is being removed. */
    RELEASE_VOLUMES,
    /** Wait until no other operation changes the voters. */
    AWAIT_TURN,
    /** Have each voter confirm that it runs, and that its file can be read. */
    CHECK_RING,
    /** Stop Pacemaker on the node that leaves. */
    STAND_DOWN,
    /** Write the new nodelist on each voter. */
    WRITE_RING,
    /** Reload, and have each voter confirm its running ring. */
    RELOAD_RING,
    /** Start corosync on the new voter, and wait for its vote. */
    START_VOTER,
    /** Stop corosync on the nodes that leave, and wipe their files and keys. */
    WIPE_LEAVER,
    /** Purge Pacemaker's list on each voter. A voter that is away does this, and all before it, when it returns. */
    CONFIRM_RING,
    /** End the membership, and with it the node's credential. */
    DROP_MEMBER,
    /** Have each node confirm that the release is whole. */
    CHECK_RELEASES,
    /** Run the other release's agent, which starts a replica server beside the old one. */
    SWITCH_AGENT,
    /** Reconfigure the node's volumes, which moves their replicas and engines to the other release. */
    REPLACE_ENGINES,
    /** Wait until the node runs the release and every volume is healthy. */
    AWAIT_HEALTH,
    /** Stop the old replica server, and end the release's trial. */
    SETTLE_RELEASE,
    /** Wait until the upgrade is resumed. */
    AWAIT_RESUME,
    /** Wait until a node of the old version has been drained and removed. */
    REPLACE_NODE,
    /** Delete the volumes that an uninstall was confirmed for. */
    DELETE_VOLUMES
}
