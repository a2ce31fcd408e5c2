package dev.holdfast.server.boot;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.holdfast.api.json.Json;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.server.runtime.broker.EmbeddedKafka;
import dev.holdfast.server.runtime.tls.SecuritySettings;
import dev.holdfast.server.settings.LaunchSettings;
import jakarta.enterprise.inject.Produces;
import jakarta.inject.Singleton;
import java.util.Optional;

/** What is shared but is not a bean by itself. */
final class Beans {
    @Produces
    @Singleton
    LaunchSettings launch() {
        return ServerProcess.settled().launch();
    }

    @Produces
    @Singleton
    SecuritySettings security() {
        return ServerProcess.settled().security();
    }

    @Produces
    @Singleton
    Optional<EmbeddedKafka> embeddedKafka() {
        return ServerProcess.settled().kafka();
    }

    @Produces
    @Singleton
    Ids ids() {
        return Ids.secure();
    }

    @Produces
    @Singleton
    ObjectMapper json() {
        return Json.MAPPER;
    }
}
