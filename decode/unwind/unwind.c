/* The walk from a sample's registers to the root of its stack. */
#include "decode/unwind/unwind.h"

#include "decode/unwind/sites.h"

#define REGISTERS_64_BIT 2
#define WORD_BITS 64
/* What perf asks for with --call-graph dwarf. */
#define X86_64_USUAL_REGISTERS 0xff0fffULL
#define AARCH64_USUAL_REGISTERS 0x1ffffffffULL

struct unwinder {
	const struct perf_info *info;
	struct unwind_sites sites;
};

struct walk {
	const struct unwind_arch *arch;
	struct unwind_sites *sites;
	const struct unwind_process *process;
	struct cfi_memory memory;
	struct cfi_frame frame;
	struct unwind_site site; /* of the frame's pc */
	bool came_by_frame_pointer;
	bool crossed_missing_binary;
	enum stack_end end;
};

struct unwinder *unwinder_new(struct symbolizer *symbolizer, const struct perf_info *info)
{
	struct unwinder *unwinder = xcalloc(1, sizeof(*unwinder));

	(void)symbolizer; /* its objects come with each map */
	unwinder->info = info;
	return unwinder;
}

void unwinder_free(struct unwinder *unwinder)
{
	if (unwinder)
		unwind_sites_free(&unwinder->sites);
	free(unwinder);
}

/* A killed recorder leaves no header, but the set of registers tells the two apart. */
static const struct unwind_arch *identify_arch(const char *name, uint64_t mask)
{
	if (name ? strcmp(name, "x86_64") == 0 : mask == X86_64_USUAL_REGISTERS)
		return &unwind_x86_64;
	if (name ? strcmp(name, "aarch64") == 0 || strcmp(name, "arm64") == 0
		 : (mask & AARCH64_USUAL_REGISTERS) == AARCH64_USUAL_REGISTERS)
		return &unwind_aarch64;
	return NULL;
}

static void load_registers(struct walk *walk, const struct perf_registers *registers)
{
	const struct unwind_arch *arch = walk->arch;
	struct cfi_frame *frame = &walk->frame;
	uint64_t mask = registers->mask & (BIT(arch->register_count) - 1);

	for (size_t i = 0; mask && i < registers->values.count; i++, mask &= mask - 1) {
		const unsigned reg = arch->registers[__builtin_ctzll(mask)];

		if (reg < CFI_REGISTERS) {
			frame->registers[reg] = perf_word(&registers->values, i);
			frame->known |= BIT(reg);
		}
	}
	frame->sp = arch->sp;
	frame->pc = arch->pc;
	frame->is_exact = true;
}

/* False for an architecture or ABI that has no unwinder. */
static bool begin_walk(struct walk *walk, struct unwinder *unwinder,
		       const struct unwind_process *process, const struct perf_sample *sample)
{
	const struct perf_registers *registers = &sample->user_registers;

	if (!unwinder->sites.arch)
		unwinder->sites.arch = identify_arch(unwinder->info->arch, registers->mask);
	*walk = (struct walk){ unwinder->sites.arch, &unwinder->sites, .process = process };
	if (!walk->arch || registers->abi != REGISTERS_64_BIT)
		return false;
	load_registers(walk, registers);
	walk->memory.start = walk->frame.registers[walk->arch->sp];
	walk->memory.swap = unwinder->info->swap;
	if (sample->fields & SAMPLE_STACK_USER) {
		walk->memory.bytes = sample->stack;
		walk->memory.size = sample->stack_size;
	}
	return true;
}

static uint64_t low_bits(uint64_t value, unsigned count)
{
	return value & UINT64_MAX >> (WORD_BITS - count);
}

static bool may_be_trampoline(const struct walk *walk)
{
	const bool has_rule = walk->site.rule;

	return walk->frame.is_exact ? walk->site.is_in_vdso && !has_rule
				    : walk->site.is_in_vdso || !has_rule;
}

/* No recording says how many bits a pointer signature takes, so the maps decide. */
static void find_site(struct walk *walk)
{
	uint64_t *pc = &walk->frame.registers[walk->arch->pc];

	for (const uint8_t *bits = walk->arch->address_bits; *bits; bits++) {
		const uint64_t address = low_bits(*pc, *bits);

		walk->site =
			unwind_site_at(walk->sites, walk->process, address, walk->frame.is_exact);
		if (walk->site.kind != SITE_UNMAPPED) {
			*pc = address;
			break;
		}
	}
	if (walk->arch->find_signal_frame && may_be_trampoline(walk)) {
		const struct cfi_rule *rule = walk->arch->find_signal_frame(
			&walk->memory, walk->frame.registers[walk->arch->sp]);

		if (rule)
			walk->site = (struct unwind_site){ rule, .kind = SITE_DESCRIBED };
	}
}

static bool stop(struct walk *walk, enum stack_end end)
{
	walk->end = end;
	return false;
}

static const struct cfi_value *find_save(const struct cfi_rule *rule, unsigned reg)
{
	for (size_t i = 0; i < rule->save_count; i++)
		if (rule->saves[i].target == reg)
			return &rule->saves[i];
	return NULL;
}

/* After a step that lost the stack pointer: the rule says where the frame's own record lies. */
static bool recover_stack_pointer(struct walk *walk, const struct cfi_rule *rule)
{
	const struct cfi_value *record = find_save(rule, walk->arch->fp);
	uint64_t *registers = walk->frame.registers;

	if (rule->is_signal || rule->cfa.source != CFI_REGISTER || rule->cfa.base != walk->arch->sp)
		return true;
	if (!record || record->source != CFI_AT_CFA)
		return false;
	registers[walk->arch->sp] = registers[walk->arch->fp] - (uint64_t)(int64_t)record->offset -
				    (uint64_t)(int64_t)rule->cfa.offset;
	return true;
}

static bool step_by_rule(struct walk *walk)
{
	const struct cfi_rule *rule = walk->site.rule;
	const bool is_inferred = walk->site.kind != SITE_DESCRIBED;

	if (rule->is_outermost)
		return stop(walk, STACK_WHOLE);
	if (walk->came_by_frame_pointer && !walk->arch->record_is_at_frame_top &&
	    !recover_stack_pointer(walk, rule))
		return stop(walk, STACK_NO_UNWIND_INFO);
	walk->came_by_frame_pointer = false;

	const enum stack_end failure = cfi_step(rule, &walk->memory, &walk->frame);

	if (failure)
		return stop(walk, failure);
	if (!walk->frame.registers[walk->arch->pc] && !walk->frame.is_exact)
		return stop(walk, is_inferred ? STACK_NO_UNWIND_INFO : STACK_WHOLE);
	find_site(walk);
	return !is_inferred || walk->site.kind != SITE_UNMAPPED || stop(walk, STACK_NO_UNWIND_INFO);
}

/* The register may hold anything, so the step counts only if it leads up the stack, to code. */
static bool step_by_frame_pointer(struct walk *walk)
{
	/* A stray value seldom points this close above the stack pointer. */
	const uint64_t plausible_frame_size = MIB(1);
	uint64_t fp = 0;
	enum stack_end failure = cfi_register(&walk->frame, walk->arch->fp, &fp);

	if (failure)
		return stop(walk, failure);
	if (!fp && walk->came_by_frame_pointer)
		return stop(walk, STACK_WHOLE);
	if (fp % sizeof(fp) || fp - walk->frame.registers[walk->arch->sp] > plausible_frame_size)
		return stop(walk, STACK_NO_UNWIND_INFO);
	failure = cfi_step(walk->arch->frame_pointer_rule, &walk->memory, &walk->frame);
	if (failure)
		return stop(walk, failure);
	if (!walk->frame.registers[walk->arch->pc] && walk->came_by_frame_pointer)
		return stop(walk, STACK_WHOLE);
	walk->came_by_frame_pointer = true;
	find_site(walk);
	return walk->site.kind != SITE_UNMAPPED || stop(walk, STACK_NO_UNWIND_INFO);
}

/* Coroutine libraries start a stack so. A runtime may too in mid-stack, but then it keeps frames.
 */
static bool step_from_dead_end(struct walk *walk)
{
	if (step_by_frame_pointer(walk))
		return true;
	return stop(walk, walk->end == STACK_NO_UNWIND_INFO ? STACK_WHOLE : walk->end);
}

/* Moves to the caller, or says why not. */
static bool step(struct walk *walk)
{
	uint64_t fp = 0;

	switch ((enum site_kind)walk->site.kind) {
	case SITE_UNMAPPED:
		return stop(walk, STACK_UNMAPPED_ADDRESS);
	case SITE_BAD_RULE:
		return stop(walk, STACK_BAD_FRAME);
	case SITE_ENTRY_CODE:
		if (!cfi_register(&walk->frame, walk->arch->fp, &fp) && !fp)
			return stop(walk, STACK_WHOLE);
		break;
	case SITE_FIBER_START:
		return stop(walk, STACK_WHOLE);
	case SITE_DEAD_END:
		return step_from_dead_end(walk);
	case SITE_MISSING_BINARY:
		walk->crossed_missing_binary = true;
		break;
	default:
		break;
	}
	return walk->site.rule ? step_by_rule(walk) : step_by_frame_pointer(walk);
}

static size_t write_chain(struct walk *walk, uint64_t *chain, size_t capacity)
{
	size_t count = 0;

	find_site(walk);
	do {
		/* No call precedes the trampoline that a signal handler or a fiber returns to. */
		const bool is_exact = walk->frame.is_exact || walk->site.kind == SITE_FIBER_START ||
				      (walk->site.rule && walk->site.rule->is_signal);
		const uint64_t pc = walk->frame.registers[walk->arch->pc];

		if (pc >= CONTEXT_LOWEST) {
			walk->end = STACK_UNMAPPED_ADDRESS;
			break;
		}
		if (capacity - count < 1U + is_exact) {
			walk->end = STACK_DEPTH_LIMIT;
			break;
		}
		if (is_exact)
			chain[count++] = CONTEXT_USER;
		chain[count++] = pc;
	} while (step(walk));
	return count;
}

size_t unwind_sample(struct unwinder *unwinder, const struct unwind_process *process,
		     const struct perf_sample *sample, uint64_t *chain, size_t capacity,
		     enum stack_end *end)
{
	struct walk walk;

	*end = STACK_NO_REGISTERS;
	if (!(sample->fields & SAMPLE_REGS_USER))
		return 0;
	if (!sample->user_registers.abi) {
		*end = STACK_WHOLE; /* a kernel thread has no user part */
		return 0;
	}
	if (!begin_walk(&walk, unwinder, process, sample)) {
		*end = STACK_UNSUPPORTED_ARCH;
		return 0;
	}
	if (!(walk.frame.known & BIT(walk.arch->pc)))
		return 0;
	if (!(walk.frame.known & BIT(walk.arch->sp)))
		walk.memory.size = 0;

	const size_t count = write_chain(&walk, chain, capacity);

	/* Frame pointers may skip callers in a binary built without them, wherever they lead. */
	if (walk.crossed_missing_binary)
		*end = STACK_MISSING_BINARY;
	else if (walk.end != STACK_DUMP_TOO_SMALL || walk.memory.size)
		*end = walk.end;
	return count;
}

bool unwind_leaf_caller(struct unwinder *unwinder, const struct unwind_process *process,
			const struct perf_sample *sample, uint64_t leaf, uint64_t *caller)
{
	struct walk walk;

	if (!(sample->fields & SAMPLE_REGS_USER) || !begin_walk(&walk, unwinder, process, sample))
		return false;

	const struct cfi_rule *rule = unwind_site_at(walk.sites, process, leaf, true).rule;

	if (!rule || rule->is_outermost || rule->return_register == walk.arch->pc ||
	    find_save(rule, rule->return_register) ||
	    cfi_register(&walk.frame, rule->return_register, &walk.frame.registers[walk.arch->pc]))
		return false;
	walk.frame.is_exact = false;
	find_site(&walk);
	*caller = walk.frame.registers[walk.arch->pc];
	return walk.site.kind != SITE_UNMAPPED;
}
