#include "decode/symbols/elf/build_id.h"

#include "base/cursor.h"
#include "base/file.h"

#include <elf.h>

enum {
	XXHASH_ID_SIZE = 8,
	MD5_ID_SIZE = 16,
	NOTE_ALIGNMENT = 4,
	LARGEST_NOTES_FILE = 4096,
};

struct build_id build_id_from(const void *bytes, size_t size)
{
	struct build_id id = { .size = (uint8_t)MIN(size, sizeof(id.bytes)) };

	memcpy(id.bytes, bytes, id.size);
	return id;
}

struct build_id build_id_unpadded(struct build_id id)
{
	size_t used = MIN(id.size, sizeof(id.bytes));

	while (used && !id.bytes[used - 1])
		used--;
	if (!used)
		return (struct build_id){ 0 };
	if (used <= MD5_ID_SIZE && id.size == sizeof(id.bytes))
		id.size = used <= XXHASH_ID_SIZE ? XXHASH_ID_SIZE : MD5_ID_SIZE;
	return build_id_from(id.bytes, id.size);
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
	return a->size && b->size && memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

struct build_id_text build_id_text(const struct build_id *id)
{
	static const char digits[] = "0123456789abcdef";
	struct build_id_text text = { 0 };

	for (size_t i = 0; i < id->size; i++) {
		text.hex[2 * i] = digits[id->bytes[i] >> 4];
		text.hex[2 * i + 1] = digits[id->bytes[i] & 0xf];
	}
	return text;
}

static const uint8_t *take_padded(struct cursor *c, uint32_t size)
{
	const uint8_t *bytes = cursor_bytes(c, size);

	cursor_bytes(c, MIN(-size % NOTE_ALIGNMENT, c->left));
	return bytes;
}

struct build_id build_id_in_notes(const void *notes, size_t size, bool swap)
{
	struct cursor c = cursor_over(notes, size, swap);

	while (c.left) {
		const uint32_t name_size = cursor_u32(&c), id_size = cursor_u32(&c);
		const uint32_t type = cursor_u32(&c);
		const uint8_t *name = take_padded(&c, name_size), *id = take_padded(&c, id_size);

		if (name && id && type == NT_GNU_BUILD_ID && name_size == sizeof(ELF_NOTE_GNU) &&
		    memcmp(name, ELF_NOTE_GNU, name_size) == 0)
			return build_id_from(id, id_size);
	}
	return (struct build_id){ 0 };
}

struct build_id build_id_in_notes_file(const char *path)
{
	AUTO_CLOSE const int fd = file_open_regular(path);
	uint8_t notes[LARGEST_NOTES_FILE];
	const ssize_t size = fd < 0 ? 0 : file_read(fd, notes, sizeof(notes));

	return build_id_in_notes(notes, (size_t)MAX(size, 0), false);
}
