#include "formats/text/kind.h"

#include "base/alloc.h"
#include "formats/text/folded.h"
#include "formats/text/stat.h"
#include "formats/text/words.h"

/* How many lines there are of each form. */
struct tally {
	unsigned all, counts, timed, timed_with_ids, addressed, folded, nested, differential;
};

bool text_is_comment(const char *line)
{
	line += strspn(line, BLANKS);
	/* A thread's name can begin with # too. */
	return !*line || (*line == '#' && (line[1] == ' ' || !script_has_time(line)));
}

static void tally_line(struct tally *tally, char *line)
{
	AUTO_FREE char *copy = xstrdup(line);
	struct script_heading heading;
	struct stat_line count;

	tally->all++;
	if (script_has_time(line)) {
		script_parse_heading(copy, (struct script_layout){ true, true }, &heading);
		tally->timed++;
		tally->timed_with_ids += heading.has_tid;
		return;
	}
	const enum stat_result result = stat_parse(copy, &count);

	if (result == STAT_COUNT || result == STAT_AMBIGUOUS) {
		tally->counts++;
	} else if (script_has_address(line) || (*line == '\t' && script_is_frame(line))) {
		tally->addressed++;
	} else if (folded_cut_weight(line)) {
		tally->folded++;
		tally->nested += strchr(line, ';') != NULL;
		tally->differential += folded_cut_weight(line) != NULL;
	}
}

static const char *advice_for(const char *preview)
{
	if (strstr(preview, "Performance counter stats"))
		return "this is perf stat's table for people, so run it again with -x, or -j";
	if (strstr(preview, "# Overhead") || strstr(preview, "# Children"))
		return "this is the output of perf report, so give the perf.data, or the output of "
		       "perf script";
	return "give the binary perf.data, the output of `perf script` or of `perf stat -x,` or "
	       "-j, or folded stacks";
}

bool text_identify(char *preview, enum text_kind *kind, struct script_layout *layout,
		   struct error *err)
{
	const char *advice = advice_for(preview);
	struct tally tally = { 0 };

	const char *carriage_return = strchr(preview, '\r');

	if (carriage_return && carriage_return[1] && !strchr(preview, '\n'))
		return fail(err, "line 1 ends in a lone CR; save the text with LF or CRLF");
	for (char *line; (line = strsep(&preview, "\n"));)
		if (!text_is_comment(trim_end(line)))
			tally_line(&tally, line);
	*layout = (struct script_layout){ tally.timed > 0, tally.timed_with_ids == tally.timed };
	/* Much other text has a line that ends in a number. */
	const bool is_folded = tally.nested ? 2 * tally.folded > tally.all
					    : tally.folded && tally.folded == tally.all;

	if (tally.counts > tally.timed && tally.counts >= tally.nested)
		*kind = TEXT_STAT;
	else if (is_folded)
		*kind = TEXT_FOLDED;
	else if (tally.timed || 3 * tally.addressed > tally.all)
		*kind = TEXT_SCRIPT;
	else
		return fail(err, "not a perf recording: it is text of no form that pconv reads; %s",
			    advice);
	return *kind != TEXT_FOLDED || tally.differential < tally.folded ||
	       fail(err, "each of its folded stacks has two weights, as for a differential graph; "
			 "give each side's stacks to `pconv diff`");
}
