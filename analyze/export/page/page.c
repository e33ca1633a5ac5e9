/* One HTML file that holds its style, its scripts and its data. */
#include "analyze/export/job.h"
#include "analyze/export/page/page_data.h"
#include "base/embed.h"

EMBED(page_html, "analyze/export/page/page.html");
EMBED(page_css, "analyze/export/page/page.css");

/* They run as one script, in this order. */
/* clang-format off */
#define SCRIPTS(EACH) \
	EACH(format) EACH(dom) EACH(chart) EACH(verdict) EACH(tables) EACH(groups) \
	EACH(counts) EACH(series) EACH(names) EACH(profile) EACH(view) EACH(doubts) \
	EACH(time_axis) EACH(timeline) EACH(lanes) EACH(heat_map) EACH(boxes) EACH(flame_colours) \
	EACH(flame_view) EACH(functions) EACH(changes) EACH(span_sums) EACH(spans) EACH(main)
/* clang-format on */
#define EMBED_SCRIPT(name) EMBED(page_##name##_js, "analyze/export/page/scripts/" #name ".js");
#define LIST_SCRIPT(name) page_##name##_js,

SCRIPTS(EMBED_SCRIPT)

/* Adds page.html from `at` up to the line `mark`, and gives what follows that. */
static const char *add_html(struct text *page, const char *at, const char *mark)
{
	const char *end = strstr(at, mark);

	text_add_bytes(page, at, (size_t)(end - at));
	return end + strlen(mark);
}

/* So that no name can end the <script> element. In JSON a "<" is always inside a string. */
static void add_json(struct text *page, const char *json)
{
	for (const char *less; (less = strchr(json, '<')); json = less + 1) {
		text_add_bytes(page, json, (size_t)(less - json));
		text_add(page, "\\u003c");
	}
	text_add(page, json);
}

bool export_page(struct export_job *job, struct error *err)
{
	static const char *const scripts[] = { SCRIPTS(LIST_SCRIPT) };
	AUTO(text_free) struct text json = { 0 };
	AUTO(text_free) struct text page = { 0 };

	if (!page_data_add(&json, job, err))
		return false;
	const char *rest = add_html(&page, page_html, "${style}\n");

	text_add(&page, page_css);
	rest = add_html(&page, rest, "${data}");
	add_json(&page, json.chars);
	rest = add_html(&page, rest, "${script}\n");
	for (size_t i = 0; i < COUNT_OF(scripts); i++)
		text_add(&page, scripts[i]);
	text_add(&page, rest);
	return job_write(job, &page, err);
}
