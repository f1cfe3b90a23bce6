# shellcheck shell=sh disable=SC2154,SC2034
# Keeps a start-up cache for $module: the AOT cache from JDK 25 on, class-data sharing before. Sourced by launch.sh.

# Sets $cache_option and $cache_log, which stay empty when there is no cache to use.
prepare_cache() {
  cache_option='' cache_log=''
  [ "$java_version" -gt 0 ] && [ "${KGRES_START_UP_CACHE:-on}" != off ] || return 0

  # JDK 25 runs the classes of a stale cache without a word, so a cache is named by all that went into it.
  # Other projects' jars carry their version in their names, and ours count by content.
  place=$(printf '%s\n' "$lib" "$java_home" | cksum)
  content=$({
    echo "$classpath"
    ls -lLn "$lib/kgres-$module.jar" "$lib/$module.classpath"
    cat "$lib"/kgres-*.jar "$java_home/release" "$flags" "$bin/launcher/common.args"
  } | cksum)
  family=$caches/$module-${place% *}
  cache=$family-${content% *}.cache

  [ -e "$cache" ] || make_cache
  [ -s "$cache" ] || return 0
  if [ "$java_version" -ge 25 ]; then
    cache_option=-XX:AOTCache=$cache cache_log='-Xlog:aot*=off:stderr'
  else
    cache_option=-XX:SharedArchiveFile=$cache
  fi
}

# A failed training leaves an empty cache, so that it is not tried at every start.
make_cache() {
  mkdir -p "$caches" 2>/dev/null && [ -w "$caches" ] || return 0
  [ ! -t 2 ] || echo "kgres: making a start-up cache. This happens once and takes a few seconds." >&2
  draft=$cache.$$
  train "$draft" >"$family.log" 2>&1 </dev/null || rm -f "$draft"
  [ -f "$draft" ] || : >"$draft"
  for old in "$family"-*.cache; do
    [ "$old" = "$cache" ] || rm -f "$old"
  done
  mv -f "$draft" "$cache"
}

# train FILE [ARGUMENT]: runs the training class and writes the cache. The image build calls this too.
train() (
  output=$1 argument=${2:-}
  unset JAVA_TOOL_OPTIONS JDK_JAVA_OPTIONS
  set -- "@$bin/launcher/common.args" "-XX:Flags=$flags" -cp "$classpath"
  if [ "$java_version" -lt 25 ]; then
    exec "$java" "$@" "-XX:ArchiveClassesAtExit=$output" "$training"
  fi
  trap 'rm -f "$output.recording"' EXIT
  # Cached adapters are machine code for this CPU, and the cache may be used on another.
  "$java" "$@" -XX:AOTMode=record "-XX:AOTConfiguration=$output.recording" "$training" ${argument:+"$argument"} &&
    "$java" "$@" -XX:AOTMode=create "-XX:AOTConfiguration=$output.recording" "-XX:AOTCache=$output" \
      -XX:+UnlockDiagnosticVMOptions -XX:-AOTAdapterCaching
)
