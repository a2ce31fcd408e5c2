# shellcheck shell=bash
# What the launcher needs both in a checkout and in the package.

say() {
  printf 'holdfast: %s\n' "$1" >&2
}

fail() {
  say "$1"
  exit 2
}

# Class-data sharing halves the time that a client command takes. Without it, all still works.
# The archive is a static one, since Java 17 leaves picocli's old class files out of a dynamic one.

# list_cli_classes LIST
list_cli_classes() {
  "${java:?}" -Xshare:off -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData "-XX:DumpLoadedClassList=$1" \
    -cp "${cli_jar:?}" dev.holdfast.cli.CdsTrainingRun </dev/null &>/dev/null
}

# dump_cli_classes LIST ARCHIVE
dump_cli_classes() {
  "$java" -Xshare:dump -XX:-UsePerfData "-XX:SharedClassListFile=$1" "-XX:SharedArchiveFile=$2.$$" \
    -cp "$cli_jar" </dev/null &>/dev/null && mv -f "$2.$$" "$2" 2>/dev/null
}
