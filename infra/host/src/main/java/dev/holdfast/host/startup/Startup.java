package dev.holdfast.host.startup;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.ListIterator;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Where a server, an agent or a driver gets its settings: from flags, then from the environment, then from the file that
 * {@code --config} names. The file's lines become flags, so that one parser checks them all. A complaint about a flag is
 * then given the variable or the line that the value came from.
 */
public final class Startup {
    public static final String CONFIG = "--config";
    public static final String CONFIG_HELP =
            "A file with a line of NAME = VALUE for each flag. A flag that is given wins.";

    /** A supervisor hands its flags to its agent, where any user could read this one. */
    private static final Set<String> NOT_IN_A_FILE = Set.of(CONFIG, "--join", "--examine", "--help", "--version");

    private final List<String> arguments = new ArrayList<>();
    private final Map<String, String> origins = new LinkedHashMap<>();

    /** Whether each flag can be given as a variable. */
    public enum Environment {
        SETS_FLAGS,
        SETS_NO_FLAGS
    }

    private Startup() {}

    public static Startup gather(
            List<String> given, List<Flag> flags, Map<String, String> environment, Environment use) {
        Startup startup = new Startup();
        List<String> rest = new ArrayList<>(given);
        if (given.contains("--help") || given.contains("-h")) {
            startup.arguments.addAll(given);
            return startup;
        }
        List<Flag> read = use == Environment.SETS_FLAGS ? flags : List.of();
        Variables.check(environment, read, flags).ifPresent(System.err::println);
        Predicate<Flag> isGiven = flag -> given.stream().anyMatch(word -> word.split("=", 2)[0].equals(flag.name()));
        Predicate<Flag> isVariable = flag -> read.contains(flag)
                && !environment.getOrDefault(flag.variable(), "").isBlank();
        flags.stream()
                .filter(isGiven.negate().and(isVariable))
                .forEach(flag -> startup.origins.put(flag.name(), flag.variable()));
        String file = takeFile(rest)
                .orElse(
                        read.isEmpty()
                                ? ""
                                : environment
                                        .getOrDefault("HOLDFAST_CONFIG", "")
                                        .strip());
        if (!file.isEmpty()) {
            SettingsFile.read(
                            file,
                            flags.stream()
                                    .filter(flag -> !NOT_IN_A_FILE.contains(flag.name()))
                                    .toList())
                    .stream()
                    .filter(entry -> !isGiven.or(isVariable).test(entry.flag()))
                    .forEach(startup::add);
        }
        startup.arguments.addAll(rest);
        return startup;
    }

    /** The flags of the file take the place of {@code --config}. */
    public String[] arguments() {
        return arguments.toArray(String[]::new);
    }

    /** The complaint on one line, with the origin of each flag that it names and that was not typed. */
    public String explain(String complaint) {
        StringBuilder line = new StringBuilder(complaint.strip().replaceAll("\\s*\\R\\s*", " "));
        origins.forEach((flag, origin) -> {
            if (Pattern.compile(Pattern.quote(flag) + "(?![\\w-])")
                    .matcher(complaint)
                    .find()) {
                line.append(" (")
                        .append(flag)
                        .append(" comes from ")
                        .append(origin)
                        .append(".)");
            }
        });
        return line.toString();
    }

    private void add(SettingsFile.Entry entry) {
        if (entry.argument() != null) {
            arguments.add(entry.argument());
            origins.merge(
                    entry.flag().name(),
                    entry.place(),
                    (earlier, later) -> earlier + later.substring(later.lastIndexOf(',')));
        }
    }

    private static Optional<String> takeFile(List<String> words) {
        String file = null;
        for (ListIterator<String> each = words.listIterator(); each.hasNext(); ) {
            String[] word = each.next().split("=", 2);
            if (word[0].equals(CONFIG)) {
                if (file != null) {
                    throw new SettingException(CONFIG + " is given twice.");
                }
                each.remove();
                file = word.length == 2 ? word[1] : "";
                if (word.length == 1 && each.hasNext()) {
                    file = each.next();
                    each.remove();
                }
                if (file.isBlank()) {
                    throw new SettingException(CONFIG + " needs the name of a file.");
                }
            }
        }
        return Optional.ofNullable(file);
    }
}
