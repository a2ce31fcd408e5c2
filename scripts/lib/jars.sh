# shellcheck shell=bash disable=SC2034
# Where the launcher's jars are, and when they are built. The caller sets $root.
#
# A JVM reads its jar for as long as it runs, so a rebuild would break a running cluster. Every
# long-running program therefore holds a shared lock on in-use.lock, and a build needs it alone.

# shellcheck source=scripts/lib/common.sh
source "${root:?}/scripts/lib/common.sh"

state=$root/.holdfast
java_packages='default-jdk-headless maven'
packages=$root/scripts/packages
cli_jar=$root/infra/cli/target/holdfast-cli.jar
cli_classes=$root/infra/cli/target/holdfast-cli.jsa
agent_jar=$root/infra/agent/target/holdfast-agent.jar
server_jar=$root/infra/server/target/quarkus-app/quarkus-run.jar
csi_jar=$root/infra/kubernetes/target/quarkus-app/quarkus-run.jar

may_build() {
  [[ ${HOLDFAST_NO_BUILD:-0} == 0 && -f $root/pom.xml ]]
}

can_lock() {
  mkdir -p "$state" 2>/dev/null && [[ -w $state ]]
}

jars_exist() {
  [[ -f $cli_jar && -f $agent_jar && -f $server_jar ]]
}

# Directories count as sources, because deleting a file changes only its directory's time.
is_current() {
  local jar=$1 module sources=("$root/pom.xml")
  shift
  for module in commands infra/host infra/api "$@"; do
    sources+=("$root/$module/pom.xml" "$root/$module/src/main")
  done
  [[ -f $jar && -z $(find "${sources[@]}" -newer "$jar" -print -quit 2>/dev/null) ]]
}

jars_are_current() {
  [[ ! -e $state/build-started ]] &&
    is_current "$cli_jar" infra/cli infra/backup aggregates projections &&
    is_current "$agent_jar" infra/agent infra/backup infra/engine &&
    is_current "$server_jar" infra/server infra/backup aggregates sagas projections
}

# build MODULES JAR...
build() {
  local modules=$1
  shift
  command -v mvn >/dev/null || fail "building needs Maven. Run: sudo apt-get install maven"
  say "building $modules. The first build downloads its dependencies and takes a few minutes."
  # The mark stays if the build is cut short, so that half a jar is not taken for a new one.
  touch "$state/build-started"
  (cd "$root" && mvn -B -q -Dquick -Pkubernetes -Dmaven.test.skip=true package -pl "$modules" -am) </dev/null >&2 8>&- 9>&- ||
    fail "the build failed; Maven's errors are above."
  # Maven leaves an unchanged jar alone, and a source may have been edited while it ran.
  touch -r "$state/build-started" "$@"
  rm "$state/build-started"
}

archive_cli_classes() {
  if [[ ! $cli_classes -nt $cli_jar ]] && list_cli_classes "$cli_classes.list"; then
    dump_cli_classes "$cli_classes.list" "$cli_classes" || true
  fi
}

lock_builds() {
  exec 8>>"$state/build.lock"
  flock -n 8 || { say "waiting for another build in $root." && flock 8; }
}

build_all_unless_in_use() {
  if flock -n 9; then
    build infra/cli,infra/agent,infra/server "$cli_jar" "$agent_jar" "$server_jar"
  elif jars_exist; then
    say "the sources have changed, but Holdfast is running from $root, so the jars stay as they are."
  else
    fail "a jar is missing, but Holdfast is running from $root. Stop it, and run this again."
  fi
}

# For the programs that keep running. Descriptor 9 carries the shared lock into the JVM.
use_current_jars() {
  if ! can_lock; then
    jars_exist || ! may_build || fail "cannot build in $root, which is not writable."
    return 0
  fi
  exec 9>>"$state/in-use.lock"
  if may_build; then
    lock_builds
    jars_are_current || build_all_unless_in_use
    archive_cli_classes
  fi
  flock -s 9
  exec 8>&-
}

# The driver is built only for those who run it. With a lock of its own, that can be beside a running cluster.
use_current_csi_jar() {
  can_lock || return 0
  exec 9>>"$state/csi-in-use.lock"
  if may_build; then
    lock_builds
    local state=$state/csi
    can_lock
    if [[ -e $state/build-started ]] || ! is_current "$csi_jar" infra/kubernetes; then
      if flock -n 9; then
        build infra/kubernetes "$csi_jar"
      else
        say "the sources have changed, but the driver is running from $root, so its jar stays as it is."
      fi
    fi
  fi
  flock -s 9
  exec 8>&-
}

# For client commands, which take the jar as it is: one test of a file, and no lock.
use_any_cli_jar() {
  if [[ ! -f $cli_jar ]] && may_build; then
    can_lock || fail "cannot build in $root, which is not writable."
    lock_builds
    [[ -f $cli_jar ]] || build infra/cli "$cli_jar"
    archive_cli_classes
    exec 8>&-
  fi
}
