/* One HTML file that holds its style, its scripts and its data. */
#include "analyze/export/job.h"
#include "analyze/export/page/page_data.h"
#include "analyze/template.h"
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

bool export_page(struct export_job *job, struct error *err)
{
	static const char *const scripts[] = {
		page_format_js,	  page_dom_js,	  page_chart_js,      page_verdict_js,
		page_timeline_js, page_groups_js, page_flame_tree_js, page_flame_view_js,
		page_tables_js,	  page_main_js,
	};
	AUTO(text_free) struct text json = { 0 };
	AUTO(text_free) struct text script = { 0 };
	AUTO(text_free) struct text page = { 0 };

	if (!page_data_add(&json, job, err))
		return false;
	for (size_t i = 0; i < COUNT_OF(scripts); i++)
		text_add(&script, scripts[i]);
	AUTO_FREE char *filled = template_fill(page_html, { "style", page_css },
					       { "data", json.chars }, { "script", script.chars });

	text_add(&page, filled);
	return job_write(job, &page, err);
}
