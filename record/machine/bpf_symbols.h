/* The BPF programs that are loaded already. The kernel itself reports only those that come later.
 */
#pragma once

#include "formats/perf/write/records.h"

/* A KSYMBOL record for each of their functions. None without CAP_SYS_ADMIN. */
void bpf_put_symbols(struct text *out, const struct perf_trailer *trailer);
