#!/usr/bin/env bash
# Runs scripts/walkthrough.py on Windows Python 3.11 under Wine, which it keeps in DIR.
#
#     scripts/wine.sh DIR [LESSON...]
#
# Needs micromamba, and Debian's wine, wine64 and gcc-mingw-w64-x86-64-win32.
set -euo pipefail
kept=$(realpath -m "${1:?usage: scripts/wine.sh DIR [LESSON...]}")
export WINEPREFIX=$kept/wine WINEDEBUG=-all
export WINEDLLOVERRIDES='mscoree=;mshtml=;winedbg.exe=d;ucrtbase=n,b' # numpy needs Python's ucrtbase
unset PIP_FIND_LINKS # a Unix path leads nowhere there
random=$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll

if [ ! -e "$kept/winpy/python.exe" ]; then
  micromamba create -q -y -p "$kept/winpy" --platform win-64 -c conda-forge python=3.11
fi
if [ ! -e "$random" ]; then
  wine wineboot -i
  wine reg add 'HKCU\Software\Wine' /v Version /d win10 /f
fi
if [ ! -e "$random" ]; then # Wine 8 lacks it, and every Rust wheel imports this one function.
  x86_64-w64-mingw32-gcc -shared -o "$random" -x c - -ladvapi32 <<'C'
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE to, SIZE_T n) { return SystemFunction036(to, n); }
C
fi
cd "$(dirname "$0")"
wine "$kept/winpy/python.exe" walkthrough.py "${@:2}" </dev/null 2>&1 | cat # it needs pipes
