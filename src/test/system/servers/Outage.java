package system.servers;

import dev.holdfast.commands.value.Size;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import system.harness.Await;
import system.harness.Cluster;
import system.harness.Database;
import system.harness.Server;
import system.harness.Unchecked;

/** The ways in which a server fails. Each strikes the one that holds the sagas, and returns it. */
public enum Outage {
    KILL,
    FREEZE,
    /** In the middle of a saga's transaction, with the locks on its token and on the end of the log. */
    FREEZE_WITH_LOCKS;

    public Server strike(Cluster cluster) {
        Server victim = cluster.holderOf("sagas");
        switch (this) {
            case KILL -> victim.kill();
            case FREEZE -> victim.process().freeze();
            case FREEZE_WITH_LOCKS -> Unchecked.run(() -> freezeWithLocks(cluster, victim));
        }
        return victim;
    }

    /** The saga is held as it appends, which it does last. Let go, it never commits. */
    private static void freezeWithLocks(Cluster cluster, Server victim) throws SQLException {
        Database database = cluster.server().database();
        String appending = "select pid from pg_locks where relation = 'events'::regclass and not granted";
        String ofSagas =
                appending + " and pid in (select pid from pg_locks where relation = 'processor_tokens'::regclass)";
        for (int attempt = 0; attempt < 20; attempt++) {
            try (Connection appends = database.connect();
                    Statement statement = appends.createStatement()) {
                try (Connection unused = database.holdSagas()) {
                    cluster.volume("caught-" + System.nanoTime()).beginCreate(Size.mebibytes(1), 1);
                    appends.setAutoCommit(false);
                    statement.execute("lock table events in exclusive mode");
                }
                Await.until(
                        "an append to be held",
                        () -> !database.column(appending).isEmpty());
                // Another command may have had its turn first.
                if (!database.column(ofSagas).isEmpty()) {
                    victim.process().freeze();
                    return;
                }
            }
        }
        throw new AssertionError("The sagas were never caught appending.");
    }
}
