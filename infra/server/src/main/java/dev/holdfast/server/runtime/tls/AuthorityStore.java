package dev.holdfast.server.runtime.tls;

import dev.holdfast.host.file.DurableFile;
import dev.holdfast.host.tls.Certificates;
import dev.holdfast.host.tls.Pin;
import dev.holdfast.server.settings.LaunchSettings;
import dev.holdfast.server.support.Sql;
import jakarta.inject.Singleton;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import org.jboss.logging.Logger;

/**
 * Keeps the authority in the database, where every server finds the same one, and a copy in the data directory, from which
 * a database that was lost gets it back.
 */
@Singleton
public record AuthorityStore(Sql sql, LaunchSettings launch) {
    private static final Logger LOG = Logger.getLogger(AuthorityStore.class);

    /** Empty until a server has needed an authority. */
    public Optional<Pin> pin() {
        return stored().map(Authority::pin);
    }

    Authority loadOrCreate() {
        Authority authority = stored().orElseGet(() -> {
            KeyAndChain offered =
                    copy().orElseGet(() -> Authority.create(Instant.now())).own();
            sql.update(
                    "update security set ca_certificate = ?, ca_key = ? where ca_key is null",
                    offered.certificatePem(),
                    offered.keyPem());
            return stored().orElseThrow();
        });
        write("ca.key", authority.own().keyPem(), "rw-------");
        write("ca.pem", authority.own().certificatePem(), "rw-r--r--");
        if (!Pin.in(launch.adminToken()).equals(Optional.of(authority.pin()))) {
            write("admin.token", authority.pin().onto(launch.adminToken()) + "\n", "rw-------");
        }
        return authority;
    }

    private Optional<Authority> stored() {
        return sql.first("select ca_certificate, ca_key from security where ca_key is not null", row -> {
            try {
                return new Authority(KeyAndChain.parse(row.getString(1), row.getString(2)));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    private Optional<Authority> copy() {
        Path key = launch.dataDirectory().resolve("ca.key");
        try {
            return Files.exists(key)
                    ? Optional.of(new Authority(
                            KeyAndChain.parse(Certificates.text(key.resolveSibling("ca.pem")), Certificates.text(key))))
                    : Optional.empty();
        } catch (IOException e) {
            LOG.warnf("ca.pem and ca.key are of no use, so a new authority is made. %s", e.getMessage());
            return Optional.empty();
        }
    }

    /** The file may be a mounted secret, which cannot be replaced. The server works without any of these. */
    private void write(String name, String text, String mode) {
        Path file = launch.dataDirectory().resolve(name);
        try {
            if (!Files.isSymbolicLink(file)) {
                DurableFile.write(file, text, mode);
            }
        } catch (IOException e) {
            LOG.warnf("Cannot write %s: %s", file, e);
        }
    }
}
