/* The functions, source lines and threads that a page's profiles refer to by number. */
#pragma once

#include "analyze/select/stack_set.h"

/* The first labels of every page. */
enum {
	LABEL_ALL,
	LABEL_NO_STACK,
	LABEL_LIGHT_CALLS,
};

enum {
	OTHER_THREADS = -1, /* in the place of a thread's id */
};

struct page_names {
	struct stack_set set;
	struct table label_by_key, line_by_key, file_by_name, thread_by_id;
	struct table namesakes;	   /* how many functions have each name */
	uint32_t *function_labels; /* by function of the set; 0 until it is needed */
	struct text labels, lines, files;
	VEC(int64_t) thread_ids;
};

/* Start with a zeroed one, and always free it. */
bool names_open(struct page_names *names, struct selection *selection, struct error *err);
void names_free(struct page_names *names);

/* A label is what a box of the flame graph shows: a function, or the name of some threads. */
uint32_t names_label_of_node(struct page_names *names, uint32_t node);
uint32_t names_label_of_comm(struct page_names *names, const char *comm);
uint32_t names_line_of_node(struct page_names *names, uint32_t node);
uint32_t names_thread(struct page_names *names, int64_t thread_id);

/* About how many bytes names_add() would write. */
size_t names_size(const struct page_names *names);
bool names_add(struct text *json, const struct page_names *names, sqlite3 *db, struct error *err);
