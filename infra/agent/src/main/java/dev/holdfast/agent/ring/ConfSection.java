package dev.holdfast.agent.ring;

import dev.holdfast.agent.support.UnusableException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A section of {@code corosync.conf}, or the whole file. Lines that are not changed are written back as they were.
 *
 * <p>The syntax is corosync's own: a line is a comment, a name and an opening brace, {@code key: value}, or a closing
 * brace. There is no quoting, and no comment after a value. Errors name a line and never quote it, since it may hold the
 * key.
 */
final class ConfSection implements ConfItem {
    private static final int MAX_DEPTH = 8;
    private static final int MAX_LINE_BYTES = 510;

    private final String name;
    private final String indent;
    private final String lineEnd;
    private final String opening;
    private final List<ConfItem> items = new ArrayList<>();
    private String closing = "";

    private ConfSection(String name, String indent, String lineEnd, String opening) {
        this.name = name;
        this.indent = indent;
        this.lineEnd = lineEnd;
        this.opening = opening;
    }

    /** {@code text} has one character for each byte. */
    static ConfSection parse(String text) {
        String lineEnd = text.contains("\r\n") ? "\r\n" : "\n";
        ConfSection file = new ConfSection("", "", lineEnd, "");
        Deque<ConfSection> open = new ArrayDeque<>(List.of(file));
        int number = 0;
        int start = 0;
        while (start < text.length()) {
            int end = text.indexOf('\n', start) + 1;
            String line = end == 0 ? text.substring(start).stripTrailing() + lineEnd : text.substring(start, end);
            start = end == 0 ? text.length() : end;
            take(line, ++number, open);
        }
        if (open.size() > 1) {
            throw malformed(number, "a closing brace is missing");
        }
        return file;
    }

    private static void take(String line, int number, Deque<ConfSection> open) {
        ConfSection current = open.element();
        String content = line.strip();
        String margin = line.substring(0, line.length() - line.stripLeading().length());
        if (content.indexOf('\0') >= 0 || content.indexOf('\r') >= 0) {
            throw malformed(number, "it is not plain text. Save the file as UTF-8, with LF or CRLF line ends");
        } else if (line.length() > MAX_LINE_BYTES + 1) {
            throw malformed(number, "it is longer than " + MAX_LINE_BYTES + " bytes");
        } else if (content.isEmpty() || content.startsWith("#")) {
            current.items.add(new Remark(line));
        } else if (content.contains("{")) {
            if (content.indexOf('{') != content.length() - 1 || content.length() == 1) {
                throw malformed(number, "a section opens with its name and a brace, on a line of their own");
            }
            if (open.size() > MAX_DEPTH) {
                throw malformed(number, "sections are nested more than " + MAX_DEPTH + " deep");
            }
            ConfSection inner =
                    new ConfSection(content.replaceAll("[\\s:{]+$", ""), margin + "\t", current.lineEnd, line);
            current.items.add(inner);
            open.push(inner);
        } else if (content.contains(":")) {
            int colon = content.indexOf(':');
            current.items.add(new Setting(
                    margin,
                    content.substring(0, colon).strip(),
                    content.substring(colon + 1).strip(),
                    line));
        } else if (content.equals("}") && open.size() > 1) {
            open.pop().closing = line;
        } else {
            throw malformed(number, "it is not 'key: value', and neither opens nor closes a section");
        }
    }

    private static UnusableException malformed(int line, String why) {
        return new UnusableException("line " + line + ": " + why + ".");
    }

    @Override
    public String text() {
        return items.stream().map(ConfItem::text).collect(Collectors.joining("", opening, closing));
    }

    List<ConfSection> sections(String wanted) {
        return items.stream()
                .flatMap(item -> item instanceof ConfSection section && section.name.equals(wanted)
                        ? Stream.of(section)
                        : Stream.empty())
                .toList();
    }

    ConfSection add(String section) {
        ConfSection inner = new ConfSection(section, margin() + "\t", lineEnd, margin() + section + " {" + lineEnd);
        inner.closing = margin() + "}" + lineEnd;
        items.add(inner);
        return inner;
    }

    void removeAll(Collection<ConfSection> sections) {
        items.removeAll(sections);
    }

    /** As in corosync, the last of several counts. */
    Optional<String> get(String key) {
        return settings()
                .filter(setting -> setting.key().equals(key))
                .map(Setting::value)
                .reduce((earlier, later) -> later);
    }

    void set(String key, String value) {
        if (get(key).isEmpty()) {
            items.add(setting(margin(), key, value));
        }
        items.replaceAll(item -> item instanceof Setting old
                        && old.key().equals(key)
                        && !old.value().equals(value)
                ? setting(old.margin(), key, value)
                : item);
    }

    void unset(String key) {
        items.removeIf(item -> item instanceof Setting setting && setting.key().equals(key));
    }

    private Setting setting(String margin, String key, String value) {
        return new Setting(margin, key, value, margin + key + ": " + value + lineEnd);
    }

    private String margin() {
        return settings().map(Setting::margin).findFirst().orElse(indent);
    }

    private Stream<Setting> settings() {
        return items.stream().flatMap(item -> item instanceof Setting setting ? Stream.of(setting) : Stream.empty());
    }
}
