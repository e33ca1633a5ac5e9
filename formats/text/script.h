/* One line of `perf script`, whatever fields -F chose. The texts lie in the line. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* What every heading of a text has. It settles what a lone number or word is. */
struct script_layout {
	bool has_time, has_ids;
};

struct script_frame {
	uint64_t address;
	const char *function, *dso; /* NULL when unknown */
	bool has_offset, is_inlined;
	uint64_t offset; /* in the dso */
};

/* The line that begins a sample. */
struct script_heading {
	const char *comm, *event; /* NULL when absent */
	bool has_pid, has_tid, has_cpu, has_time, has_period, has_frame;
	int32_t pid, tid, cpu;
	uint64_t time, period;
	struct script_frame frame; /* of a sample without a stack */
	const char *rest;	   /* a tracepoint's fields */
	const char *record;	   /* "SWITCH IN", for a line that is no sample */
};

/* Whether it has a heading's timestamp. */
bool script_has_time(const char *line);
/* Whether it begins as a line of a stack does. */
bool script_is_frame(const char *line);
/* Whether it has an address in a column of its own, as in a sample without a stack. */
bool script_has_address(const char *line);
bool script_is_tracepoint(const char *event);

/* False if it lacks the time that the layout promises. */
bool script_parse_heading(char *line, struct script_layout layout, struct script_heading *heading);
void script_parse_frame(char *line, struct script_frame *frame);
/* The line that -F +srcline adds to a frame. `*file` is NULL if perf did not know it. */
bool script_parse_source(char *line, const char **file, uint32_t *number, bool *is_inlined);
