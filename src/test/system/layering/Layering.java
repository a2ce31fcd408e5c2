package system.layering;

import static com.tngtech.archunit.base.DescribedPredicate.describe;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.belongToAnyOf;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.base.DescribedPredicate;
import com.tngtech.archunit.core.domain.JavaAccess;
import com.tngtech.archunit.core.domain.JavaClass;
import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.lang.ArchRule;
import dev.holdfast.commands.id.Ids;
import dev.holdfast.projections.store.MemoryViews;
import java.security.SecureRandom;
import java.time.Clock;
import java.util.Date;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What each module may use, and what keeps the rules replayable from a seed. */
final class Layering {
    private static final String AXON = "org.axonframework..";
    private static final String COMMONS_IO = "org.apache.commons.io..";
    private static final String JACKSON = "com.fasterxml.jackson..";
    private static final String JPA = "jakarta.persistence..";
    private static final String PICOCLI = "picocli..";

    /** The server may use any library. */
    private static final Map<String, List<String>> USES = Map.of(
            "commands",
            List.of(),
            "aggregates",
            List.of(own("commands"), AXON, "org.pcollections.."),
            "projections",
            List.of(own("commands"), own("aggregates"), JPA),
            "sagas",
            List.of(own("commands"), own("aggregates"), own("projections"), AXON, "com.cronutils.."),
            "host",
            List.of(own("commands"), COMMONS_IO),
            "api",
            List.of(own("commands"), own("host"), COMMONS_IO, JACKSON),
            "backup",
            List.of(
                    own("commands"),
                    own("host"),
                    own("api"),
                    JACKSON,
                    "software.amazon.awssdk..",
                    "com.github.luben.zstd.."),
            "engine",
            List.of(own("commands"), own("host"), own("api"), JACKSON, "io.netty..", "org.bouncycastle.."),
            "agent",
            List.of(
                    own("commands"),
                    own("host"),
                    own("api"),
                    own("backup"),
                    own("engine"),
                    COMMONS_IO,
                    JACKSON,
                    PICOCLI,
                    "org.bouncycastle.."),
            "cli",
            List.of(
                    own("commands"),
                    own("host"),
                    own("api"),
                    own("backup"),
                    own("aggregates"),
                    own("projections"),
                    COMMONS_IO,
                    JACKSON,
                    PICOCLI,
                    "com.sun.net.httpserver..",
                    "org.yaml.snakeyaml.."));

    /** {@link MemoryViews} shares the store's projector, and stores nothing. */
    private static final DescribedPredicate<JavaClass> SHELLS = resideInAnyPackage(
                    own("aggregates.axon"), own("sagas.axon"), own("projections.store"))
            .and(DescribedPredicate.not(belongToAnyOf(MemoryViews.class)));

    /** {@link Ids} is where randomness is passed in. */
    private static final DescribedPredicate<JavaClass> RULES = resideInAnyPackage(
                    own("commands"), own("aggregates"), own("sagas"), own("projections"), own("agent.fence"))
            .and(DescribedPredicate.not(SHELLS.or(belongToAnyOf(Ids.class, MemoryViews.class))))
            .as("are rules, sagas or folds");

    private static final DescribedPredicate<JavaClass> THE_WORLD = resideInAnyPackage(
                    "java.io..",
                    "java.nio..",
                    "java.net..",
                    "java.sql..",
                    "java.util.concurrent..",
                    "java.util.random..")
            .or(belongToAnyOf(
                    System.class, Thread.class, Clock.class, Date.class, Random.class, SecureRandom.class, UUID.class));

    private static final DescribedPredicate<JavaAccess<?>> CLOCK_OR_DICE = describe(
            "it reads the clock or rolls dice",
            access -> access.getTarget()
                    .getFullName()
                    .matches(
                            "(java\\.time\\..*\\.now|.*Math\\.random|.*Collections\\.shuffle|.*\\.Ids\\.(secure|<init>))\\(.*"));

    private Layering() {}

    static List<String> violationsIn(JavaClasses classes) {
        return Stream.of(USES.keySet().stream().map(Layering::usesOnlyWhatIsListed), serverLayers(), otherRules())
                .flatMap(rules -> rules)
                .flatMap(rule -> rule.allowEmptyShould(true).evaluate(classes).getFailureReport().getDetails().stream())
                .toList();
    }

    static List<String> modules() {
        return Stream.concat(USES.keySet().stream(), Stream.of("server")).toList();
    }

    private static ArchRule usesOnlyWhatIsListed(String module) {
        String[] allowed = Stream.concat(
                        Stream.of(own(module), "java..", "javax..", "org.jspecify.."), USES.get(module).stream())
                .toArray(String[]::new);
        return classes()
                .that()
                .resideInAPackage(own(module))
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage(allowed);
    }

    private static Stream<ArchRule> serverLayers() {
        List<String> layers = Stream.of("support", "settings", "peers", "log", "views", "runtime", "http", "boot")
                .map(layer -> own("server." + layer))
                .toList();
        return IntStream.range(0, layers.size() - 1)
                .mapToObj(index -> noClasses()
                        .that()
                        .resideInAPackage(layers.get(index))
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(
                                layers.subList(index + 1, layers.size()).toArray(String[]::new)));
    }

    private static Stream<ArchRule> otherRules() {
        return Stream.of(
                slices().matching("dev.holdfast.(**)").should().beFreeOfCycles(),
                classes()
                        .should()
                        .resideInAnyPackage(
                                modules().stream().map(Layering::own).toArray(String[]::new)),
                noClasses()
                        .that()
                        .resideInAPackage(own("server"))
                        .should()
                        .dependOnClassesThat()
                        .resideInAnyPackage(own("agent"), own("cli")),
                noClasses()
                        .that(RULES)
                        .should()
                        .dependOnClassesThat(SHELLS.or(THE_WORLD).or(resideInAnyPackage(AXON, JPA, JACKSON))),
                noClasses()
                        .that()
                        .resideInAPackage(own("engine"))
                        .should()
                        .dependOnClassesThat()
                        .resideInAPackage(own("commands.event")),
                noClasses()
                        .that()
                        .resideInAPackage(own("engine.replication"))
                        .should()
                        .dependOnClassesThat(resideInAnyPackage(
                                        "io.netty.channel..",
                                        "java.net..",
                                        "java.nio.channels..",
                                        "java.util.concurrent..")
                                .or(belongToAnyOf(System.class, Thread.class))),
                noClasses().that(RULES).should().accessTargetWhere(CLOCK_OR_DICE));
    }

    private static String own(String name) {
        return "dev.holdfast." + name + "..";
    }
}
