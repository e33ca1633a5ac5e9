/*
 * The unwinder, on a small ELF file that is built around the input's call frame instructions.
 * The input is a `struct setting`, the instructions, then a short word for each register and for
 * each word of the stack.
 */
#include "tests/fuzz/fuzz.h"

#include "base/cursor.h"
#include "decode/unwind/unwind.h"

#include <elf.h>

#define CODE_BASE 0x400000ULL
#define STACK_BASE 0x7ffe0000ULL
#define SIGNATURE 0x2a000000000000ULL

enum {
	REGISTER_COUNT = 33,
	ABI_64_BIT = 2,
	MOST_DEPTH = 64,
	DESCRIBED_SIZE = 32, /* the first bytes of code have rules, the rest have none */
	CODE_SIZE = 64,
};

enum option {
	IS_AARCH64 = 1 << 0,
	IS_SIGNAL_FRAME = 1 << 1,
	IS_STUB = 1 << 2,
	HAS_ENTRY_POINT = 1 << 3,
};

struct setting {
	uint8_t options, return_register, absent_register, instructions_size;
	uint8_t bare_code[CODE_SIZE - DESCRIBED_SIZE];
};

struct __attribute__((packed)) eh_frame {
	uint32_t cie_size, cie_id;
	uint8_t version;
	char augmentation[3];
	uint8_t code_alignment, data_alignment, return_register, augmentation_size;
	uint32_t fde_size, cie_distance;
	uint64_t start, size;
	uint8_t fde_augmentation_size, instructions[UINT8_MAX];
	uint32_t end;
};

#define SECTION_NAMES "\0.eh_frame\0.plt"

struct image {
	Elf64_Ehdr header;
	Elf64_Phdr segment;
	Elf64_Shdr sections[4];
	char names[sizeof(SECTION_NAMES)];
	uint8_t code[CODE_SIZE];
	struct eh_frame eh_frame;
};

const char *__asan_default_options(void);

/*
 * libdw makes room for any register that an instruction names, up to 2 GiB. Here that allocation
 * fails and counts as bad data, so that the search for other faults can go on.
 */
const char *__asan_default_options(void)
{
	return "allocator_may_return_null=1:max_allocation_size_mb=32";
}

/* Stands in for alloc_check_failure(), which would end the program there. */
bool pass_failure(bool has_failed) __asm__("__wrap_alloc_check_failure");

bool pass_failure(bool has_failed)
{
	return has_failed;
}

#define AT(member) offsetof(struct image, member)
#define EH_AT(member) offsetof(struct eh_frame, member)

static struct eh_frame make_eh_frame(const struct setting *setting, const uint8_t *instructions)
{
	struct eh_frame frame = {
		.cie_size = EH_AT(fde_size) - EH_AT(cie_id),
		.version = 1,
		/* 'B' only names a signing key, and keeps the length the same. */
		.augmentation = { 'z', setting->options & IS_SIGNAL_FRAME ? 'S' : 'B' },
		.code_alignment = 1,
		.data_alignment = -8 & INT8_MAX,
		.return_register = setting->return_register,
		.fde_size = EH_AT(end) - EH_AT(cie_distance),
		.cie_distance = EH_AT(cie_distance),
		.start = AT(code),
		.size = DESCRIBED_SIZE,
	};

	memcpy(frame.instructions, instructions, setting->instructions_size);
	return frame;
}

static void write_binary(const struct setting *setting, const uint8_t *instructions)
{
	const uint8_t order = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? ELFDATA2MSB : ELFDATA2LSB;
	struct image image = {
		.header = { .e_ident = { ELFMAG0, 'E', 'L', 'F', ELFCLASS64, order, EV_CURRENT },
			    .e_type = ET_DYN,
			    .e_machine = setting->options & IS_AARCH64 ? EM_AARCH64 : EM_X86_64,
			    .e_version = EV_CURRENT,
			    .e_entry = setting->options & HAS_ENTRY_POINT ? AT(code) : 0,
			    .e_phoff = AT(segment), .e_phentsize = sizeof(Elf64_Phdr), .e_phnum = 1,
			    .e_shoff = AT(sections), .e_shentsize = sizeof(Elf64_Shdr),
			    .e_shnum = COUNT_OF(image.sections), .e_shstrndx = 1 },
		.segment = { PT_LOAD, PF_R | PF_X, .p_filesz = sizeof(image), sizeof(image) },
		.sections = {
			[1] = { 0, SHT_STRTAB, .sh_offset = AT(names), sizeof(image.names) },
			[2] = { 1, SHT_PROGBITS, SHF_ALLOC, .sh_addr = AT(eh_frame), AT(eh_frame),
				sizeof(image.eh_frame) },
			[3] = { setting->options & IS_STUB ? sizeof("\0.eh_frame") : 0, SHT_PROGBITS,
				SHF_ALLOC | SHF_EXECINSTR, .sh_addr = AT(code), AT(code), CODE_SIZE },
		},
		.names = SECTION_NAMES,
		.eh_frame = make_eh_frame(setting, instructions),
	};

	memcpy(image.code + DESCRIBED_SIZE, setting->bare_code, sizeof(setting->bare_code));
	fuzz_file("binary", &image, sizeof(image));
}

/* Random words would point nowhere, so the first byte picks a base and the second is an offset. */
static uint64_t take_word(struct cursor *c)
{
	static const uint64_t bases[] = { 0,
					  CODE_BASE + AT(code),
					  STACK_BASE,
					  -UINT8_MAX,
					  SIGNATURE + CODE_BASE + AT(code),
					  INT64_MAX };
	const uint64_t base = bases[cursor_u8(c) % COUNT_OF(bases)];

	return base + cursor_u8(c);
}

static bool find_map(void *object, uint64_t address, struct unwind_map *map)
{
	*map = (struct unwind_map){ CODE_BASE, CODE_BASE + sizeof(struct image), 0, object };
	return address >= map->start && address <= map->last;
}

/* The second walk finds its rules in the cache. */
static void walk_twice(struct unwinder *unwinder, struct object *object,
		       const struct perf_sample *sample)
{
	const struct unwind_process process = { object, find_map, .version = 1 };
	uint64_t first[MOST_DEPTH], second[MOST_DEPTH], caller;
	enum stack_end first_end, second_end;
	const size_t depth =
		unwind_sample(unwinder, &process, sample, first, MOST_DEPTH, &first_end);

	REQUIRE(unwind_sample(unwinder, &process, sample, second, MOST_DEPTH, &second_end) ==
		depth);
	REQUIRE(first_end == second_end && memcmp(first, second, depth * sizeof(*first)) == 0);
	unwind_leaf_caller(unwinder, &process, sample, CODE_BASE + AT(code), &caller);
}

static void unwind(const struct setting *setting, const struct perf_sample *sample)
{
	const struct perf_info info = { .arch = setting->options & IS_AARCH64 ? "aarch64"
									      : "x86_64" };
	const struct symbol_options options = { .symfs = fuzz_directory(),
						.build_id_cache = fuzz_directory() };
	const struct object_spec spec = { OBJECT_FILE, "/binary", "binary", .pid = -1 };
	AUTO(diags_free) struct diags diags = { 0 };
	struct workers *workers = workers_new(0);
	struct symbolizer *symbolizer = symbolizer_new(&options, &info, workers, &diags);
	struct unwinder *unwinder = unwinder_new(symbolizer, &info);

	walk_twice(unwinder, symbolizer_add(symbolizer, &spec), sample);
	unwinder_free(unwinder);
	symbolizer_free(symbolizer);
	workers_free(workers);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	struct cursor c = cursor_over(bytes, size, false);
	const struct setting *setting = (const void *)cursor_bytes(&c, sizeof(*setting));
	const uint8_t *instructions = cursor_bytes(&c, setting ? setting->instructions_size : 0);
	uint64_t registers[REGISTER_COUNT];

	for (size_t i = 0; i < REGISTER_COUNT; i++)
		registers[i] = take_word(&c);
	if (!setting || c.overrun)
		return 0;

	const size_t stack_words = c.left / 2;
	AUTO_FREE uint64_t *stack = xcalloc(stack_words, sizeof(*stack));
	struct perf_sample sample = {
		.fields = SAMPLE_REGS_USER | SAMPLE_STACK_USER,
		.user_registers = { ABI_64_BIT, ~BIT(setting->absent_register % 64),
				    .values = { .bytes = (const uint8_t *)registers,
						REGISTER_COUNT } },
		.stack = (const uint8_t *)stack,
		.stack_size = stack_words * sizeof(*stack),
	};

	for (size_t i = 0; i < stack_words; i++)
		stack[i] = take_word(&c);
	write_binary(setting, instructions);
	unwind(setting, &sample);
	return 0;
}
