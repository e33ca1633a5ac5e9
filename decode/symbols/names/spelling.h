/* What compilers and linkers add to a function's name. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The example is "parse.lto_priv.0.cold". A version, as in "@@GLIBC_2.34", is in neither. */
struct spelling {
	size_t stem_length;  /* "parse": the name in the source, perhaps mangled */
	size_t whole_length; /* "parse.lto_priv.0": the symbol that this is a part or copy of */
	bool is_part;
};

struct spelling spelling_of(const char *symbol);

/*
 * Less the prefix that glibc gives a function for calls from inside the library, or the kernel
 * gives the padding before it. An interrupt at a function's first byte seems to return there.
 */
const char *without_internal_prefix(const char *name);

/* Whether it is the body that gcc split from a function's first tests, and that only they call. */
bool is_split_body(const char *symbol);

/* Whether only programs that were linked against an older library can call it. */
bool is_old_version(const char *symbol);

/* Whether it has the form that C++ or Rust gives a linkage name. */
bool is_mangled(const char *symbol);
/* Only these two kinds of mangled name can stand for different functions in different files. */
bool is_in_anonymous_namespace(const char *symbol);
bool may_be_mangled_static(const char *symbol);
