/*
 * Loads a BPF program that loops, says so, and runs it once a line arrives. It is attached to
 * nothing. Its name in BTF is longer than the 15 characters that the program itself can carry.
 */
#include <linux/bpf.h>
#include <linux/btf.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#define NAMES "\0int\0spin_for_a_good_while"

enum {
	FUNCTION_TYPE = 3,
	PACKET_SIZE = 64,
};

static int load_types(void)
{
	static const struct {
		struct btf_header header;
		uint32_t types[10];
		char names[sizeof(NAMES)];
	} __attribute__((packed)) data = {
		{ BTF_MAGIC, BTF_VERSION, 0, sizeof(data.header), 0, sizeof(data.types),
		  sizeof(data.types), sizeof(NAMES) },
		{ 1, BTF_KIND_INT << 24, 4, 32, 0, BTF_KIND_FUNC_PROTO << 24, 1, 5,
		  BTF_KIND_FUNC << 24, 2 },
		NAMES,
	};
	static union bpf_attr load;

	load.btf = (uintptr_t)&data;
	load.btf_size = sizeof(data);
	return (int)syscall(SYS_bpf, BPF_BTF_LOAD, &load, sizeof(load));
}

int main(void)
{
	static const struct bpf_insn code[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = 2000 },
		{ .code = BPF_ALU64 | BPF_SUB | BPF_K, .imm = 1 },
		{ .code = BPF_JMP | BPF_JNE | BPF_K, .off = -2 },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	static const struct bpf_func_info function = { 0, FUNCTION_TYPE };
	static const char packet[PACKET_SIZE];
	static union bpf_attr load = { .prog_type = BPF_PROG_TYPE_SOCKET_FILTER,
				       .prog_name = "spin_for_a_good" };
	static union bpf_attr run;

	load.insns = (uintptr_t)code;
	load.insn_cnt = sizeof(code) / sizeof(*code);
	load.license = (uintptr_t) "";
	load.prog_btf_fd = load_types();
	load.func_info = (uintptr_t)&function;
	load.func_info_rec_size = sizeof(function);
	load.func_info_cnt = 1;

	const long program = syscall(SYS_bpf, BPF_PROG_LOAD, &load, sizeof(load));

	puts(program < 0 ? "refused" : "loaded");
	fflush(stdout);
	getchar();
	run.test.prog_fd = program;
	run.test.data_in = (uintptr_t)packet;
	run.test.data_size_in = sizeof(packet);
	run.test.repeat = 50000;
	return syscall(SYS_bpf, BPF_PROG_TEST_RUN, &run, sizeof(run)) != 0;
}
