#pragma once

/* Defines `const char name[]`: the file at `path` (from the project's root), then a NUL. */
#define EMBED(name, path)                                                                          \
	__asm__(".pushsection .rodata\n"                                                           \
		".globl " #name "\n"                                                               \
		".hidden " #name "\n" #name ":\n"                                                  \
		".incbin \"" path "\"\n"                                                           \
		".byte 0\n"                                                                        \
		".popsection");                                                                    \
	extern const char name[] /* NOLINT(bugprone-macro-parentheses) */
