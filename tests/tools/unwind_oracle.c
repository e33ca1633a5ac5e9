/*
 * unwind_oracle RECORDING: unwinds each sample of one x86-64 process with pconv's cached rules and
 * with libdw's own unwinder, and prints as JSON how they compare and how fast each was.
 */
#include "decode/symbols/search/find_binary.h"
#include "decode/unwind/unwind.h"

#include <elfutils/libdwfl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define MAX_FRAMES 512
#define PERF_SP 7
#define PERF_IP 8

struct chain {
	uint64_t entries[MAX_FRAMES];
	size_t count;
};

struct oracle {
	struct symbolizer *symbolizer;
	struct unwinder *unwinder;
	Dwfl *dwfl;
	VEC(struct unwind_map) maps;
	struct perf_sample sample;
	uint64_t equal, longer, different;
	double our_seconds, libdw_seconds;
};

static bool find_map(void *context, uint64_t address, struct unwind_map *found)
{
	const struct oracle *oracle = context;

	vec_each(map, &oracle->maps)
		if (address >= map->start && address <= map->last) {
			*found = *map;
			return true;
		}
	return false;
}

static uint64_t load_bias(int fd, const struct perf_mmap *mmap)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	uint64_t bias = 0;
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(elf, i, &header); i++)
		if (header.p_type == PT_LOAD && header.p_flags & PF_X)
			bias = mmap->start - mmap->pgoff + header.p_offset - header.p_vaddr;
	elf_end(elf);
	return bias;
}

static void add_map(struct oracle *oracle, const struct perf_mmap *mmap)
{
	const struct object_spec spec = {
		.kind = strcmp(mmap->path, "[vdso]") == 0 ? OBJECT_VDSO : OBJECT_FILE,
		.path = mmap->path,
		.name = mmap->path,
		.pid = mmap->pid,
	};
	struct object *object = symbolizer_add(oracle->symbolizer, &spec);
	const int fd = object_open_file(object, OBJECT_FILE_CODE);

	vec_push(&oracle->maps, { mmap->start, mmap->start + mmap->size - 1, mmap->pgoff, object });
	if (fd >= 0 &&
	    !dwfl_report_elf(oracle->dwfl, mmap->path, mmap->path, fd, load_bias(fd, mmap), true))
		close(fd);
}

static bool read_stack(Dwfl *dwfl, Dwarf_Addr address, Dwarf_Word *value, void *context)
{
	const struct perf_sample *sample = &((struct oracle *)context)->sample;
	const uint64_t offset = address - perf_word(&sample->user_registers.values, PERF_SP);

	(void)dwfl;
	if (sample->stack_size < sizeof(*value) || offset > sample->stack_size - sizeof(*value))
		return false;
	memcpy(value, sample->stack + offset, sizeof(*value));
	return true;
}

static bool set_registers(Dwfl_Thread *thread, void *context)
{
	/* In DWARF's order, where each stands among the 20 that perf records. */
	static const size_t places[] = { 0,  3,	 2,  1,	 4,  5,	 6,  PERF_SP, 12,
					 13, 14, 15, 16, 17, 18, 19, PERF_IP };
	const struct perf_sample *sample = &((struct oracle *)context)->sample;
	Dwarf_Word values[COUNT_OF(places)];

	for (size_t i = 0; i < COUNT_OF(places); i++)
		values[i] = perf_word(&sample->user_registers.values, places[i]);
	return dwfl_thread_state_registers(thread, 0, COUNT_OF(values), values);
}

static pid_t next_thread(Dwfl *dwfl, void *context, void **thread_context)
{
	const bool is_first = !*thread_context;

	(void)dwfl;
	*thread_context = context;
	return is_first;
}

static int add_frame(Dwfl_Frame *frame, void *context)
{
	struct chain *chain = context;
	Dwarf_Addr pc;
	bool is_exact;

	if (chain->count + 2 > MAX_FRAMES || !dwfl_frame_pc(frame, &pc, &is_exact))
		return DWARF_CB_ABORT;
	if (is_exact)
		chain->entries[chain->count++] = CONTEXT_USER;
	chain->entries[chain->count++] = pc;
	return DWARF_CB_OK;
}

static int add_frames(Dwfl_Thread *thread, void *chain)
{
	dwfl_thread_getframes(thread, add_frame, chain);
	return DWARF_CB_ABORT;
}

static double seconds_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void print_chain(const char *whose, const struct chain *chain)
{
	fputs(whose, stderr);
	for (size_t i = 0; i < chain->count; i++)
		fprintf(stderr, " %" PRIx64, chain->entries[i]);
	fputc('\n', stderr);
}

static void compare(struct oracle *oracle)
{
	const struct unwind_process process = { oracle, find_map, 1 };
	struct chain ours, theirs = { .count = 0 };
	enum stack_end end;
	const double start = seconds_now();

	ours.count = unwind_sample(oracle->unwinder, &process, &oracle->sample, ours.entries,
				   MAX_FRAMES, &end);

	const double middle = seconds_now();

	dwfl_getthreads(oracle->dwfl, add_frames, &theirs);
	oracle->libdw_seconds += seconds_now() - middle;
	oracle->our_seconds += middle - start;
	if (theirs.count > ours.count ||
	    memcmp(ours.entries, theirs.entries, theirs.count * sizeof(uint64_t)) != 0) {
		oracle->different++;
		print_chain("pconv:", &ours);
		print_chain("libdw:", &theirs);
	} else if (ours.count == theirs.count) {
		oracle->equal++;
	} else {
		oracle->longer++;
	}
}

static void read_records(struct oracle *oracle, struct perf_reader *reader, uint32_t type)
{
	const struct perf_info *info = perf_reader_info(reader);
	struct perf_record record;
	struct perf_mmap mmap;
	struct error err;

	while (perf_reader_next(reader, &record, &err) == PERF_NEXT_RECORD) {
		if (record.type != type)
			continue;
		if (type == RECORD_MMAP2 && perf_parse_mmap(info, &record, &mmap) &&
		    mmap.prot & PROT_EXEC)
			add_map(oracle, &mmap);
		else if (type == RECORD_SAMPLE &&
			 perf_parse_sample(info, &record, &oracle->sample) &&
			 oracle->sample.user_registers.abi)
			compare(oracle);
	}
}

int main(int argc, char **argv)
{
	static const Dwfl_Callbacks files = { .find_debuginfo = dwfl_standard_find_debuginfo };
	static const Dwfl_Thread_Callbacks threads = { .next_thread = next_thread,
						       .memory_read = read_stack,
						       .set_initial_registers = set_registers };
	const struct symbol_options options = { 0 };
	struct diags diags = { 0 };
	struct error err = { "usage: unwind_oracle RECORDING" };
	/* File order is not time order, so the maps are all read first. */
	struct perf_reader *maps = argc == 2 ? perf_reader_open(argv[1], &diags, &err) : NULL;
	struct perf_reader *samples = maps ? perf_reader_open(argv[1], &diags, &err) : NULL;

	if (!samples) {
		fprintf(stderr, "%s\n", err.message);
		return 2;
	}
	unsetenv("DEBUGINFOD_URLS");

	struct oracle oracle = { .dwfl = dwfl_begin(&files) };

	struct workers *workers = workers_new(0);

	oracle.symbolizer = symbolizer_new(&options, perf_reader_info(maps), workers, &diags);
	oracle.unwinder = unwinder_new(oracle.symbolizer, perf_reader_info(maps));
	read_records(&oracle, maps, RECORD_MMAP2);
	dwfl_report_end(oracle.dwfl, NULL, NULL);
	dwfl_attach_state(oracle.dwfl, NULL, 1, &threads, &oracle);
	read_records(&oracle, samples, RECORD_SAMPLE);
	printf("{\"equal\": %" PRIu64 ", \"longer\": %" PRIu64 ", \"different\": %" PRIu64
	       ", \"pconv_seconds\": %f, \"libdw_seconds\": %f}\n",
	       oracle.equal, oracle.longer, oracle.different, oracle.our_seconds,
	       oracle.libdw_seconds);
	dwfl_end(oracle.dwfl);
	unwinder_free(oracle.unwinder);
	symbolizer_free(oracle.symbolizer);
	workers_free(workers);
	vec_free(&oracle.maps);
	perf_reader_close(samples);
	perf_reader_close(maps);
	diags_free(&diags);
	return 0;
}
