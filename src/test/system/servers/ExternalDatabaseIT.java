package system.servers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import system.harness.Await;
import system.harness.Database;
import system.harness.PlainHttp;
import system.harness.Ports;
import system.harness.Sandbox;
import system.harness.Server;
import system.harness.SmallDisk;

/** A server whose URL names a standby first, and then a pgbouncer in front of the primary. */
final class ExternalDatabaseIT {
    /** A deferred trigger runs as its transaction commits. */
    private static final String NOTE_COMMITS = """
            create table commits (settings text);
            create function note() returns trigger language plpgsql as $$ begin
                insert into commits values (current_setting('synchronous_commit') || ' ' || current_setting('lock_timeout'));
                return null;
            end $$;
            create constraint trigger note after insert or update on events deferrable initially deferred
                for each row execute function note();
            create constraint trigger note after insert or delete on credentials deferrable initially deferred
                for each row execute function note()""";

    @AutoClose
    private final Sandbox sandbox = new Sandbox();

    private Server server;
    private Postgres primary;
    private int changes;

    @Test
    void commitsAreSynchronousThroughAPoolerAndTheServerFollowsThePrimary() {
        assumeTrue(SmallDisk.isPossible(), "Mounting needs root.");
        primary = Postgres.primary(sandbox);
        Postgres standby = primary.standby();
        primary.execute("alter role " + Database.USER + " set synchronous_commit = off");
        String url = "jdbc:postgresql://%1$s:%2$d,%1$s:%3$d/postgres?prepareThreshold=0"
                .formatted(
                        Ports.LOOPBACK,
                        standby.database().port(),
                        primary.pooler().port());
        server = new Server(sandbox, "server", Server.NO_KAFKA, Map.of("HOLDFAST_DATABASE_URL", url));
        try (SmallDisk disk = SmallDisk.inMemory(sandbox, server.directory())) {
            server.start();
            primary.execute(NOTE_COMMITS);
            assertThat(settingsOfCommits()).containsExactly("on 0");
            for (String job : List.of("replay", "verify")) {
                assertThat(server.http().send("POST", "/v1/audit/" + job, "").body())
                        .contains("\"phase\":\"done\"");
            }

            primary.execute("alter system set synchronous_standby_names = '*'");
            primary.execute("alter role " + Database.USER + " set synchronous_commit = remote_apply");
            primary.execute("select pg_reload_conf(), count(pg_terminate_backend(pid, 60000)) from pg_stat_activity"
                    + " where backend_type = 'client backend' and pid <> pg_backend_pid()");
            assertThat(settingsOfCommits()).containsExactly("remote_apply 0");

            primary.crash();
            standby.promote();
            change();
            assertThat(standby.database().column("select count(*) from events where type = 'cluster.settings-changed'"))
                    .containsExactly("" + changes);

            aRevokedAdminTokenStaysRevokedAfterAStartOnAFullDisk(disk);
        }
    }

    private void aRevokedAdminTokenStaysRevokedAfterAStartOnAFullDisk(SmallDisk disk) {
        PlainHttp own = server.http();
        PlainHttp other = own.as(send("POST", "/v1/tokens", "{\"name\": \"other\", \"role\": \"admin\"}")
                .at("/token"));
        send("DELETE", "/v1/tokens/" + own.get("/v1/tokens").at("/items/0/name"), "");
        server.stop();
        disk.fill();
        server.launch(List.of());
        Await.until("the server to answer", () -> other.get("/v1/whoami").status() == 200);
        assertThat(own.get("/v1/whoami").status()).isEqualTo(401);
    }

    /** Of a decision, and of events that no aggregate decides. */
    private List<String> settingsOfCommits() {
        primary.execute("delete from commits");
        change();
        send("POST", "/v1/tokens", "{\"name\": \"t" + changes + "\", \"role\": \"viewer\"}");
        assertThat(send("DELETE", "/v1/volumes/absent-" + changes, "").status()).isEqualTo(404);
        return primary.database().column("select distinct settings from commits");
    }

    private void change() {
        assertThat(send("PATCH", "/v1/settings", "{\"rebuildsPerNode\": " + (10 + changes++) + "}")
                        .status())
                .isBetween(200, 202);
    }

    /** Repeated while the server finds its connections ended. */
    private PlainHttp.Answer send(String method, String path, String body) {
        return Await.until(
                "an answer to " + path, () -> server.http().send(method, path, body), answer -> answer.status() != 503);
    }
}
