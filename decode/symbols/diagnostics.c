#include "decode/symbols/diagnostics.h"

const struct diag_kind diag_build_id_mismatch = { "build_id_mismatch", SEVERITY_WARNING };
const struct diag_kind diag_binary_mismatch = { "binary_mismatch", SEVERITY_WARNING };
const struct diag_kind diag_binary_replaced = { "binary_replaced", SEVERITY_WARNING };
const struct diag_kind diag_binary_unverified = { "binary_unverified", SEVERITY_INFO };
const struct diag_kind diag_binary_unreadable = { "binary_unreadable", SEVERITY_INFO };
const struct diag_kind diag_debug_file_mismatch = { "debug_file_mismatch", SEVERITY_INFO };
const struct diag_kind diag_debug_info_incomplete = { "debug_info_incomplete", SEVERITY_INFO };
const struct diag_kind diag_kernel_mismatch = { "kernel_mismatch", SEVERITY_INFO };
const struct diag_kind diag_kallsyms_unusable = { "kallsyms_unusable", SEVERITY_INFO };
const struct diag_kind diag_kallsyms_bad_line = { "kallsyms_bad_line", SEVERITY_WARNING };
const struct diag_kind diag_kallsyms_doubtful = { "kallsyms_doubtful", SEVERITY_WARNING };
const struct diag_kind diag_symbol_option_unusable = { "symbol_option_unusable", SEVERITY_WARNING };
