/* Tells which program printed a text. */
#pragma once

#include "base/error.h"
#include "formats/text/script.h"

enum text_kind {
	TEXT_STAT,
	TEXT_SCRIPT,
	TEXT_FOLDED,
};

/* From its first lines, which it changes. Fails with what to give instead. */
bool text_identify(char *preview, enum text_kind *kind, struct script_layout *layout,
		   struct error *err);
/* Whether no kind of text has anything to say in it. */
bool text_is_comment(const char *line);
