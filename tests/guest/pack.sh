#!/bin/sh
# pack.sh ROOT INITRAMFS PROGRAM...: packs the programs, their libraries, busybox and the jobs.
set -eu
root=$1 initramfs=$2
shift 2
here=$(dirname "$0")
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT

add_libraries_of() {
    for library in $(readelf -d "$1" | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'); do
        if [ ! -e "$tree/lib/$library" ]; then
            cp -L "$(find "$root" -path "*-linux-gnu/$library" | head -n 1)" "$tree/lib"
            add_libraries_of "$tree/lib/$library"
        fi
    done
}

chmod 755 "$tree"
(cd "$tree" && mkdir bin lib etc proc sys dev tmp out)
cp "$@" "$(find "$root" -path '*/bin/busybox')" "$tree/bin"
for program in "$@"; do
    add_libraries_of "$program"
done
cp -r "$here/jobs" "$tree"
install "$here/init.sh" "$tree/init"
(cd "$tree" && find . | cpio --create --format=newc --owner=0:0 --quiet) > "$initramfs"
