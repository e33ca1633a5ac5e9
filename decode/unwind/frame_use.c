/*
 * A function without a frame leaves its caller's frame pointer in place, so the next address of
 * the chain is where that caller will return to. The call before that address names the caller,
 * unless a tail call has handed the frame's place on.
 */
#include "decode/unwind/frame_use.h"

#include "decode/unwind/code_file.h"

enum {
	MOST_TAIL_CALLED = 16,
};

/* The function that keeps no frame. */
struct callee {
	struct code_file *file;
	uint64_t start;
	struct code_function *function; /* NULL for a stub */
};

/* A function, and all that may stand in its place after tail calls. */
struct successors {
	struct code_function *functions[MOST_TAIL_CALLED];
	size_t count;
	bool has_computed, has_foreign; /* others, behind a pointer or in another file */
};

/* A candidate's calls that lead to the callee. */
struct links {
	uint32_t count;
	uint64_t last_end;
	bool is_through_resolver;
};

struct code_files *frame_use_new(void)
{
	return xcalloc(1, sizeof(struct code_files));
}

void frame_use_free(struct code_files *files)
{
	if (files)
		code_files_free(files);
	free(files);
}

/* `inside` is within the instruction: for a return address, within the call. */
static struct code_file *find_place(struct code_files *files, struct code_place place,
				    uint64_t *inside)
{
	struct code_file *file = place.object ? code_file_of(files, place.object) : NULL;

	return file && cfi_file_address(file->cfi, place.offset - place.is_return_address, inside)
		       ? file
		       : NULL;
}

/* The call whose last byte is at `inside`. */
static struct branch call_at(struct code_file *file, uint64_t inside)
{
	return branch_call_before(
		file->machine, code_file_bytes(file, inside + 1 - LONGEST_BRANCH, LONGEST_BRANCH));
}

/*
 * The C library starts a thread through a pointer, from code that never returns and often keeps no
 * frame. Code that throws or aborts never returns either, but knows what it calls.
 */
static bool starts_thread(struct code_function *function, uint64_t inside_call)
{
	const struct branch call = call_at(function->file, inside_call);

	return !call.target && !call.slot && !code_function_returns(function);
}

enum frame_use frame_use_at(struct code_files *files, struct code_place place)
{
	uint64_t inside;
	struct code_file *file = find_place(files, place, &inside);

	if (!file)
		return FRAME_UNKNOWN;
	if (cfi_file_is_stub(file->cfi, place.offset - place.is_return_address))
		return FRAME_OMITTED;
	const struct frame_row row = code_file_row(file, inside);

	/* Go's runtime makes up return addresses, and switches stacks in mid-chain. */
	if (row.is_signal || (row.is_go && place.is_return_address))
		return FRAME_UNKNOWN;
	if (place.is_return_address && row.end <= inside + 1 &&
	    cfi_file_starts_fiber(file->cfi, place.offset))
		return FRAME_FIBER_START;
	if (!row.end)
		return FRAME_UNKNOWN;
	if (row.is_outermost)
		return FRAME_ROOT;
	if (row.keeps_frame)
		return FRAME_KEPT;
	struct code_function *function = code_file_function(file, inside);
	const bool is_root =
		function && (function->start == file->main ||
			     (place.is_return_address && starts_thread(function, inside)));

	return is_root ? FRAME_ROOT : FRAME_OMITTED;
}

/* An imported name is sought only in the callee's file and in the importing one. */
static struct code_function *target_of(struct code_file *file, const struct code_exit *exit,
				       const struct callee *callee, bool *is_resolver)
{
	struct code_export target = { .address = exit->target };

	if (exit->import && exit->import->name) {
		const struct code_export *found =
			code_file_export(callee->file, exit->import->name);

		if (found)
			file = callee->file;
		else
			found = code_file_export(file, exit->import->name);
		target = found ? *found : (struct code_export){ 0 };
	} else if (exit->import) {
		target = (struct code_export){ exit->import->address, exit->import->is_resolver };
	}
	struct code_function *function = code_file_function(file, target.address);

	*is_resolver |= target.is_resolver && file == callee->file;
	return function && function->start == target.address && !target.is_resolver ? function
										    : NULL;
}

static bool includes(const struct successors *all, const struct code_function *function)
{
	for (size_t i = 0; i < all->count; i++)
		if (all->functions[i] == function)
			return true;
	return false;
}

static struct successors successors_of(struct code_function *first, const struct callee *callee)
{
	struct successors all = { { first }, .count = 1 };
	bool is_resolver = false;

	for (size_t i = 0; i < all.count; i++) {
		struct code_function *function = all.functions[i];

		code_function_read(function);
		all.has_computed |= function->has_computed_jump;
		for (uint32_t j = 0; j < function->exit_count; j++) {
			if (function->exits[j].is_call)
				continue;
			struct code_function *next = target_of(function->file, &function->exits[j],
							       callee, &is_resolver);

			if (!next)
				all.has_foreign = true;
			else if (all.count == MOST_TAIL_CALLED)
				all.has_computed = true;
			else if (!includes(&all, next))
				all.functions[all.count++] = next;
		}
	}
	return all;
}

static bool leads_to_callee(struct code_file *file, const struct code_exit *call,
			    const struct callee *callee, bool *is_resolver)
{
	if (file == callee->file && call->target == callee->start)
		return true;
	struct code_function *target =
		callee->function ? target_of(file, call, callee, is_resolver) : NULL;

	if (!target)
		return false;
	const struct successors all = successors_of(target, callee);

	return includes(&all, callee->function);
}

static struct links links_of(const struct code_function *caller, const struct callee *callee)
{
	struct links links = { 0 };

	for (uint32_t i = 0; i < caller->exit_count; i++)
		if (caller->exits[i].is_call &&
		    leads_to_callee(caller->file, &caller->exits[i], callee,
				    &links.is_through_resolver)) {
			links.count++;
			links.last_end = caller->exits[i].end;
		}
	/* What a resolver chooses, such as one memcpy of many, is exported by no name and calls
	 * none. */
	if (links.is_through_resolver) {
		code_function_read(callee->function);
		for (uint32_t i = 0; i < callee->function->exit_count; i++)
			links.is_through_resolver &= !callee->function->exits[i].is_call;
	}
	return links;
}

static struct hidden_caller caller_at(const struct code_function *caller, struct links links,
				      bool is_chain_whole)
{
	const bool has_one_call = links.count == 1;
	struct code_place place = { caller->file->object, .is_return_address = has_one_call };

	if (!cfi_file_offset(caller->file->cfi, has_one_call ? links.last_end - 1 : caller->start,
			     &place.offset))
		return (struct hidden_caller){ 0 };
	place.offset += has_one_call;
	return (struct hidden_caller){ place, is_chain_whole };
}

/* `is_certain`: the call did go to `called`, which another file may otherwise have overridden. */
static struct hidden_caller choose_caller(struct code_function *called, bool is_certain,
					  const struct callee *callee)
{
	const struct successors all = successors_of(called, callee);
	const struct code_function *framed = NULL, *linked = NULL;
	struct links chosen = { 0 };
	size_t framed_count = 0;

	for (size_t i = 0; i < all.count; i++) {
		if (!all.functions[i]->keeps_frame)
			continue;
		const struct links links = links_of(all.functions[i], callee);

		framed = all.functions[i];
		framed_count++;
		if (!links.count && !links.is_through_resolver)
			continue;
		if (linked)
			return (struct hidden_caller){ 0 };
		linked = framed;
		chosen = links;
	}
	/* The kernel adds the caller itself at a uprobe, and a rule can be wrong about a frame. */
	if (!linked && includes(&all, callee->function))
		return (struct hidden_caller){ .is_chain_whole = true };
	if (all.has_computed)
		return (struct hidden_caller){ 0 };
	if (linked)
		return caller_at(linked, chosen, true);
	if (framed_count != 1 || all.has_foreign || !is_certain)
		return (struct hidden_caller){ 0 };
	return caller_at(framed, chosen, framed->file == callee->file && framed->has_computed_call);
}

/* Whether the function is the C library's last step before main(). */
static bool calls_main(struct code_file *file, const struct code_function *function)
{
	const struct code_export *export = code_file_export(file, "__libc_start_main");
	struct code_function *start =
		code_file_function(file, export ? export->address : file->start_main);

	if (!start || !function)
		return false;
	code_function_read(start);
	for (uint32_t i = 0; i < start->exit_count; i++)
		if (start->exits[i].target == function->start)
			return true;
	return false;
}

struct hidden_caller frame_use_hidden_caller(struct code_files *files, struct code_place place,
					     struct code_place next)
{
	uint64_t inside, inside_call;
	struct callee callee = { .file = find_place(files, place, &inside) };
	struct code_file *file = find_place(files, next, &inside_call);
	struct code_function *called = NULL;
	struct code_exit call = { 0 };
	bool is_resolver = false;

	if (!callee.file || !file)
		return (struct hidden_caller){ 0 };
	if (cfi_file_is_stub(callee.file->cfi, place.offset))
		callee.start = inside - inside % (callee.file->machine == EM_X86_64 ? 8 : 16);
	else if ((callee.function = code_file_function(callee.file, inside)))
		callee.start = callee.function->start;
	const bool is_direct = code_file_exit(file, call_at(file, inside_call), &call);

	if (is_direct)
		called = target_of(file, &call, &callee, &is_resolver);
	else if (calls_main(file, code_file_function(file, inside_call)))
		called = code_file_function(callee.file, callee.file->main);
	/* At its first instruction, a function that calls itself may be at such a uprobe. */
	if (!called || (called == callee.function && inside == callee.start))
		return (struct hidden_caller){ 0 };
	return choose_caller(called, is_direct && !(call.import && call.import->name), &callee);
}
