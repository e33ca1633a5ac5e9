/* Generates one x86-64 function, lists it in a jitdump with lines, and has it fault on line 8. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#ifndef BIAS
#define BIAS 0
#endif
#define PUT(type, ...) fwrite((type[]){ __VA_ARGS__ }, sizeof((type[]){ __VA_ARGS__ }), 1, dump)

static uint64_t now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

int main(void)
{
	static const uint8_t code[] = { 0x90, 0x88, 0x07, 0xc3 }; /* nop; mov %al,(%rdi); ret */
	static const char file[] = "toy.src", name[] = "generated";
	char *memory = mmap(NULL, 8192, PROT_READ | PROT_WRITE | PROT_EXEC,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	const uint64_t start = (uint64_t)memory;
	char path[32];

	snprintf(path, sizeof(path), "jit-%d.dump", getpid());
	FILE *dump = fopen(path, "w+");

	memcpy(memory, code, sizeof(code));
	PUT(uint32_t, 0x4a695444, 1, 40, 62, 0, getpid());
	PUT(uint64_t, now(), 0);
	PUT(uint32_t, 2, 32 + 3 * (16 + sizeof(file)));
	PUT(uint64_t, now(), start, 3);
	for (uint64_t i = 0; i < 3; i++) {
		PUT(uint64_t, start + BIAS + i * (i + 1) / 2);
		PUT(uint32_t, 7 + i, 0);
		fwrite(file, sizeof(file), 1, dump);
	}
	PUT(uint32_t, 0, 56 + sizeof(name) + sizeof(code));
	PUT(uint64_t, now());
	PUT(uint32_t, getpid(), getpid());
	PUT(uint64_t, start, start, sizeof(code), 1);
	fwrite(name, sizeof(name), 1, dump);
	fwrite(code, sizeof(code), 1, dump);
	fflush(dump);
	if (mmap(NULL, 4096, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) == MAP_FAILED)
		return 1;
	((void (*)(char *))memory)(memory + 4096);
	return 0;
}
