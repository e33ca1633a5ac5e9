#!/bin/sh
# demo.sh BUILD: converts two of the sample recordings and asks about them.
set -eu
build=$1

show() {
    printf '\n$ pconv'
    for word in "$@"; do
        case $word in
        *' '*) printf " '%s'" "$word" ;;
        *) printf ' %s' "$word" ;;
        esac
    done
    echo
    "$build/pconv" "$@"
}

show convert samples/callgraph-fp-6.1.data --symfs samples/symfs -o "$build/demo.db" --force
show top "$build/demo.db" --limit 6
show sql "$build/demo.db" \
    'SELECT comm, function, count(*) AS samples FROM sample GROUP BY 1, 2 ORDER BY 3 DESC LIMIT 3'

# This recording has a real fault, so check exits 1.
show check samples/hw-ipc-throttled-arm64-6.1.data --no-symbols || [ $? = 1 ]
show ratio samples/hw-ipc-throttled-arm64-6.1.data instructions/cycles --no-symbols
