#include "record/machine/bpf_symbols.h"

#include "base/file.h"

#include <linux/bpf.h>
#include <linux/btf.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	MOST_FUNCTIONS = 257, /* the kernel's limit for one program */
};

/* BTF, the type information that alone has a function's whole name. A zeroed one has no names. */
struct types {
	uint32_t id;
	struct text data;
	VEC(const char *) names; /* of type 1, 2 and so on */
};

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return syscall(SYS_bpf, command, attr, sizeof(*attr));
}

/* The kernel refuses an attr that is not zero beyond what the command reads. */
static int open_by_id(enum bpf_cmd command, uint32_t id)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.start_id = id;
	return bpf(command, &attr);
}

static bool get_info(int fd, void *info, uint32_t size)
{
	union bpf_attr attr;

	memset(&attr, 0, sizeof(attr));
	attr.info.bpf_fd = fd;
	attr.info.info_len = size;
	attr.info.info = (uintptr_t)info;
	return bpf(BPF_OBJ_GET_INFO_BY_FD, &attr) == 0;
}

static void read_types(struct types *types, uint32_t id)
{
	/* By kind, up to ENUM64: the 32-bit words that follow a type, and those of each member. */
	static const uint8_t words[][2] = {
		[BTF_KIND_INT] = { 1, 0 },	[BTF_KIND_ARRAY] = { 3, 0 },
		[BTF_KIND_STRUCT] = { 0, 3 },	[BTF_KIND_UNION] = { 0, 3 },
		[BTF_KIND_ENUM] = { 0, 2 },	[BTF_KIND_FUNC_PROTO] = { 0, 2 },
		[BTF_KIND_VAR] = { 1, 0 },	[BTF_KIND_DATASEC] = { 0, 3 },
		[17 /* DECL_TAG */] = { 1, 0 }, [19 /* ENUM64 */] = { 0, 3 },
	};
	AUTO_CLOSE const int fd = open_by_id(BPF_BTF_GET_FD_BY_ID, id);
	struct bpf_btf_info info = { 0 };

	types->id = id;
	types->names.count = 0;
	if (fd < 0 || !get_info(fd, &info, sizeof(info)))
		return;
	text_clear(&types->data);
	perf_put_zeros(&types->data, info.btf_size);
	info = (struct bpf_btf_info){ .btf = (uintptr_t)types->data.chars,
				      .btf_size = info.btf_size };
	if (!get_info(fd, &info, sizeof(info)))
		return;

	/* The kernel checked every offset when it took the data. */
	const struct btf_header *header = (const void *)types->data.chars;
	const char *body = types->data.chars + header->hdr_len;

	for (uint32_t at = 0; at < header->type_len;) {
		struct btf_type type;

		memcpy(&type, body + header->type_off + at, sizeof(type));
		if (BTF_INFO_KIND(type.info) >= COUNT_OF(words))
			return;

		const uint8_t *more = words[BTF_INFO_KIND(type.info)];

		vec_push(&types->names, body + header->str_off + type.name_off);
		at += sizeof(type) +
		      sizeof(uint32_t) * (more[0] + more[1] * BTF_INFO_VLEN(type.info));
	}
}

/* Named as in /proc/kallsyms. */
static void put_function(struct text *out, uint64_t start, uint32_t size, const uint8_t *tag,
			 const char *name, const struct perf_trailer *trailer)
{
	const size_t record = perf_begin_record(out, RECORD_KSYMBOL, 0);
	AUTO(text_free) struct text symbol = { 0 };

	text_add(&symbol, "bpf_prog_");
	for (size_t i = 0; i < BPF_TAG_SIZE; i++)
		text_printf(&symbol, "%02x", tag[i]);
	text_printf(&symbol, "%s%s", *name ? "_" : "", name);
	perf_put_u64(out, start);
	perf_put_u32(out, size);
	perf_put_u16(out, PERF_RECORD_KSYMBOL_TYPE_BPF);
	perf_put_u16(out, 0);
	perf_put_padded(out, symbol.chars);
	perf_end_with_trailer(out, record, trailer);
}

static void put_program(struct text *out, uint32_t id, struct types *types,
			const struct perf_trailer *trailer)
{
	AUTO_CLOSE const int fd = open_by_id(BPF_PROG_GET_FD_BY_ID, id);
	uint64_t starts[MOST_FUNCTIONS] = { 0 };
	uint32_t sizes[MOST_FUNCTIONS] = { 0 };
	uint8_t tags[MOST_FUNCTIONS][BPF_TAG_SIZE] = { 0 };
	struct bpf_func_info functions[MOST_FUNCTIONS] = { 0 };
	struct bpf_prog_info info = {
		.nr_jited_ksyms = MOST_FUNCTIONS,
		.jited_ksyms = (uintptr_t)starts,
		.nr_jited_func_lens = MOST_FUNCTIONS,
		.jited_func_lens = (uintptr_t)sizes,
		.nr_prog_tags = MOST_FUNCTIONS,
		.prog_tags = (uintptr_t)tags,
		.nr_func_info = MOST_FUNCTIONS,
		.func_info_rec_size = sizeof(*functions),
		.func_info = (uintptr_t)functions,
	};

	if (fd < 0 || !get_info(fd, &info, sizeof(info)))
		return;
	if (info.btf_id != types->id)
		read_types(types, info.btf_id);
	/* A program that is interpreted has no size, and a hidden one no address. */
	for (size_t i = 0; i < MOST_FUNCTIONS && starts[i] && sizes[i]; i++) {
		const uint32_t type = functions[i].type_id;
		const char *name = type && type <= types->names.count ? types->names.items[type - 1]
				   : i				      ? "F"
								      : info.name;

		put_function(out, starts[i], sizes[i], tags[i], name, trailer);
	}
}

void bpf_put_symbols(struct text *out, const struct perf_trailer *trailer)
{
	struct types types = { 0 };
	union bpf_attr next;

	memset(&next, 0, sizeof(next));
	for (; bpf(BPF_PROG_GET_NEXT_ID, &next) == 0; next.start_id = next.next_id)
		put_program(out, next.next_id, &types, trailer);
	text_free(&types.data);
	vec_free(&types.names);
}
