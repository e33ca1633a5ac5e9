#!/bin/sh
# check-cycles.sh BUILD SOURCE...: fails if the sources depend on each other in a circle, by what
# they include or by what they call. NAME.c and NAME.h count as one file.
set -eu
build=$1
shift

includes() {
    grep -H '^#include "' "$@" | sed -E 's/\.[ch]:#include "/ /; s/\.h".*//'
}

calls() {
    for source in "$@"; do
        case $source in
        *.c) nm -gP "$build/${source%.c}.o" | sed "s|^|${source%.c} |" ;;
        esac
    done | awk '$3 == "U" { users[$2] = users[$2] " " $1; next }
                { owner[$2] = $1 }
                END { for (name in owner) for (i = split(users[name], user); i; i--)
                          print user[i], owner[name] }'
}

{ includes "$@"; calls "$@"; } | tsort > /dev/null
