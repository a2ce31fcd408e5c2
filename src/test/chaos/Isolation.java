package chaos;

import java.io.UncheckedIOException;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import system.harness.Unchecked;

/**
 * Runs a program of the tests in a network namespace of its own, so that the machine's network is never changed.
 *
 * @param unshare the command that makes the namespace
 */
public record Isolation(List<String> unshare) {
    private static final String OUTER_NETWORK = "holdfast.chaos.outer-network";

    /** The second keeps the user's ID, because PostgreSQL will not run as root. */
    private static final List<Isolation> WAYS = List.of(
            new Isolation(List.of("unshare", "--net")),
            new Isolation(List.of("unshare", "--net", "--map-current-user", "--keep-caps")));

    static boolean isInside() {
        String outer = System.getProperty(OUTER_NETWORK);
        return outer != null && !outer.equals(ownNetwork());
    }

    /** A way that this user may take, if there is one. */
    public static Optional<Isolation> find() {
        return WAYS.stream().filter(Isolation::works).findFirst();
    }

    /** Returns the program's exit status. A signal that ends this JVM is passed on, and the clean-up waited for. */
    int run(Class<?> main, List<String> arguments) {
        List<String> command = Chaos.command(main, List.of("-D" + OUTER_NETWORK + "=" + ownNetwork()), arguments);
        Process inner = Unchecked.get(inside(command).inheritIO()::start);
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            inner.destroy();
            Unchecked.run(inner::waitFor);
        }));
        return Unchecked.get(inner::waitFor);
    }

    private boolean works() {
        ProcessBuilder trial = inside(List.of("ip", "link", "add", "name", "trial", "type", "bridge"))
                .redirectError(ProcessBuilder.Redirect.DISCARD);
        try {
            return Unchecked.get(() -> trial.start().waitFor()) == 0;
        } catch (UncheckedIOException e) {
            return false;
        }
    }

    private ProcessBuilder inside(List<String> command) {
        ProcessBuilder builder = new ProcessBuilder(
                Stream.concat(unshare.stream(), command.stream()).toList());
        // Some systems keep ip off an ordinary user's path.
        builder.environment().merge("PATH", "/usr/sbin:/sbin", (path, more) -> path + ":" + more);
        return builder;
    }

    private static String ownNetwork() {
        return Network.namespaceOf(ProcessHandle.current());
    }
}
