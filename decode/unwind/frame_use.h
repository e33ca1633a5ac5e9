/* What the binaries show about the addresses of a frame-pointer chain. One thread only. */
#pragma once

#include "decode/symbols/object_spec.h"

struct code_files;

struct code_place {
	struct object *object;
	uint64_t offset;
	bool is_return_address;
};

enum frame_use {
	FRAME_UNKNOWN, /* no binary, or no rule */
	FRAME_KEPT,
	FRAME_OMITTED, /* so the chain skips this function's caller, or goes astray */
	FRAME_ROOT,    /* nothing calls it; or it has no frame, and is main() or never returns */
	FRAME_FIBER_START, /* a return address that was put there by hand, to a function's start */
};

struct hidden_caller {
	/* The call, as its return address, if only one fits; else the function's start. */
	struct code_place place; /* no object: no frame is to be added */
	bool is_chain_whole;	 /* with that, nothing is missing between the two */
};

struct code_files *frame_use_new(void);
void frame_use_free(struct code_files *files);

enum frame_use frame_use_at(struct code_files *files, struct code_place place);
/* The function between a `callee` that keeps no frame and the `next` address of its chain. */
struct hidden_caller frame_use_hidden_caller(struct code_files *files, struct code_place callee,
					     struct code_place next);
