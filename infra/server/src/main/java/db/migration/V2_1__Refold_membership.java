package db.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.event.Logged;
import dev.holdfast.projections.membership.ClusterSummary;
import dev.holdfast.projections.membership.NodeView;
import dev.holdfast.server.log.EventRows;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import org.flywaydb.core.api.migration.BaseJavaMigration;
import org.flywaydb.core.api.migration.Context;
import org.jspecify.annotations.Nullable;

/**
 * The views of the cluster and its nodes hold more in format 2. They are folded again from their own events, up to
 * where the views have come, which is far less than the whole log.
 */
public final class V2_1__Refold_membership extends BaseJavaMigration {
    @Override
    public void migrate(Context context) throws SQLException {
        refold(context.getConnection(), "cluster", "view_cluster", ClusterSummary::fold);
        refold(context.getConnection(), "node", "view_nodes", NodeView::fold);
    }

    private static <V> void refold(
            Connection database, String aggregateType, String table, BiFunction<@Nullable V, Logged, V> fold)
            throws SQLException {
        Map<String, V> views = new HashMap<>();
        try (PreparedStatement select = database.prepareStatement(
                "select " + EventRows.COLUMNS
                        + " from events where aggregate_type = ? and position <= (select max(position) from view_audit) order by position")) {
            select.setString(1, aggregateType);
            select.setFetchSize(1000);
            try (ResultSet row = select.executeQuery()) {
                while (row.next()) {
                    Logged logged = EventRows.read(row).decode();
                    views.put(logged.aggregateId(), fold.apply(views.get(logged.aggregateId()), logged));
                }
            }
        }
        try (PreparedStatement update =
                database.prepareStatement("update " + table + " set document = ? where id = ?")) {
            for (Map.Entry<String, V> view : views.entrySet()) {
                update.setString(1, new String(Json.write(view.getValue()), UTF_8));
                update.setString(2, view.getKey());
                update.executeUpdate();
            }
        }
    }
}
