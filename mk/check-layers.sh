#!/bin/sh
# Holds the source to the include rules in docs/architecture.md.
set -u
status=0

# forbid WHAT: fails if standard input has any line.
forbid() {
    if grep .; then
        echo "^ $1" >&2
        return 1
    fi
}

# layer DIRECTORY ALLOWED: its files include only from the directories that ALLOWED matches.
layer() {
    grep -rn '^#include "' --include='*.[ch]' "$1" | grep -Ev "#include \"($1|$2)/" |
        forbid "$1 may include only $2" || status=1
}

layer base base
layer formats/perf base
layer formats/db base
layer record 'base|formats/perf'
layer decode 'base|formats'
layer analyze 'base|formats/db'

grep -rnE '#include <(elfutils/|dwarf\.h)' base formats record decode analyze cli |
    grep -Ev '^decode/(symbols|unwind)/' | forbid "only symbols and unwind use libdw" || status=1
grep -rnE '\b(stdout|stderr)\b|\b(printf|puts|perror)\(' --include='*.[ch]' \
    base formats record decode analyze | forbid "only cli prints" || status=1
grep -rniE '\b(from|join) +_[a-z]' analyze | forbid "analyze reads public views only" || status=1
exit $status
