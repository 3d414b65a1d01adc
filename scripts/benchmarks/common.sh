# Variables and functions that the benchmarks share. They print lines of the form "name: value unit".
# shellcheck shell=bash disable=SC2034
set -euo pipefail
scripts=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
target=${scripts%/*}/probe-examples/target
java=$scripts/lib/run-benchmark
baseline=-Dbaseline=$target/libbaseline.so
tcp=(--mca pml ob1 --mca btl "self,tcp" --mca btl_tcp_if_include lo)

launch_pair() { "$scripts/lib/mpirun" 900 2 "$@"; }
add_label() { sed "s/^/$1: /"; }
run_on_java_17() { COMMPROBE_JAVA_HOME=$("$scripts/lib/locate" jdk 17 21) "$@"; }

compile_c() { # compile_c NAME OUTPUT [OPTION...]: src/test/c/NAME.c becomes $target/OUTPUT
  "$(command -v mpicc.openmpi || command -v mpicc)" -O2 -Wall -Wextra -Werror "${@:3}" \
    -o "$target/$2" "$target/../src/test/c/$1.c"
}

build_baseline() { # the library that $baseline names
  local jdk
  jdk=$("$scripts/lib/locate" jdk 17)
  compile_c baseline libbaseline.so -shared -fPIC -I"$jdk/include" -I"$jdk/include/linux"
}

print_percentiles() { # print_percentiles PERCENT: for each name on standard input
  sort -t: -k1,1 -k2,2g | awk -F: -v percent="$1" '{ line[$1, ++count[$1]] = $0 }
    END { for (name in count) print line[name, int((count[name] * percent + 99) / 100)] }' | sort
}

print_medians() { # print_medians RUN_COUNT COMMAND...
  local run
  for ((run = 0; run < $1; run++)); do "${@:2}"; done | print_percentiles 50
}

time_command() { # time_command NAME COMMAND...
  local start=$EPOCHREALTIME
  "${@:2}" >/dev/null || return
  awk -v name="$1" "BEGIN { printf \"%s: %.3f s\n\", name, $EPOCHREALTIME - $start }"
}

run_on_all_transports() { # run_on_all_transports FUNCTION: its arguments are options of mpirun
  "$1" | add_label "foreign, shared memory"
  "$1" "${tcp[@]}" | add_label "foreign, TCP"
  run_on_java_17 "$1" | add_label "bindings, shared memory"
  run_on_java_17 "$1" "${tcp[@]}" | add_label "bindings, TCP"
}
