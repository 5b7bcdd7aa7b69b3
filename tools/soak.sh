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

part sites 10 "10,000 simulated histories of replication for each plot"
part_sites() { CELLAR_SITES_RUNS=10000 build/cellar_tests --gtest_filter='*SitesSimulation*'; }

part mixed 21 "every protocol and data type at once, with flat memory"
part_mixed() { pytest tests/server/test_mixed_soak.py -m slow --capture=no; }

part limits 4 "crowds of rude clients, and of requests past each limit under a memory cap"
part_limits() { pytest tests/server/test_rude_clients.py tests/server/test_memory_cap.py -m slow; }

part rude 2 "the p99 of polite clients beside rude ones; needs a quiet machine"
part_rude() { ./run bench --workload rude; }

part scale 5 "time and memory at two sizes ten times apart"
part_scale() { ./run bench --workload scale; }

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
