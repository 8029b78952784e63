#!/usr/bin/env bash
# Runs a command with a Rust toolchain for Windows, and with Wine to run what it builds. Missing tools are installed.
# usage: wine.sh COMMAND...    such as `wine.sh cargo test --lib --test cli`, or `wine.sh wine kyudo.exe bench`
set -euo pipefail
build=$(cd "$(dirname "$0")" && pwd)
"$build/install-packages.sh" --no-install-recommends x86_64-w64-mingw32-gcc=gcc-mingw-w64-x86-64-win32 wine=wine,wine64
export WINEPREFIX=${build%/*/*}/target/wine WINEDEBUG=-all

# Rust's standard library takes random bytes from this DLL. Windows has it, but Wine 8 does not.
dll=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll
if [[ ! -e $dll ]]; then
    mkdir -p "$WINEPREFIX"
    wine wineboot --init >&2
    [[ -e $dll ]] || x86_64-w64-mingw32-gcc -shared -x c - -o "$dll" <<'SOURCE'
#include <windows.h>
#include <ntsecapi.h>
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }
SOURCE
fi
exec "$build/toolchain.sh" x86_64-pc-windows-gnu "$@"
