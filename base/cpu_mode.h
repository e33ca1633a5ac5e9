/* The kernel's numbers for whose code an address is. */
#pragma once

#include <stdint.h>

enum cpu_mode {
	MODE_UNKNOWN,
	MODE_KERNEL,
	MODE_USER,
	MODE_HYPERVISOR,
	MODE_GUEST_KERNEL,
	MODE_GUEST_USER,
};

enum {
	MODE_BITS = 3,
};

/* Call chain entries from CONTEXT_LOWEST up are markers, not addresses. */
#define CONTEXT_HYPERVISOR ((uint64_t)-32)
#define CONTEXT_KERNEL ((uint64_t)-128)
#define CONTEXT_USER ((uint64_t)-512)
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define CONTEXT_GUEST ((uint64_t)-2048)
#define CONTEXT_GUEST_KERNEL ((uint64_t)-2176)
#define CONTEXT_GUEST_USER ((uint64_t)-2560)
#define CONTEXT_LOWEST ((uint64_t)-4095)

/* The mode of the addresses after a marker. */
static inline enum cpu_mode mode_of_marker(uint64_t marker)
{
	switch (marker) {
	case CONTEXT_KERNEL:
		return MODE_KERNEL;
	case CONTEXT_USER:
		return MODE_USER;
	case CONTEXT_GUEST_KERNEL:
		return MODE_GUEST_KERNEL;
	case CONTEXT_GUEST:
	case CONTEXT_GUEST_USER:
		return MODE_GUEST_USER;
	default:
		return MODE_HYPERVISOR;
	}
}
