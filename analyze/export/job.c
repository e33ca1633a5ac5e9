#include "analyze/export/job.h"

#include "base/file.h"
#include "base/table.h"

#include <inttypes.h>

bool job_list_events(struct export_job *job, event_list *list, struct error *err)
{
	struct selection *selection = job->selection;
	AUTO(table_free) struct table seen = { 0 };

	if (selection->filters->event || selection->filters->weight) {
		if (!selection_choose_event(selection, selection->filters->event, err))
			return false;
		vec_push(list, selection->event);
		return true;
	}
	vec_each(event, &selection->events) {
		const struct key key = key_of_text(event->label, 0);

		if (event_has_weight(event) && !table_get(&seen, key)) {
			table_put(&seen, key, 1);
			vec_push(list, event);
		}
	}
	return true;
}

bool job_choose_event(struct export_job *job, const struct known_event *event, struct error *err)
{
	const char *named = job->selection->filters->event;
	AUTO_FREE char *exact = xasprintf("%s#%" PRId64, event->name, event->twin);

	return selection_choose_event(job->selection, named ? named : exact, err);
}

void job_choose_all(struct export_job *job)
{
	if (!job->selection->filters->event && !job->selection->filters->weight)
		selection_forget_events(job->selection);
}

void job_add(struct export_job *job, uint64_t *sum, uint64_t more)
{
	if (more > INT64_MAX - *sum) {
		job->has_overflowed = true;
		*sum = INT64_MAX;
	} else {
		*sum += more;
	}
}

bool job_write(struct export_job *job, struct text *bytes, struct error *err)
{
	if (!file_write(job->fd, text_chars(bytes), bytes->length)) {
		job->has_write_failed = true;
		return fail_errno(err, "cannot write %s", job->output_name);
	}
	text_clear(bytes);
	return true;
}
