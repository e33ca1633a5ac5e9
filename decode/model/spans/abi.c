#include "decode/model/spans/abi.h"

#include "base/macros.h"

#include <errno.h>
#include <fnmatch.h>
#include <seccomp.h>
#include <string.h>

enum {
	X32_BIT = 1 << 30,
	LAST_UNIVERSAL_ERROR = 34,
	GENERIC_ENOSYS = 38,
	FIRST_KERNEL_ERROR = 512,
};

struct abi {
	const char *pattern;
	uint32_t native, of_32_bit_tasks; /* libseccomp's tables; 0 for none */
	bool has_generic_errors;
};

static const struct abi abis[] = {
	{ "x86_64", SCMP_ARCH_X86_64, SCMP_ARCH_X86, true },
	{ "i?86", SCMP_ARCH_X86, SCMP_ARCH_X86, true },
	{ "aarch64*", SCMP_ARCH_AARCH64, SCMP_ARCH_ARM, true },
	{ "arm64", SCMP_ARCH_AARCH64, SCMP_ARCH_ARM, true },
	/* What a 64-bit kernel tells a 32-bit recorder. */
	{ "armv8*", SCMP_ARCH_AARCH64, SCMP_ARCH_ARM, true },
	{ "arm*", SCMP_ARCH_ARM, SCMP_ARCH_ARM, true },
	{ "ppc64*", SCMP_ARCH_PPC64, SCMP_ARCH_PPC, true },
	{ "ppc*", SCMP_ARCH_PPC, SCMP_ARCH_PPC, true },
	{ "s390x", SCMP_ARCH_S390X, SCMP_ARCH_S390, true },
	{ "riscv64", SCMP_ARCH_RISCV64, 0, true },
	/* Both use the kernel's generic numbers. */
	{ "loongarch64", SCMP_ARCH_AARCH64, 0, true },
	{ "mips64", SCMP_ARCH_MIPS64, SCMP_ARCH_MIPS, false },
	{ "mips", SCMP_ARCH_MIPS, SCMP_ARCH_MIPS, false },
};

const struct abi *abi_of_arch(const char *arch)
{
	for (size_t i = 0; arch && i < COUNT_OF(abis); i++)
		if (fnmatch(abis[i].pattern, arch, 0) == 0)
			return &abis[i];
	return NULL;
}

char *abi_syscall_name(const struct abi *abi, bool is_32_bit, int64_t number)
{
	/* The library has negative numbers of its own. */
	if (!abi || number < 0 || number > INT32_MAX)
		return NULL;
	uint32_t table = is_32_bit ? abi->of_32_bit_tasks : abi->native;

	if (abi->native == SCMP_ARCH_X86_64 && number & X32_BIT)
		table = SCMP_ARCH_X32;
	return table ? seccomp_syscall_resolve_num_arch(table, (int)number) : NULL;
}

const char *abi_error_name(const struct abi *abi, int number)
{
	/* Tracepoints see these before the kernel restarts the call or makes them EINTR. */
	static const char *const kernel_errors[] = { "ERESTARTSYS", "ERESTARTNOINTR",
						     "ERESTARTNOHAND", "ENOIOCTLCMD",
						     "ERESTART_RESTARTBLOCK" };
	const size_t kernel_error = (size_t)(number - FIRST_KERNEL_ERROR);
	const bool has_our_numbers = abi && abi->has_generic_errors && ENOSYS == GENERIC_ENOSYS;

	if (kernel_error < COUNT_OF(kernel_errors))
		return kernel_errors[kernel_error];
	return number <= LAST_UNIVERSAL_ERROR || has_our_numbers ? strerrorname_np(number) : NULL;
}
