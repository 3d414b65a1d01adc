# shellcheck shell=bash
# Finds a JDK and Open MPI's Java bindings, and assembles a java command. Sourced by the launcher,
# which runs once per rank: the functions return values in variables, since subshells cost time.
# shellcheck disable=SC2034 # the scripts that source this file read those variables

cache_directory=${COMMPROBE_CACHE:-${XDG_CACHE_HOME:-${HOME:-/tmp}/.cache}/commprobe}
user_options="${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-} ${_JAVA_OPTIONS:-}"

exit_with_error() {
  echo "commprobe: $*" >&2
  exit 2
}

# find_prefix COMMAND...: sets prefix to the installation directory of the first COMMAND on PATH.
find_prefix() {
  local name
  for name; do
    hash "$name" 2>/dev/null || continue
    prefix=${BASH_CMDS[$name]}
    [[ ! -L $prefix && ! -L ${prefix%/*} ]] || prefix=$(readlink -f "$prefix")
    prefix=${prefix%/bin/*}
    return
  done
  return 1
}

# find_jdk PROGRAM MIN [MAX]: sets java_home, java_version and java_release to the newest JDK that
# has bin/PROGRAM and a release between MIN and MAX.
find_jdk() {
  local program=$1 min=$2 max=${3:-9999} home release_text prefix
  local homes=("${JAVA_HOME:-}" /usr/lib/jvm/* /usr/java/* /opt/java/*
    "${HOME:-}"/.sdkman/candidates/java/* "$cache_directory/jdk/lib/jvm")
  if [[ -n ${COMMPROBE_JAVA_HOME:-} ]]; then
    homes=("$COMMPROBE_JAVA_HOME")
  elif find_prefix java; then
    homes+=("$prefix")
  fi
  java_home='' java_release=0
  for home in "${homes[@]}"; do
    [[ -x $home/bin/$program && -r $home/release ]] || continue
    read -r -d '' release_text <"$home/release" || true
    [[ $release_text =~ JAVA_VERSION=\"(([0-9]+)[^\"]*) ]] || continue
    if ((BASH_REMATCH[2] >= min && BASH_REMATCH[2] <= max && BASH_REMATCH[2] > java_release)); then
      java_home=$home java_version=${BASH_REMATCH[1]} java_release=${BASH_REMATCH[2]}
    fi
  done
  [[ -n $java_home ]]
}

# Sets mpi_java_path to the directories that may contain libmpi_java, and mpi_jar to Open MPI's Java
# bindings. Fails if there is no mpi.jar.
find_mpi_jar() {
  local jars=() directories=(/usr/lib/*-linux-*/openmpi/lib) prefix jar IFS=:
  if [[ -n ${COMMPROBE_MPI_JAR:-} ]]; then
    jars=("$COMMPROBE_MPI_JAR")
  elif find_prefix mpirun.openmpi mpirun; then
    jars=("$prefix"/lib{,64}/{,openmpi/}mpi.jar "$prefix"/lib/*-linux-*/openmpi/lib/mpi.jar)
  fi
  [[ -n ${COMMPROBE_MPI_JAR:-} ]] || jars+=("$cache_directory/mpi.jar")
  mpi_jar=''
  for jar in "${jars[@]}"; do
    [[ -f $jar ]] || continue
    mpi_jar=$jar directories=("${jar%/*}" "${directories[@]}")
    break
  done
  mpi_java_path=${directories[*]}${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
  [[ -n $mpi_jar ]]
}

# add_default_options REGEX OPTION...: adds the options to java_command, unless the user's own match
# REGEX or come from a file. Ours would override them, or conflict with them.
add_default_options() {
  local pattern="$1|@|VMOptionsFile|XX:Flags"
  [[ $user_options =~ $pattern ]] || java_command+=("${@:2}")
}

# prepare_java ROOT: for the installation or checkout in ROOT, sets jars, class_cache (a file that
# may not exist) and java_command (java with its options and class path).
prepare_java() {
  local LC_ALL=C IFS=: # the class cache requires the same order of jars in every locale
  local library_directory=$1/lib jar
  [[ -f $library_directory/probe-examples.jar ]] || library_directory=$1/probe-examples/target/lib
  [[ -f $library_directory/probe-examples.jar ]] || exit_with_error "not built yet; run $1/scripts/setup"
  find_jdk java 17 || exit_with_error "no Java 17 or later${COMMPROBE_JAVA_HOME:+ in $COMMPROBE_JAVA_HOME};" \
    "set COMMPROBE_JAVA_HOME to the directory of one"
  # A class or resource that is not cached opens every jar before its own, so the probe jars come first.
  jars=("$library_directory"/probe-*.jar)
  for jar in "$library_directory"/*.jar; do
    [[ $jar == "$library_directory"/probe-* ]] || jars+=("$jar")
  done
  class_cache=$library_directory/class-cache/java-$java_version
  # The JVM logs to standard output by default, which would corrupt a result.
  local log_option='-Xlog:all=warning,cds*=off'
  ((java_release < 25)) || log_option+=',aot*=off'
  java_command=("$java_home/bin/java" --enable-native-access=ALL-UNNAMED -XX:-UsePerfData
    -Xlog:disable "$log_option:stderr")
  add_default_options 'Use[A-Za-z0-9]*GC([[:space:]]|$)' -XX:+UseSerialGC
  add_default_options ClassSpaceSize -XX:CompressedClassSpaceSize=256m # 1 GiB exceeds many a ulimit -v
  if find_mpi_jar; then
    jars+=("$mpi_jar")
    java_command+=("-Djava.library.path=$mpi_java_path")
  fi
  java_command+=(-cp "${jars[*]}")

  # The defaults of MpiEnvironment.java. Setting them here spares Java 17 to 21 the loading of JNA.
  export UCX_ERROR_SIGNALS=${UCX_ERROR_SIGNALS-} UCX_DEBUG_SIGNO=${UCX_DEBUG_SIGNO-0}
  export IPATH_NO_BACKTRACE=${IPATH_NO_BACKTRACE-1} HFI_NO_BACKTRACE=${HFI_NO_BACKTRACE-1}
  export UCX_RC_TIMEOUT=${UCX_RC_TIMEOUT-30s} UCX_UD_TIMEOUT=${UCX_UD_TIMEOUT-240m}
  export UCX_WARN_UNUSED_ENV_VARS=${UCX_WARN_UNUSED_ENV_VARS-n}
}

# limit_heap COMMAND ARGUMENT...: by default each of a host's JVMs may take a quarter of its memory.
limit_heap() {
  local rank=${OMPI_COMM_WORLD_RANK:-${PMI_RANK:-${PMI_ID:-${PMIX_RANK:-${PALS_RANKID:-${SLURM_PROCID:-}}}}}}
  local rank_count=${OMPI_COMM_WORLD_SIZE:-${PMI_SIZE:-${SLURM_STEP_NUM_TASKS:-}}}
  local heap_options='Xm[xsn]|HeapSize|NewSize|RAM'
  case $* in
    compare* | diagnose* | fit* | report* | schedule*) return ;; # one process, and a file of any size
    *[aA][rR][rR][aA][yY]*) ;;                                   # the messages are on the heap
    *) # rank 0 of a large job holds the result of every link
      [[ $rank == 0 && ! $rank_count =~ ^[0-9]{1,3}$ ]] || add_default_options "$heap_options" -Xmx512m
      ;;
  esac
  add_default_options "$heap_options" -XX:MaxNewSize=128m
  add_default_options DirectMemory -XX:MaxDirectMemorySize=64g # would equal the heap; the probe checks
}

# A JVM that cannot start exits with status 1, which means a bad link or a regression. So this tries
# it first, unless it has built the class cache and nothing in the environment could stop it.
check_java_starts() {
  local output limits
  if [[ -r $class_cache && -z ${user_options// /} ]]; then
    read -r -d '' limits <"/proc/$$/limits" || true
    [[ $limits =~ (address\ space|data\ size)\ +[0-9] ]] || return 0
  fi
  export MALLOC_ARENA_MAX=${MALLOC_ARENA_MAX-2} # each arena reserves 64 MiB
  output=$("${java_command[@]}" -version 2>&1) && return
  echo "commprobe: $java_home/bin/java cannot start: $output" >&2
  exit 3
}

# Adds class_cache to java_command, unless it is missing or older than a jar.
use_class_cache() {
  local jar
  [[ -r $class_cache ]] || return 0
  for jar in "${jars[@]}"; do
    [[ ! $jar -nt $class_cache ]] || return 0
  done
  # Mapping the cache at its own address saves relocating it.
  java_command+=(-XX:+UnlockDiagnosticVMOptions -XX:ArchiveRelocationMode=0)
  if ((java_release >= 25)); then
    # Replayed profiles would start the JIT on a rank's only core before anything is hot.
    java_command+=("-XX:AOTCache=$class_cache" -XX:-AOTReplayTraining)
  else
    java_command+=("-XX:SharedArchiveFile=$class_cache")
  fi
}

# scale_thresholds FACTOR PATTERN...: multiplies the JIT's thresholds for the matching methods.
scale_thresholds() {
  local methods
  for methods in "${@:2}"; do
    java_command+=("-XX:CompileCommand=CompileThresholdScaling,$methods,$1")
  done
}

# defer_compilation COMMAND: a rank is usually bound to one core, where compiling code that runs only
# briefly delays the measurement. This raises the JIT's thresholds, except for what is timed.
defer_compilation() {
  java_command+=(-XX:CompileCommand=quiet)
  case $1 in
    compare | diagnose | report) ;; # these are not bound to a core, and a large file needs the JDK compiled
    sweep | latency) # all that the loop calls needs its profile, or 1 B takes 5% longer
      java_command+=(-XX:CompileThresholdScaling=32)
      scale_thresholds 0.03125 {'*Transfer','*NativeCalls','io.commprobe.mpi.internal.OpenMpi*'}'::*' \
        {mpi,jdk.internal.foreign}'.*::*' '*::getInt*'
      ;;
    *)
      scale_thresholds 32.0 {picocli,sun,java.util,jdk.internal.{classfile,util}}'.*::*' \
        java.lang.{'String*',AbstractStringBuilder,'Class*','reflect.*','invoke.MethodType*'}'::*'
      ;;
  esac
}
