# shellcheck shell=sh disable=SC2154
# Starts one of the Java programs. Sourced by the launchers, which set $bin to their folder.

# launch MODULE MAIN_CLASS TRAINING_CLASS [ARGUMENT]...
launch() {
  module=$1 main=$2 training=$3
  shift 3
  root=${bin%/*}
  flags=$bin/launcher/$module.flags
  find_java

  if [ -f "$root/pom.xml" ]; then
    # shellcheck source=bin/launcher/build.sh
    . "$bin/launcher/build.sh"
    build_if_stale
    lib=$root/$module/target/lib
    caches=$root/$module/target/start-up
  else
    lib=$root/lib
    caches=${XDG_CACHE_HOME:-${HOME:-$root}/.cache}/kgres
  fi
  read_classpath

  # shellcheck source=bin/launcher/cache.sh
  . "$bin/launcher/cache.sh"
  prepare_cache

  # The JVM refuses two collectors, so ours gives way to one that the user chose.
  case "${JAVA_OPTS:-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-}" in
    *+UseG1GC* | *+UseParallelGC* | *+UseZGC* | *+UseShenandoahGC*) collector=-XX:-UseSerialGC ;;
    *) collector= ;;
  esac
  set -f
  # shellcheck disable=SC2086 # JAVA_OPTS holds several options.
  exec "$java" "@$bin/launcher/common.args" "-XX:Flags=$flags" $collector \
    ${cache_option:+"$cache_option"} $cache_log ${JAVA_OPTS:-} -cp "$classpath" "$main" "$@"
}

fail() {
  echo "kgres: $*" >&2
  exit 1
}

# Sets $java, $java_home and $java_version. The version is 0 behind a wrapper that hides the JDK's folder.
find_java() {
  if [ -n "${JAVA_HOME:-}" ]; then
    java=$JAVA_HOME/bin/java
    [ -x "$java" ] || fail "JAVA_HOME is $JAVA_HOME, which has no bin/java. Point it at Java 17 or newer."
  else
    java=$(command -v java) || fail "found no java on the PATH. Install Java 17 or newer, or set JAVA_HOME."
  fi
  java_home=$(readlink -f "$java")
  java_home=${java_home%/bin/java}
  java_version=0
  [ -f "$java_home/release" ] || return 0
  while IFS='=".-' read -r key _ major _; do
    [ "$key" != JAVA_VERSION ] || java_version=$major
  done <"$java_home/release"
  [ "$java_version" -ge 17 ] || fail "$java is older than Java 17. Install a newer one, or set JAVA_HOME."
}

# The build lists a module's jars in MODULE.classpath, so jars that an earlier version left in $lib are not used.
read_classpath() {
  classpath=$lib/kgres-$module.jar
  IFS=: jars=$(cat "$lib/$module.classpath")
  for jar in $jars; do
    classpath=$classpath:$lib/${jar##*/}
  done
  unset IFS
}
