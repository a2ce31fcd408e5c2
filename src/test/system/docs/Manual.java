package system.docs;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Finds the manual's pages in the checkout. */
final class Manual {
    static final Path ROOT = Path.of(System.getProperty("holdfast.root", "../.."))
            .toAbsolutePath()
            .normalize();

    private Manual() {}

    /** Each place is a page or a directory of pages, relative to the checkout. */
    static List<Path> pages(String... places) throws IOException {
        Stream.Builder<Path> pages = Stream.builder();
        for (String place : places) {
            try (Stream<Path> files = Files.walk(ROOT.resolve(place))) {
                files.filter(file -> file.toString().endsWith(".md")).forEach(pages);
            }
        }
        return pages.build().sorted().toList();
    }
}
