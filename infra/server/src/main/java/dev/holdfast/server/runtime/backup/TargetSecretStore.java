package dev.holdfast.server.runtime.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.holdfast.api.json.Json;
import dev.holdfast.commands.backup.TargetSecrets;
import dev.holdfast.commands.refusal.RefusalCode;
import dev.holdfast.commands.value.TargetName;
import dev.holdfast.projections.backup.TargetView;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;

/** Each target's key and credentials. They are in a table of their own, since nothing can be removed from the log. */
@Singleton
public record TargetSecretStore(Sql sql) {
    public TargetSecrets of(TargetView target) {
        return sql.first(
                        "select document from target_secrets where name = ? and store_id = ?",
                        row -> Json.read(row.getString(1).getBytes(UTF_8), TargetSecrets.class),
                        target.name(),
                        target.setting().storeId())
                .orElseThrow(() -> RefusalCode.TARGET_FAILED.exception(
                        "The secrets of the backup target " + target.name() + " were lost with the database.",
                        "Give them again with 'holdfast backup-target add " + target.name()
                                + "', and the URL, endpoint and region that the target has."));
    }

    /** In the transaction that records the target. */
    public void put(TargetName name, String storeId, TargetSecrets secrets) {
        sql.update(
                "insert into target_secrets values (?, ?, ?) on conflict (name) do update set store_id = excluded.store_id, document = excluded.document",
                name,
                storeId,
                Json.text(secrets));
    }

    public void remove(TargetName name) {
        sql.update("delete from target_secrets where name = ?", name);
    }
}
