package dev.holdfast.system.servers;

import dev.holdfast.commands.value.Size;
import dev.holdfast.system.harness.Await;
import dev.holdfast.system.harness.Cluster;
import dev.holdfast.system.harness.Database;
import dev.holdfast.system.harness.Server;
import dev.holdfast.system.harness.Unchecked;
import java.sql.Connection;
import java.sql.SQLException;

/** The ways in which a server fails. Each strikes the one that holds the sagas, and returns it. */
public enum Outage {
    KILL,
    FREEZE,
    /** In the middle of a saga's transaction, with the locks on its token and on an aggregate. */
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

    /** The saga is held at its token, which it stores last. Let go, it takes that lock too, and never commits. */
    private static void freezeWithLocks(Cluster cluster, Server victim) throws SQLException {
        Database database = cluster.server().database();
        String waiting =
                "select pid from pg_stat_activity where wait_event_type = 'Lock' and query ilike 'update processor_tokens%'";
        for (int attempt = 0; ; attempt++) {
            try (Connection unused = database.holdSagas()) {
                cluster.volume("caught-" + System.nanoTime()).beginCreate(Size.mebibytes(1), 1);
                String pid = Await.present(
                        "the sagas to be held",
                        () -> database.column(waiting).stream().findFirst());
                // It may have been caught renewing its claim instead.
                if (attempt == 5
                        || !database.column("select 1 from pg_locks where locktype = 'advisory' and pid = " + pid)
                                .isEmpty()) {
                    victim.process().freeze();
                    return;
                }
            }
        }
    }
}
