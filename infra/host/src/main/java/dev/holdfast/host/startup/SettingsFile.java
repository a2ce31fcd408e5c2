package dev.holdfast.host.startup;

import dev.holdfast.host.file.FileErrors;
import dev.holdfast.host.file.TextFiles;
import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The file behind {@code --config}: lines of {@code flag = value}. No message quotes a value, which could be a secret. */
final class SettingsFile {
    private static final int MAX_KIBIBYTES = 64;
    private static final Pattern LINE = Pattern.compile("(?:--)?([A-Za-z][\\w-]{0,30})\\s*+(?:=(.*)|#.*)?");
    private static final Pattern QUOTED = Pattern.compile("([\"'])(.*?)\\1\\s*+(#.*)?");
    private static final Pattern COMMENT = Pattern.compile("\\s#");
    private static final Set<String> ON = Set.of("true", "yes", "on");
    private static final Set<String> OFF = Set.of("false", "no", "off");

    /** {@code argument} is absent for a switch that is off. */
    record Entry(Flag flag, @Nullable String argument, String place) {}

    private SettingsFile() {}

    static List<Entry> read(String file, List<Flag> flags) {
        List<Entry> entries = new ArrayList<>();
        Set<Flag> seen = new HashSet<>();
        // A line that was pasted from a web page may have no-break spaces.
        List<String> lines =
                text(file).replace('\u00A0', ' ').lines().map(String::strip).toList();
        for (int i = 0; i < lines.size(); i++) {
            if (!lines.get(i).isEmpty() && !lines.get(i).startsWith("#")) {
                Entry entry = entry(lines.get(i), file + ", line " + (i + 1), flags);
                if (!seen.add(entry.flag()) && !entry.flag().repeatable()) {
                    throw new SettingException(
                            entry.place() + ": " + entry.flag().key() + " is set twice. Keep one.");
                }
                entries.add(entry);
            }
        }
        return entries;
    }

    private static Entry entry(String text, String place, List<Flag> flags) {
        Matcher line = LINE.matcher(text);
        if (!line.matches()) {
            throw new SettingException(place + ": write each setting as NAME = VALUE.");
        }
        String key = line.group(1).toLowerCase(Locale.ROOT).replace('_', '-');
        Flag flag = flags.stream()
                .filter(each -> each.key().equals(key))
                .findFirst()
                .orElseThrow(() -> new SettingException(place + ": there is no setting " + line.group(1) + ". "
                        + Spelling.nearest(key, flags.stream().map(Flag::key).toList())
                                .map(meant -> "Did you mean " + meant + "?")
                                .orElse("The names are those of the flags in --help.")));
        String value = line.group(2) == null ? "" : unquoted(line.group(2));
        if (flag.isSwitch()) {
            String word = line.group(2) == null ? "true" : value.toLowerCase(Locale.ROOT);
            if (!ON.contains(word) && !OFF.contains(word)) {
                throw new SettingException(place + ": " + key + " must be true or false.");
            }
            return new Entry(flag, ON.contains(word) ? flag.name() : null, place);
        } else if (value.isEmpty()) {
            throw new SettingException(place + ": " + key + " has no value. Give it one, or remove the line.");
        }
        return new Entry(flag, flag.name() + "=" + value, place);
    }

    private static String unquoted(String value) {
        Matcher quoted = QUOTED.matcher(value.strip());
        return quoted.matches() ? quoted.group(2) : COMMENT.split(value, 2)[0].strip();
    }

    private static String text(String file) {
        try {
            String text = TextFiles.read(Path.of(file), MAX_KIBIBYTES);
            if (text.contains(TextFiles.UNDECODABLE)) {
                throw new SettingException("--config " + file + " is not UTF-8 text. Save it as that.");
            }
            return text;
        } catch (IOException | InvalidPathException e) {
            String why = e instanceof IOException failure ? FileErrors.cause(failure) : e.getMessage();
            throw new SettingException("Cannot read --config " + file + ": " + why + ".", e);
        }
    }
}
