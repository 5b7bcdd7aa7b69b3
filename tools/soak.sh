#!/usr/bin/env bash
# The long tests. `./run soak` installs and builds what `./run test` needs, and then runs this.
# A part is a call of `part` and a function part_NAME, with `_` for `-`. It fails at its first failing command.
set -euo pipefail

NAMES=()
declare -A MINUTES DESCRIPTIONS

# usage: part NAME MINUTES DESCRIPTION. The minutes are its usual length on two cores.
part() {
  NAMES+=("$1")
  MINUTES[$1]=$2
  DESCRIPTIONS[$1]=$3
}

pytest() { build/venv/bin/python -m pytest "$@"; }

part sites 10 "4,000 simulated histories of replication for each plot"
part_sites() { CELLAR_SITES_RUNS=4000 build/cellar_tests --gtest_filter='*SitesSimulation*'; }

part mixed 21 "every protocol and data type at once, with flat memory"
part_mixed() { pytest tests/server/test_mixed_soak.py -m slow --capture=no; }

part limits 4 "crowds of rude clients, and of requests past each limit under a memory cap"
part_limits() { pytest tests/server/test_rude_clients.py tests/server/test_memory_cap.py -m slow; }

part rude 2 "the p99 of polite clients beside rude ones; needs a quiet machine"
part_rude() { ./run bench --workload rude; }

part scale 5 "time and memory at two sizes ten times apart"
part_scale() { ./run bench --workload scale; }

part histories 12 "linearizability of 100 rounds with a SIGKILL: embedded, and through one and two gateways to HBase"
part_histories() {
  pytest tests/histories -m slow --capture=no --engine embedded
  pytest tests/histories -m slow --capture=no --engine hbase
}

# usage: build_sanitized PRESET. Every later process of the part leaves its reports in files, even a server that is
# killed before it can exit with a failure, and any such file fails the part.
build_sanitized() {
  cmake --preset "$1" --log-level=WARNING
  cmake --build "build/$1" --parallel "$(getconf _NPROCESSORS_ONLN)" --target cellar cellar_tests cellar_client_probe
  REPORTS=$PWD/build/$1/reports
  rm -rf "$REPORTS" && mkdir "$REPORTS"
  local log="log_path='$REPORTS/report'"
  export CELLAR_BINARY=$PWD/build/$1/cellar CELLAR_SANITIZED=1 ASAN_OPTIONS=$log UBSAN_OPTIONS=$log
  export TSAN_OPTIONS="$log suppressions='$PWD/tools/races.supp'"
  trap 'if grep -rh "" "$REPORTS"; then exit 1; fi' EXIT
}

part races 45 "the concurrent tests under ThreadSanitizer; most of the time is its first build"
part_races() {
  build_sanitized races
  local engine='Syncs.*:*Token*:Rows.Concurrent*:WatchedQueue.*:Reclaim.*:PowerCuts.*'
  build/races/cellar_tests --gtest_filter="$engine:HeldScanners.*:HBaseBatcher.*:HotRows.*:Counter.*:Histogram.*"
  # Tests of sheer size would outlast their patience.
  pytest --engine embedded tests/{histories,retries,sites,security,monitoring} tests/server/test_backup.py \
    tests/thrift_api/test_{contention,scanners}.py tests/riak_http/test_data_types.py \
    --deselect=tests/sites/test_replication.py::test_{scattered,large,siblings_that_together,one_add_to_a_large}
  pytest --engine hbase tests/histories tests/hbase/test_{two_gateways,sites}.py tests/thrift_api/test_contention.py
}

part sanitize 45 "replication, access, monitoring and commands under ASan and UBSan; most of the time is its first build"
part_sanitize() {
  build_sanitized sanitize
  build/sanitize/cellar_tests --gtest_filter='-*SitesSimulation*'
  pytest --engine embedded tests/{sites,security,monitoring,commands}
}

part power-cuts 3 "1,000 power cuts, among kills and full and failing disks"
part_power_cuts() { CELLAR_POWER_CUTS=1000 build/cellar_tests --gtest_filter='PowerCuts.*'; }

part kills 3 "200 SIGKILLs under load"
part_kills() { pytest -m slow tests/server/test_kills.py; }

part damage 4 "each file of a store and of a backup, damaged in 50 places in each of three ways"
part_damage() { CELLAR_DAMAGES=50 build/cellar_tests --gtest_filter='Damage.*'; }

part fuzz 60 "libFuzzer with ASan and UBSan on every parser, for 10 minutes of CPU a target"
part_fuzz() {
  tools/install_packages.sh clang-19 libclang-rt-19-dev llvm-19
  cmake --preset fuzz --log-level=WARNING
  cmake --build build/fuzz --parallel "$(nproc)" --target cellar_fuzz
  pytest tests/fuzz -m slow --numprocesses auto --dist worksteal -rP
}

# A part that takes this many times its usual length is stopped, and fails.
PATIENCE=3

usage() {
  local name
  echo "usage: ./run soak [PART...]    run these long tests, or all of them"
  echo
  for name in "${NAMES[@]}"; do printf '  %-11s %3d min  %s\n' "$name" "${MINUTES[$name]}" "${DESCRIPTIONS[$name]}"; done
  echo
  echo "The lengths are for two cores. A part is stopped, and fails, after $PATIENCE times its length."
}

# `timeout` stops the part's whole process group. That group is not the terminal's, so an interrupt is passed on.
run_bounded() {
  timeout --signal=INT --kill-after=1m "$((PATIENCE * MINUTES[$1]))m" tools/soak.sh --unbounded "$1" &
  trap 'kill -INT $!; wait; exit 130' INT TERM
  wait $!
}

run_parts() {
  local name started status verdict summary=() failed=0
  for name in "$@"; do
    echo "== $name: ${DESCRIPTIONS[$name]}"
    started=$SECONDS status=0
    run_bounded "$name" || status=$?
    case $status in
      0) verdict=passed ;;
      124) verdict='OUT OF TIME' failed=1 ;;
      *) verdict=FAILED failed=1 ;;
    esac
    summary+=("$(printf '%-11s %-11s %5d s' "$name" "$verdict" $((SECONDS - started)))")
  done
  printf '%s\n' '== summary' "${summary[@]}"
  return $failed
}

check_names() {
  local name
  for name in "$@"; do
    if [[ " ${NAMES[*]} " != *" $name "* || $name == *' '* ]]; then
      echo "soak: unknown part '$name'" >&2
      usage >&2
      exit 2
    fi
  done
}

cd "$(dirname "${BASH_SOURCE[0]}")/.."
case "${1:-}" in
  -h | --help) usage ;;
  --check) check_names "${@:2}" ;;
  --unbounded) "part_${2//-/_}" ;;
  '') run_parts "${NAMES[@]}" ;;
  *)
    check_names "$@"
    run_parts "$@"
    ;;
esac
