#include "decode/symbols/object_symbols.h"

#include "decode/symbols/diagnostics.h"
#include "decode/symbols/elf/elf_symbols.h"
#include "decode/symbols/elf/go_symbols.h"
#include "decode/symbols/elf/relocate.h"

static const char debug_advice[] =
	"install its debug package, or pass --debug-dir or --debuginfod, or build it unstripped";

/* The fullest table first, since the first listed wins a tie between aliases. */
static const struct found_file *read_symbols(struct object *object, const struct elf_file *code,
					     const struct elf_file *debug)
{
	struct symbol_table *table = &object->own_symbols;
	const struct found_file *source = NULL;

	if (debug->elf && elf_symbols_read(debug, SHT_SYMTAB, table))
		source = &object->debug;
	if (code->elf) {
		if (!source &&
		    (elf_symbols_read(code, SHT_SYMTAB, table) ||
		     elf_symbols_read_minidebuginfo(code, table) || go_symbols_read(code, table)))
			source = &object->code;
		elf_symbols_read(code, SHT_DYNSYM, table);
	}
	symbol_table_sort(table);
	/* kallsyms lists the kernel's labels, so its image must give the same names. */
	if (object->spec.kind != OBJECT_KERNEL && object->spec.kind != OBJECT_MODULE)
		symbol_table_drop_inner_labels(table);
	if (code->elf)
		elf_symbols_read_plt(code, table, &object->stubs);
	return source;
}

static void report_stripped(struct object *object, const char *path)
{
	const bool has_names = object->own_symbols.symbols.count;

	object->report.symbols = has_names ? "symtab" : "missing";
	object->report.source = has_names ? path : NULL;
	object->report.reason =
		object_printf(object, "%s is stripped%s", path,
			      has_names ? ": only the functions that it exports have names" : "");
	object->report.advice = object->spec.kind == OBJECT_VDSO
					? "install the kernel's debug package"
					: debug_advice;
}

void object_load_elf(struct object *object)
{
	const char *path = object->code.path ?: object->debug.path;
	AUTO_ELF struct elf_file code = { 0 };
	AUTO_ELF struct elf_file debug = { 0 };
	const bool has_code = found_file_open(&object->code, &code);
	const bool has_debug = found_file_open(&object->debug, &debug);

	if (!path)
		return;
	if (!has_code && !has_debug) {
		object->report.reason = object_printf(object, "%s changed while it was read", path);
		object->report.advice = "convert again";
		diag_note(&object->diags, &diag_binary_unreadable, DIAG_NO_OFFSET, "%s",
			  object->report.reason);
		return;
	}
	if (object->spec.kind == OBJECT_MODULE) {
		object->bias = object->spec.base;
		relocate_text(&code, object->bias);
		relocate_text(&debug, object->bias);
	} else if (object->spec.kind != OBJECT_KERNEL) {
		elf_file_segments(has_code ? &code : &debug, &object->segments);
	}
	if (has_debug && elf_file_has_dwarf(&debug))
		object->dwarf_source = &object->debug;
	else if (has_code && elf_file_has_dwarf(&code))
		object->dwarf_source = &object->code;

	const struct found_file *source = read_symbols(object, &code, &debug);

	object->symbols = &object->own_symbols;
	if (source) {
		object->report.symbols = "symtab";
		object->report.source = source->path;
	} else {
		report_stripped(object, path);
	}
}
