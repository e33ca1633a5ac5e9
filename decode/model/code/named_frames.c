#include "decode/model/code/named_frames.h"

#include "decode/symbols/demangle.h"

static void add_field(struct text *spelling, const char *text)
{
	text_add(spelling, text ?: "");
	text_add_char(spelling, 0);
}

static struct key site_key(struct text *spelling, const struct named_frame *frames, uint32_t count)
{
	text_clear(spelling);
	add_field(spelling, frames[count - 1].dso);
	for (uint32_t i = 0; i < count; i++) {
		add_field(spelling, frames[i].function);
		add_field(spelling, frames[i].file);
		text_add_bytes(spelling, &frames[i].line, sizeof(frames[i].line));
	}
	return key_of_bytes(spelling->chars, spelling->length, frames[count - 1].is_kernel);
}

static void add_level(struct named_frames *named, const struct named_frame *frame)
{
	struct symbol_frame *level = vec_add(&named->levels);

	if (frame->function && *frame->function)
		frame_set_name(level, arena_strdup(&named->text, frame->function), &named->text);
	if (frame->file && *frame->file)
		level->file = arena_strdup(&named->text, frame->file);
	level->line = frame->line;
}

uint32_t named_frames_intern(struct named_frames *named, struct dsos *dsos,
			     const struct named_frame *frames, uint32_t count)
{
	const struct key key = site_key(&named->spelling, frames, count);
	const uint32_t id = table_get(&named->index, key);

	if (LIKELY(id))
		return id;
	vec_push(&named->sites, { dsos_of_named_frames(dsos, &frames[count - 1]),
				  (uint32_t)named->levels.count, count });
	for (uint32_t i = 0; i < count; i++)
		add_level(named, &frames[i]);
	table_put(&named->index, key, (uint32_t)named->sites.count);
	return (uint32_t)named->sites.count;
}

void named_frames_free(struct named_frames *named)
{
	vec_free(&named->sites);
	vec_free(&named->levels);
	table_free(&named->index);
	text_free(&named->spelling);
	arena_free(&named->text);
}
