#!/bin/sh
# build-deb.sh VERSION WORK OUTPUT_DIR: packs what `make install` put in WORK/debian/pconv.
set -eu
version=$1 work=$2
output=$(cd "$3" && pwd)
root=debian/pconv
# Code of these is compiled into pconv, so their notices ship with it.
built_in='libiberty-dev libxxhash-dev'
umask 022

cp packaging/control "$work/debian/control"
cp LICENSE "$work/$root/usr/share/doc/pconv/copyright"
cd "$work"
for package in $built_in; do
    printf '\n\npconv includes code of %s, under these terms:\n\n' "$package"
    cat "/usr/share/doc/$package/copyright"
done >> "$root/usr/share/doc/pconv/copyright"

cat > debian/changelog << END
pconv ($version) unstable; urgency=medium

  * Build pconv $version.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -uR -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END
gzip -9n < debian/changelog > "$root/usr/share/doc/pconv/changelog.gz"
gzip -9n "$root"/usr/share/man/man1/*.1
"${STRIP:-strip}" --remove-section=.comment "$root/usr/bin/pconv"

mkdir "$root/DEBIAN"
chmod -R u+w,go-w,a+rX "$root"
(cd "$root" && find usr -type f | sort | xargs md5sum > DEBIAN/md5sums)
dpkg-shlibdeps "$root/usr/bin/pconv"
# shellcheck disable=SC2016,SC2086 # dpkg-query's own variables; one word a package
sources=$(dpkg-query -W -f '${source:Package} (= ${source:Version}), ' $built_in)
dpkg-gencontrol -P"$root" -V"pconv:Built-Using=${sources%, }"
dpkg-deb --root-owner-group --build "$root" "$output"
