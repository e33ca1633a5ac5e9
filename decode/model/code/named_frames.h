/* The frames that came with their names, such as those of a text. A zeroed one is empty. */
#pragma once

#include "base/text.h"
#include "decode/model/code/dsos.h"

/* A frame, and the frames that are inlined into it. */
struct named_site {
	uint32_t dso;
	uint32_t first_level, level_count; /* innermost first */
};

struct named_frames {
	VEC(struct named_site) sites;
	VEC(struct symbol_frame) levels;
	struct table index;
	struct arena text;
	struct text spelling; /* of the site in hand */
};

/* All of `frames` but the last are inlined. Returns the site's 1-based id. */
uint32_t named_frames_intern(struct named_frames *named, struct dsos *dsos,
			     const struct named_frame *frames, uint32_t count);
void named_frames_free(struct named_frames *named);
