/* The bits of a register mask, by architecture. */
#include "formats/perf/names.h"

static const char *const x86_names[] = { "ax", "bx",	"cx",  "dx",  "si",  "di",  "bp",  "sp",
					 "ip", "flags", "cs",  "ss",  "ds",  "es",  "fs",  "gs",
					 "r8", "r9",	"r10", "r11", "r12", "r13", "r14", "r15" };

static const char *const arm64_names[] = { "x0",  "x1",	 "x2",	"x3",  "x4",  "x5",  "x6",  "x7",
					   "x8",  "x9",	 "x10", "x11", "x12", "x13", "x14", "x15",
					   "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23",
					   "x24", "x25", "x26", "x27", "x28", "x29", "lr",  "sp",
					   "pc",  NULL,	 NULL,	NULL,  NULL,  NULL,  NULL,  NULL,
					   NULL,  NULL,	 NULL,	NULL,  NULL,  NULL,  "vg" };

static const char *const arm_names[] = { "r0", "r1", "r2",  "r3", "r4", "r5", "r6", "r7",
					 "r8", "r9", "r10", "fp", "ip", "sp", "lr", "pc" };

static const char *const powerpc_names[] = {
	"r0",	"r1",  "r2",  "r3",    "r4",   "r5",  "r6",    "r7",	  "r8",
	"r9",	"r10", "r11", "r12",   "r13",  "r14", "r15",   "r16",	  "r17",
	"r18",	"r19", "r20", "r21",   "r22",  "r23", "r24",   "r25",	  "r26",
	"r27",	"r28", "r29", "r30",   "r31",  "nip", "msr",   "orig_r3", "ctr",
	"link", "xer", "ccr", "softe", "trap", "dar", "dsisr", "sier",	  "mmcra"
};

static const char *const riscv_names[] = { "pc", "ra", "sp",  "gp",  "tp", "t0", "t1", "t2",
					   "s0", "s1", "a0",  "a1",  "a2", "a3", "a4", "a5",
					   "a6", "a7", "s2",  "s3",  "s4", "s5", "s6", "s7",
					   "s8", "s9", "s10", "s11", "t3", "t4", "t5", "t6" };

static const char *const s390_names[] = { "r0",	  "r1",	  "r2",	  "r3",	  "r4",	  "r5",	  "r6",
					  "r7",	  "r8",	  "r9",	  "r10",  "r11",  "r12",  "r13",
					  "r14",  "r15",  "fp0",  "fp1",  "fp2",  "fp3",  "fp4",
					  "fp5",  "fp6",  "fp7",  "fp8",  "fp9",  "fp10", "fp11",
					  "fp12", "fp13", "fp14", "fp15", "mask", "pc" };

static const char *const loongarch_names[] = { "pc",  "r1",  "r2",  "r3",  "r4",  "r5",	 "r6",
					       "r7",  "r8",  "r9",  "r10", "r11", "r12", "r13",
					       "r14", "r15", "r16", "r17", "r18", "r19", "r20",
					       "r21", "r22", "r23", "r24", "r25", "r26", "r27",
					       "r28", "r29", "r30", "r31" };

/* The first prefix that matches holds. */
static const struct {
	const char *prefix;
	const char *const *names;
	size_t count;
} architectures[] = {
	{ "x86", x86_names, COUNT_OF(x86_names) },
	{ "i386", x86_names, COUNT_OF(x86_names) },
	{ "i486", x86_names, COUNT_OF(x86_names) },
	{ "i586", x86_names, COUNT_OF(x86_names) },
	{ "i686", x86_names, COUNT_OF(x86_names) },
	{ "aarch64", arm64_names, COUNT_OF(arm64_names) },
	{ "arm64", arm64_names, COUNT_OF(arm64_names) },
	{ "arm", arm_names, COUNT_OF(arm_names) },
	{ "ppc", powerpc_names, COUNT_OF(powerpc_names) },
	{ "powerpc", powerpc_names, COUNT_OF(powerpc_names) },
	{ "riscv", riscv_names, COUNT_OF(riscv_names) },
	{ "s390", s390_names, COUNT_OF(s390_names) },
	{ "loongarch", loongarch_names, COUNT_OF(loongarch_names) },
};

const char *perf_register_name(const char *arch, unsigned number)
{
	for (size_t i = 0; arch && i < COUNT_OF(architectures); i++)
		if (strncmp(arch, architectures[i].prefix, strlen(architectures[i].prefix)) == 0)
			return number < architectures[i].count ? architectures[i].names[number]
							       : NULL;
	return NULL;
}
