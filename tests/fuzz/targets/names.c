/* One string, as a function's name in a report and as a time that a user typed. */
#include "tests/fuzz/fuzz.h"

#include "analyze/select/short_name.h"
#include "analyze/select/wall_time.h"
#include "base/alloc.h"
#include "decode/symbols/names/rust_legacy.h"
#include "decode/symbols/names/spelling.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	AUTO_FREE char *name = xstrndup(size ? (const char *)bytes : "", size);
	AUTO(text_free) struct text text = { 0 };
	const struct spelling spelling = spelling_of(name);
	int64_t time;

	REQUIRE(spelling.stem_length <= strlen(name) && spelling.whole_length <= strlen(name));
	fuzz_touch(without_internal_prefix(name));
	fuzz_touch(short_place(name));
	(void)is_split_body(name);
	(void)is_old_version(name);
	(void)is_in_anonymous_namespace(name);
	(void)(is_mangled(name) && may_be_mangled_static(name));
	text_add_short_name(&text, name, size % READABLE_NAME_WIDTH);
	rust_legacy_demangle(name, &text);
	wall_time_parse(name, INT64_MAX / 5, &time);
	return 0;
}
