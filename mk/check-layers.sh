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
    grep -rn '^#include "' --include='*.[ch]' "$1" | grep -Ev "#include \"($1|$2)[/.]" |
        forbid "$1 may include only $2" || status=1
}

layer base base
layer formats/perf base
layer formats/text base
layer formats/db base
layer record 'base|formats/perf'
layer decode 'base|formats'
layer decode/model 'base|formats/db|decode/symbols|decode/unwind/frame_use|decode/options'
layer analyze 'base|formats/db'

# The model must not reach a file format through the symbolizer's headers either.
(cd decode/symbols && grep -n '#include "formats/' symbols.h object_spec.h symbol_query.h demangle.h \
    object_layout.h search/overwritten.h) |
    forbid "the headers that the model uses include no file format" || status=1
grep -rn '#include "decode/model/' --include='*.[ch]' decode cli | grep -v '^decode/model/' |
    grep -Ev '/(model|rows|stack_end)\.h"' | forbid "the model is used through model.h" || status=1
grep -rnE '#include <(elfutils/|dwarf\.h)' base formats record decode analyze cli |
    grep -Ev '^decode/(symbols|unwind)/' | forbid "only symbols and unwind use libdw" || status=1
grep -rnE '\b(stdout|stderr)\b|\b(printf|puts|perror)\(' --include='*.[ch]' \
    base formats record decode analyze | forbid "only cli prints" || status=1
grep -rniE '\b(from|join) +_[a-z]' analyze | forbid "analyze reads public views only" || status=1
exit $status
