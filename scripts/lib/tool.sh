# shellcheck shell=bash
# Runs a program of the system-test module, building it and the product first.

# run_tool ROOT CLASS [ARGUMENT...]
run_tool() {
  local root=$1 class=$2 target=$1/src/test/target profiles=()
  shift 2
  if [[ -z ${HOLDFAST_NO_BUILD-} ]]; then
    [[ $class == benchmark.* ]] && profiles=(-Pkubernetes)
    mvn -B -q -Dquick -DskipTests "${profiles[@]}" -f "$root/pom.xml" package >&2
  fi
  HOLDFAST_NO_BUILD=1 exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:+UseSerialGC "-Dholdfast.root=$root" \
    -cp "$target/test-classes:$(<"$target/classpath")" "$class" "$@"
}
