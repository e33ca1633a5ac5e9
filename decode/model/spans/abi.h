/* The names of system calls and errors on the recording's architecture, whatever ours is. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct abi;

/* By the name that uname -m gives. NULL if that is NULL or unknown, which the others accept. */
const struct abi *abi_of_arch(const char *arch);
/* NULL if unknown. Free it. */
char *abi_syscall_name(const struct abi *abi, bool is_32_bit, int64_t number);
/* NULL if unknown. */
const char *abi_error_name(const struct abi *abi, int number);
