# shellcheck shell=bash
# What the launcher needs both in a checkout and in the package.

say() {
  printf 'holdfast: %s\n' "$1" >&2
}

fail() {
  say "$1"
  exit 2
}

# rehearse FILE: saves the classes that a client command loads, which halves the time that one takes. Without them, all still works.
rehearse() {
  "${java:?}" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -XX:-UsePerfData "-XX:ArchiveClassesAtExit=$1.$$" \
    -cp "${cli_jar:?}" dev.holdfast.cli.Rehearsal </dev/null &>/dev/null && mv -f "$1.$$" "$1" 2>/dev/null
}
