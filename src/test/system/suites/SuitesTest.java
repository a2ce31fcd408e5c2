package system.suites;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Modifier;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.platform.commons.support.ReflectionSupport;
import org.junit.platform.suite.api.SelectClasses;

final class SuitesTest {
    /** Maven finds only the suites, so cases that none selects would never run. */
    @Test
    void eachClassOfCasesIsInExactlyOneSuite() {
        List<Class<?>> selected = classesNamed("IT").stream()
                .filter(ClusterSuite.class::isAssignableFrom)
                .flatMap(suite ->
                        Stream.of(suite.getAnnotation(SelectClasses.class).value()))
                .toList();

        assertThat(selected).isNotEmpty().containsExactlyInAnyOrderElementsOf(classesNamed("Cases"));
    }

    private static List<Class<?>> classesNamed(String suffix) {
        return ReflectionSupport.findAllClassesInPackage(
                "system", type -> !Modifier.isAbstract(type.getModifiers()), name -> name.endsWith(suffix));
    }
}
