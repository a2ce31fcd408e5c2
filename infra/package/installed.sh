# shellcheck shell=bash disable=SC2034
# What scripts/lib/jars.sh is to a checkout, for the unpacked archive. The caller sets $root.
# Nothing is built, and nothing is written under $root, which may be read-only or another user's.

# shellcheck source=scripts/lib/common.sh
source "${root:?}/lib/common.sh"

java_packages=openjdk-17-jre-headless
packages=$root/lib/packages
cli_jar=$root/lib/holdfast-cli.jar
cli_classes=''
agent_jar=$root/lib/holdfast-agent.jar
server_jar=$root/lib/server/quarkus-run.jar
csi_jar=$root/lib/csi/quarkus-run.jar

require_jar() {
  [[ -f $1 ]] || fail "$1 is missing. $2"
}

use_current_jars() {
  require_jar "$agent_jar" 'Unpack the archive again.'
  require_jar "$server_jar" 'Unpack the archive again.'
}

use_current_csi_jar() {
  require_jar "$csi_jar" 'Use an archive that was not made with --without-csi.'
}

# A class archive fits only the jar and the JVM that made it, so each user's first command makes one.
use_any_cli_jar() {
  local cache=${XDG_CACHE_HOME:-${HOME:-/nonexistent}/.cache} key
  require_jar "$cli_jar" 'Unpack the archive again.'
  # Under sudo, HOME may be another user's, whose code must not run here.
  [[ $cache == /* && (-O $cache || (! -e $cache && -O ${cache%/*})) ]] || return 0
  key=$(stat -L --printf '-%i.%Z' -- "$cli_jar" "$(command -v "${java:?}")") || return 0
  cache=$cache/holdfast
  if [[ ! -e $cache/cli$key.jsa ]] && mkdir -p "$cache" 2>/dev/null && [[ -O $cache && -w $cache ]]; then
    find "$cache" -maxdepth 1 -name 'cli-*.jsa*' -mtime +7 -delete
    # An empty file stands for an attempt that failed, which is not made again.
    dump_cli_classes "$root/lib/holdfast-cli.classes" "$cache/cli$key.jsa" || : >>"$cache/cli$key.jsa"
  fi
  if [[ -s $cache/cli$key.jsa && -O $cache/cli$key.jsa ]]; then
    cli_classes=$cache/cli$key.jsa
  fi
}
