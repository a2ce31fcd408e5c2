package dev.holdfast.kubernetes.boot;

import static java.util.Objects.requireNonNull;

import dev.holdfast.kubernetes.csi.Role;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import org.jspecify.annotations.Nullable;

/** Hands what the command line settled to Quarkus. */
@Singleton
final class Beans {

    private static volatile @Nullable Role role;

    static void launch(Role chosen) {
        role = chosen;
    }

    @Produces
    @Singleton
    Role role() {
        return requireNonNull(role);
    }
}
