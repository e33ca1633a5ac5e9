/* The text of /proc/kallsyms or a System.map: "ADDRESS TYPE NAME [MODULE]" on each line. */
#pragma once

#include "base/error.h"
#include "base/table.h"
#include "decode/symbols/symbol_table.h"

struct kallsyms_module {
	uint64_t code_start; /* its lowest function */
	struct key name;
};

/* A zeroed one is empty. */
struct kallsyms {
	struct symbol_table table;
	VEC(struct kallsyms_module) modules; /* a symbol's `module`, less one */
	struct table module_numbers;
	bool skips_generated_code; /* set before reading: that of BPF, ftrace and kprobes */
	char *recalled_names;	   /* those of the symbols, if they came from the cache */
	size_t line_count, hidden_count;
	size_t bad_line_count, first_bad_line;
};

/* Both fail if no address is usable. Free `kallsyms` either way. */
bool kallsyms_parse(struct kallsyms *kallsyms, const char *text, size_t size, struct error *err);
/* The file may be compressed. */
bool kallsyms_read(struct kallsyms *kallsyms, int fd, struct error *err);
void kallsyms_free(struct kallsyms *kallsyms);

/* The number of a module such as "[ext4]", or 0. Dashes and underscores are alike. */
uint32_t kallsyms_find_module(const struct kallsyms *kallsyms, const char *name);
