#!/usr/bin/env bash
# usage: install_packages.sh REQUIREMENT...
# Installs the Debian packages that are missing. A requirement is `NAME`, `NAME (>= VERSION)`, or several of those
# joined by `|`. On systems without apt it only says what is needed.
set -euo pipefail

is_installed() {
  local name minimum status version
  read -r name _ minimum <<<"${1//[()]/}"
  while read -r status version; do
    [[ $status == installed ]] && dpkg --compare-versions "$version" ge "${minimum:-0~}" && return 0
  done < <(dpkg-query --show --showformat '${db:Status-Status} ${Version}\n' "$name" 2>/dev/null)
  return 1
}

is_satisfied() {
  local alternatives alternative
  IFS='|' read -ra alternatives <<<"$1"
  for alternative in "${alternatives[@]}"; do
    is_installed "$alternative" && return 0
  done
  return 1
}

comma_separated() {
  local list
  printf -v list '%s, ' "$@"
  echo "${list%, }"
}

apt_get() {
  local command=(env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@")
  if ((EUID == 0)); then "${command[@]}"; else sudo "${command[@]}"; fi
}

# Everything printed here is commentary, and stdin belongs to the command that comes next.
exec >&2 </dev/null

if [[ ! -f /etc/debian_version ]] || ! command -v apt-get >/dev/null; then
  echo "This is not Debian or Ubuntu, so nothing is installed for you. You need your system's equivalents of:"
  echo "  $(comma_separated "$@")"
  exit 0
fi

missing=()
for requirement in "$@"; do
  is_satisfied "$requirement" || missing+=("$requirement")
done
((${#missing[@]})) || exit 0

wanted=$(comma_separated "${missing[@]}")
echo "Installing: $wanted"
# One unreachable third-party source fails the update, yet the packages may well be available.
apt_get update || true
# Boost versions conflict with each other: removing someone's packages is their decision, not ours.
if ! apt_get satisfy --yes --no-install-recommends --no-remove "$wanted"; then
  echo "Could not install the packages. They need Debian 12, Ubuntu 24.04 or newer. To do it by hand, run as root:"
  echo "  apt-get update && apt-get satisfy '$wanted'"
  exit 1
fi
