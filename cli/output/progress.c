#include "cli/output/progress.h"

#include "base/alloc.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define WIPE_LINE "\r\033[K"

enum {
	BAR_WIDTH = 30,
	REDRAW_NS = 100 * 1000 * 1000,
};

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void progress_start(struct progress *progress, uint64_t inputs)
{
	*progress = (struct progress){ .lock = PTHREAD_MUTEX_INITIALIZER,
				       .is_wanted = isatty(STDERR_FILENO),
				       .inputs = inputs };
}

static void draw(const struct progress *progress)
{
	static const char bar[] = "##############################";
	const double megabytes = (double)progress->done / 1e6;

	if (progress->unsized) {
		fprintf(stderr, WIPE_LINE "converting: %.0f MB", megabytes);
		return;
	}
	const double share = (double)MIN(progress->done, progress->total) /
			     (double)progress->total * (double)progress->started /
			     (double)progress->inputs;

	fprintf(stderr, WIPE_LINE "converting [%-*.*s] %3.0f%%  %.0f MB", BAR_WIDTH,
		(int)(share * BAR_WIDTH), bar, share * 100, megabytes);
}

void progress_update(void *context, uint64_t done, uint64_t total)
{
	struct progress_part *part = context;
	struct progress *progress = part->whole;

	if (!progress->is_wanted)
		return;
	pthread_mutex_lock(&progress->lock);
	if (!part->is_started) {
		progress->started++;
		progress->unsized += !total;
		progress->total += total;
	}
	part->is_started = true;
	progress->done += done - part->done;
	part->done = done;
	if (now_ns() >= progress->next_draw_ns) {
		draw(progress);
		progress->is_drawn = true;
		progress->next_draw_ns = now_ns() + REDRAW_NS;
	}
	pthread_mutex_unlock(&progress->lock);
}

void progress_end(struct progress *progress)
{
	if (progress->is_drawn)
		fputs(WIPE_LINE, stderr);
	pthread_mutex_destroy(&progress->lock);
}

void progress_of_download(const char *name, uint64_t done, uint64_t total)
{
	static uint64_t next_draw_ns;
	AUTO(text_free) struct text line = { 0 };

	if (name ? now_ns() < next_draw_ns : !next_draw_ns)
		return;
	next_draw_ns = name ? now_ns() + REDRAW_NS : 0;
	if (name) {
		text_add(&line, "debuginfod: ");
		text_add_printable(&line, name, strlen(name));
	}
	if (total)
		text_printf(&line, " %.1f of %.1f MB", (double)done / 1e6, (double)total / 1e6);
	fprintf(stderr, WIPE_LINE "%s", text_chars(&line));
}
