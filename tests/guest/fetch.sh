#!/bin/sh
# fetch.sh DIRECTORY PACKAGE...: unpacks Debian's arm64 kernel, busybox and the given -dev
# packages into DIRECTORY/root, from this machine's apt sources. Nothing is installed.
set -eu
mkdir -p "$1"
top=$(cd "$1" && pwd)
shift
mkdir -p "$top/lists/partial" "$top/cache/archives/partial" "$top/debs"
: > "$top/status"

apt_for_arm64() {
    apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Acquire::Retries=3 \
        -o Acquire::Languages=none -o APT::Sandbox::User="$(id -un)" \
        -o Dir::State::Lists="$top/lists" -o Dir::State::status="$top/status" \
        -o Dir::Cache="$top/cache" -o Dir::Cache::pkgcache=pkgcache.bin "$@"
}

# Everything that installing the packages would bring to an empty system.
closure() {
    apt_for_arm64 --simulate --no-install-recommends install "$@" | awk '/^Inst/ { print $2 }'
}

apt_for_arm64 update
# These two have versions in their names, which only their meta-packages know.
versioned=$(closure linux-image-cloud-arm64 gcc | grep -E '^(linux-image-[0-9]|libgcc-[0-9]+-dev)')
libraries=$(closure "$@")
cd "$top/debs"
rm -rf ./*.deb "$top/root"
# shellcheck disable=SC2086 # lists of words
apt_for_arm64 download busybox-static $versioned $libraries
for package in ./*.deb; do
    case $package in
    ./linux-image-*) dpkg-deb --fsys-tarfile "$package" | tar -xO --wildcards \
        './boot/vmlinuz-*' > "$top/vmlinuz" ;;
    *) dpkg-deb --extract "$package" "$top/root" ;;
    esac
done

# make would take directories such as ld.so.conf.d for its dependency files.
find "$top/root" -name '*.d' -prune -exec rm -r {} +
# An absolute link would lead the linker out of the root.
find "$top/root" -name '*.so' -lname '/*' | while read -r link; do
    ln -sf "$top/root$(readlink "$link")" "$link"
done
