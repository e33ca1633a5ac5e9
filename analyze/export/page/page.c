/* One HTML file that holds its style, its scripts and its data. */
#include "analyze/export/job.h"
#include "analyze/export/page/page_data.h"
#include "base/embed.h"

EMBED(page_html, "analyze/export/page/page.html");
EMBED(page_css, "analyze/export/page/page.css");
EMBED(page_format_js, "analyze/export/page/format.js");
EMBED(page_dom_js, "analyze/export/page/dom.js");
EMBED(page_chart_js, "analyze/export/page/chart.js");
EMBED(page_verdict_js, "analyze/export/page/verdict.js");
EMBED(page_timeline_js, "analyze/export/page/timeline.js");
EMBED(page_groups_js, "analyze/export/page/groups.js");
EMBED(page_flame_tree_js, "analyze/export/page/flame_tree.js");
EMBED(page_flame_view_js, "analyze/export/page/flame_view.js");
EMBED(page_tables_js, "analyze/export/page/tables.js");
EMBED(page_main_js, "analyze/export/page/main.js");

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
	static const char *const scripts[] = {
		page_format_js,	  page_dom_js,	  page_chart_js,      page_verdict_js,
		page_timeline_js, page_groups_js, page_flame_tree_js, page_flame_view_js,
		page_tables_js,	  page_main_js,
	};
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
