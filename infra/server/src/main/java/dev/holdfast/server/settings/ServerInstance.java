package dev.holdfast.server.settings;

import dev.holdfast.server.support.Secrets;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * One process of a server. A restart is a new instance, so nothing that an earlier process holds is taken for this one's.
 *
 * @param id names its database connections and its claims on processors
 * @param name its host and port, for people
 */
public record ServerInstance(String id, String name, int format) {
    public static ServerInstance begin(int port, int format) {
        return new ServerInstance("holdfast-" + Secrets.create().substring(0, 16), hostName() + ":" + port, format);
    }

    /** For each new connection. A connection property would lose against one in the operator's URL. */
    public String signature() {
        return "set application_name = '" + id + "'";
    }

    /** Java's own way asks a name server, which can take seconds. */
    public static String hostName() {
        try {
            return Files.readString(Path.of("/proc/sys/kernel/hostname")).strip();
        } catch (IOException e) {
            return "localhost";
        }
    }
}
