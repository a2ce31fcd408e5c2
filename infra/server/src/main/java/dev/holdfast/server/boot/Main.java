package dev.holdfast.server.boot;

import io.quarkus.runtime.annotations.QuarkusMain;

/** {@code holdfast server}. */
@QuarkusMain
public final class Main {
    public static void main(String... args) {
        try {
            ServerOptions.parse(args).ifPresent(options -> new ServerProcess(options).run());
        } catch (StartupException e) {
            ServerProcess.refuse(e);
        }
    }
}
