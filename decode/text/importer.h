/* What the importers of text share. Each reads all lines, and then calls importer_finish(). */
#pragma once

#include "base/arena.h"
#include "decode/model/model.h"
#include "formats/text/lines.h"
#include "formats/text/script.h"

/* For messages about a line, which its parser may have changed. */
struct line_origin {
	uint64_t number, offset;
	char excerpt[48];
};

struct importer {
	struct model *model;
	struct db_loader *loader;
	struct error *err;
	const struct decode_options *options;
	struct perf_reader *reader;
	struct diags *reader_diags;
	struct lines lines;
	struct line_origin line;
	struct recording recording; /* what comments said of the machine */
	bool has_met_start;	    /* "# started on" came before the current line */
	struct footprint footprint; /* of the importer's own items */
	uint32_t event_count;
	const char *kind;
	struct arena arena;
};

/* The next line that is no comment; with `wants_blanks`, empty ones too. NULL ends the text. */
char *importer_next_line(struct importer *importer, bool wants_blanks);
void importer_skip_line(struct importer *importer, const struct line_origin *line);
/* Makes the text end with an error about the current line. */
void importer_refuse(struct importer *importer, const char *problem);
uint32_t importer_add_event(struct importer *importer, const struct event_spec *spec);
bool importer_finish(struct importer *importer);

bool import_stat(struct importer *importer);
bool import_script(struct importer *importer, struct script_layout layout);
bool import_folded(struct importer *importer);
