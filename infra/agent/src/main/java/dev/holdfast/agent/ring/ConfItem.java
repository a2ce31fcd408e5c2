package dev.holdfast.agent.ring;

/** A part of {@code corosync.conf}. */
sealed interface ConfItem permits ConfItem.Remark, ConfItem.Setting, ConfSection {
    /** As it stands in the file, with its line ends. */
    String text();

    /** A comment or a blank line. */
    record Remark(@Override String text) implements ConfItem {}

    record Setting(
            String margin,
            String key,
            String value,
            @Override String text) implements ConfItem {}
}
