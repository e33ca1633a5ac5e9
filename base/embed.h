#pragma once

#define EMBED_LABEL(name) ".globl " #name "\n.hidden " #name "\n" #name ":\n"

/*
 * Defines `const char name[]`: the file at `path` (from the project's root or the build's), then
 * a NUL, at which `name_end` points.
 */
/* clang-format off */
#define EMBED(name, path)                                                                          \
	__asm__(".pushsection .rodata\n.balign 8\n"                                                \
		EMBED_LABEL(name) ".incbin \"" path "\"\n"                                         \
		EMBED_LABEL(name##_end) ".byte 0\n"                                                \
		".popsection");                                                                    \
	extern const char name[], name##_end[] /* NOLINT(bugprone-macro-parentheses) */
/* clang-format on */
