/* The symbolizer's diagnostics. docs/diagnostics.md explains each. */
#pragma once

#include "base/diag.h"

extern const struct diag_kind diag_build_id_mismatch, diag_binary_mismatch, diag_binary_replaced,
	diag_binary_unverified, diag_binary_unreadable, diag_debug_file_mismatch,
	diag_debug_info_incomplete, diag_kernel_mismatch, diag_kallsyms_unusable,
	diag_kallsyms_bad_line, diag_kallsyms_doubtful, diag_symbol_option_unusable;

#define ADVICE_RECORD_BUILD_IDS                                                                    \
	"use pconv record, or perf record --buildid-mmap if no other perf is running (it can "     \
	"crash one)"
