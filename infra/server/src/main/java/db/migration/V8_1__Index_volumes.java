package db.migration;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.value.TypeNames;
import dev.holdfast.projections.store.VolumeSearch;
import dev.holdfast.projections.volume.VolumeView;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.flywaydb.core.api.migration.BaseJavaMigration;
import org.flywaydb.core.api.migration.Context;

/** Gives the volumes that an earlier release stored the columns that they are searched by, as a replay would. */
public final class V8_1__Index_volumes extends BaseJavaMigration {
    private static final int BATCH = 1000;

    @Override
    public void migrate(Context context) throws SQLException {
        java.sql.Connection database = context.getConnection();
        try (PreparedStatement select = database.prepareStatement("select document from view_volumes");
                PreparedStatement update = database.prepareStatement(
                        "update view_volumes set state = ?, health = ?, bytes = ?, attached = ?, words = ? where id = ?")) {
            select.setFetchSize(BATCH);
            try (ResultSet row = select.executeQuery()) {
                while (row.next()) {
                    VolumeView volume = Json.read(row.getString(1).getBytes(UTF_8), VolumeView.class);
                    update.setString(1, TypeNames.spell(volume.state()));
                    update.setString(2, TypeNames.spell(volume.health()));
                    update.setLong(3, volume.spec().size().bytes());
                    update.setString(
                            4,
                            volume.attachment() == null
                                    ? null
                                    : volume.attachment().node().id().value());
                    update.setString(5, VolumeSearch.textOf(volume));
                    update.setString(6, volume.id().value());
                    update.addBatch();
                    if (row.getRow() % BATCH == 0) {
                        update.executeBatch();
                    }
                }
            }
            update.executeBatch();
        }
    }
}
