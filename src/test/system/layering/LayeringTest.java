package system.layering;

import static org.assertj.core.api.Assertions.assertThat;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class LayeringTest {
    @TempDir
    Path directory;

    @Test
    void eachModuleUsesOnlyWhatItMayAndTheRulesArePlainFunctions() {
        JavaClasses product = new ClassFileImporter()
                .withImportOption(new ImportOption.DoNotIncludeTests())
                .importPackages("dev.holdfast");

        assertThat(Layering.modules()).allMatch(module -> product.containPackage("dev.holdfast." + module));
        assertThat(Layering.violationsIn(product)).isEmpty();
    }

    @Test
    void aCycleOfPackagesIsNoticed() throws IOException {
        compile(
                Files.writeString(
                        directory.resolve("Hen.java"),
                        "package dev.holdfast.cli; public class Hen { dev.holdfast.cli.nest.Egg egg; }"),
                Files.writeString(
                        directory.resolve("Egg.java"),
                        "package dev.holdfast.cli.nest; public class Egg { dev.holdfast.cli.Hen hen; }"));

        assertThat(Layering.violationsIn(new ClassFileImporter().importPath(directory)))
                .anyMatch(violation -> violation.contains("Cycle detected"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            commands        | dev.holdfast.api.json.Json.MAPPER                        | Json
            sagas.axon      | dev.holdfast.api.json.Json.MAPPER                        | Json
            projections     | dev.holdfast.sagas.flow.Timeouts.EXPORT                  | Timeouts
            cli             | dev.holdfast.server.support.Secrets.create()             | Secrets
            server          | dev.holdfast.agent.fence.VolumeRecord.EMPTY              | VolumeRecord
            aggregates      | org.axonframework.messaging.MetaData.emptyInstance()     | MetaData
            sagas           | new dev.holdfast.sagas.axon.ByOperation()                | ByOperation
            sagas           | java.time.Instant.now()                                  | now
            aggregates      | (java.util.function.Supplier<?>) java.time.Instant::now  | now
            aggregates      | System.nanoTime()                                        | nanoTime
            sagas           | new java.util.Random()                                   | Random
            projections     | Math.random()                                            | random
            aggregates      | dev.holdfast.commands.id.Ids.secure()                    | secure
            server.log      | dev.holdfast.server.boot.Main.class                      | Main
            unlisted        | null                                                     | does not reside
            """)
    void aClassThatBreaksTheLayeringIsNoticed(String place, String expression, String named) throws IOException {
        Path source = Files.writeString(
                directory.resolve("Offender.java"),
                "package dev.holdfast.%s; class Offender { Object get() { return %s; } }".formatted(place, expression));
        compile(source);

        assertThat(Layering.violationsIn(new ClassFileImporter().importPath(directory)))
                .anyMatch(violation -> violation.contains(named));
    }

    private static void compile(Path... sources) {
        String[] arguments = Stream.concat(
                        Stream.of("-proc:none", "-cp", System.getProperty("java.class.path")),
                        Stream.of(sources).map(Path::toString))
                .toArray(String[]::new);
        assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                .isZero();
    }
}
