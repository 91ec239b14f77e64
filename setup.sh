#!/bin/sh
# Installs what is missing on Debian or Ubuntu, and makes the virtual environment .venv.
#   ./setup.sh         for the bench
#   ./setup.sh test    for the tests too; further words are more Debian packages
set -eu
cd "$(dirname "$0")"
python=${PYTHON:-python3}

wanted=g++ requirements="-r requirements.txt"
if [ "${1:-}" = test ]; then
  shift
  wanted="g++ cmake make $*" requirements="-e .[test]"
fi
"$python" -c "import ensurepip" 2>/dev/null || wanted="$wanted python3-venv"

missing=
for package in $wanted; do
  command -v "$package" >/dev/null || dpkg -s "$package" 2>/dev/null | grep -q "ok installed" || missing="$missing $package"
done
if [ -n "$missing" ]; then
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -q
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy $missing
fi

if [ ! -x .venv/bin/pip ]; then
  "$python" -m venv .venv
  .venv/bin/pip install -q --upgrade pip
fi
set -f
.venv/bin/pip install -q $requirements
