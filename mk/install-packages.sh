#!/bin/sh
# install-packages.sh PACKAGE...: installs those that are missing, through sudo unless root.
set -eu

if ! command -v apt-get > /dev/null; then
    echo "This needs Debian or Ubuntu. Elsewhere, install your system's versions of: $*" >&2
    exit 2
fi
missing=
for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2> /dev/null | grep -q 'ok installed' ||
        missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}
as_root apt-get update -qq
# shellcheck disable=SC2086 # one word a package
as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
