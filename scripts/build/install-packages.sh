#!/usr/bin/env bash
# Installs the Debian packages whose programs are missing.
# usage: install-packages.sh [--APT-FLAG]... PROGRAM[=PACKAGE[,PACKAGE]...]...
# Without a list, the package has the program's name.
set -euo pipefail
flags=() missing=()
while [[ $1 == --* ]]; do flags+=("$1") && shift; done
for need in "$@"; do
    IFS=, read -ra packages <<<"${need#*=}"
    command -v "${need%%=*}" >/dev/null || missing+=("${packages[@]}")
done
if ((${#missing[@]})); then
    as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq "${flags[@]}" "${missing[@]}" >/dev/null
fi
