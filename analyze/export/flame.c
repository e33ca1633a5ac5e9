#include "analyze/export/flame.h"

#include "analyze/export/job.h"
#include "base/pair_table.h"

/* Branch 0 is the root. A branch comes after its parent. */
struct branch {
	uint32_t parent, label, depth;
	uint32_t first_child, next_sibling;
	uint64_t self, total;
};

/* Where a node of the stack set went the last time, so that a known path is not walked again. */
struct visit {
	uint32_t thread_branch, branch;
};

struct flame_builder {
	struct flame *flame;
	const struct stack_set *set;
	VEC(struct branch) branches;
	struct table label_by_key;
	struct pair_table children; /* by parent and label */
	struct visit *visits;	    /* by node */
	uint32_t *function_labels;  /* by function: 1 more than the label, 0 until it is needed */
	VEC(uint32_t) path;
};

static void flame_builder_free(struct flame_builder *builder)
{
	vec_free(&builder->branches);
	table_free(&builder->label_by_key);
	pair_table_free(&builder->children);
	free(builder->visits);
	free(builder->function_labels);
	vec_free(&builder->path);
}

static uint32_t intern_label(struct flame_builder *builder, const char *name)
{
	const struct key key = key_of_text(name, 0);
	uint32_t number = table_get(&builder->label_by_key, key);

	if (!number) {
		vec_push(&builder->flame->labels, (struct flame_label){ name });
		number = builder->flame->labels.count;
		table_put(&builder->label_by_key, key, number);
	}
	return number - 1;
}

static uint32_t label_of_node(struct flame_builder *builder, uint32_t node)
{
	const struct stack_set *set = builder->set;
	const uint32_t at = set->frames.items[set->nodes.items[node].frame].function;
	const struct set_function *function = &set->functions.items[at];

	if (!builder->function_labels[at])
		builder->function_labels[at] = intern_label(builder, function->name) + 1;
	return builder->function_labels[at] - 1;
}

static uint32_t child_branch(struct flame_builder *builder, uint32_t parent, uint32_t label)
{
	uint32_t child = pair_table_get(&builder->children, parent, label);

	if (child)
		return child;
	child = builder->branches.count;
	vec_push(&builder->branches,
		 (struct branch){ parent, label,
				  .depth = builder->branches.items[parent].depth + 1 });
	pair_table_add(&builder->children, parent, label, child);
	return child;
}

static uint32_t branch_of_stack(struct flame_builder *builder, const struct stack_weight *stack)
{
	const uint32_t thread =
		child_branch(builder, 0, intern_label(builder, stack->comm ?: "[unknown]"));
	uint32_t node = stack->node;

	if (!node)
		return child_branch(builder, thread, label_of_node(builder, node));
	for (; node && builder->visits[node].thread_branch != thread;
	     node = builder->set->nodes.items[node].parent)
		vec_push(&builder->path, node);
	uint32_t branch = node ? builder->visits[node].branch : thread;

	while (builder->path.count) {
		node = builder->path.items[--builder->path.count];
		branch = child_branch(builder, branch, label_of_node(builder, node));
		builder->visits[node] = (struct visit){ thread, branch };
	}
	return branch;
}

static int compare_labels(const void *left, const void *right, void *context)
{
	const struct flame_label *labels = context;

	return strcmp(labels[*(const uint32_t *)left].name, labels[*(const uint32_t *)right].name);
}

/* Only the labels are sorted, which are few. Each lists its branches through next_sibling. */
static void link_children_by_name(struct flame_builder *builder)
{
	const size_t label_count = builder->flame->labels.count;
	AUTO_FREE uint32_t *order = xcalloc(label_count + 1, sizeof(*order));
	AUTO_FREE uint32_t *first_of_label = xcalloc(label_count + 1, sizeof(*first_of_label));
	struct branch *branches = builder->branches.items;

	for (uint32_t at = 1; at < builder->branches.count; at++) {
		branches[at].next_sibling = first_of_label[branches[at].label];
		first_of_label[branches[at].label] = at;
	}
	for (uint32_t label = 0; label < label_count; label++)
		order[label] = label;
	qsort_r(order, label_count, sizeof(*order), compare_labels, builder->flame->labels.items);
	for (size_t i = label_count; i--;)
		for (uint32_t at = first_of_label[order[i]], next; at; at = next) {
			struct branch *parent = &branches[branches[at].parent];

			next = branches[at].next_sibling;
			branches[at].next_sibling = parent->first_child;
			parent->first_child = at;
		}
}

static uint32_t next_in_preorder(const struct branch *branches, uint32_t at)
{
	if (branches[at].first_child)
		return branches[at].first_child;
	while (at && !branches[at].next_sibling)
		at = branches[at].parent;
	return branches[at].next_sibling;
}

static void list_boxes(struct flame_builder *builder, struct export_job *job)
{
	struct branch *branches = builder->branches.items;

	for (size_t i = builder->branches.count - 1; i; i--) {
		job_add(job, &branches[i].total, branches[i].self);
		job_add(job, &branches[branches[i].parent].total, branches[i].total);
	}
	builder->flame->total = branches[0].total;
	link_children_by_name(builder);
	for (uint32_t at = 0; (at = next_in_preorder(branches, at));)
		vec_push(&builder->flame->boxes,
			 (struct flame_box){ branches[at].label, branches[at].depth - 1,
					     branches[at].self, branches[at].total });
}

bool flame_build(struct flame *flame, struct stack_set *set, struct export_job *job,
		 struct error *err)
{
	AUTO(stack_weights_free) stack_weights weights = { 0 };

	if (!stack_weights_read(&weights, set, job, err))
		return false;
	AUTO(flame_builder_free)
	struct flame_builder builder = {
		.flame = flame,
		.set = set,
		.visits = xcalloc(set->nodes.count, sizeof(*builder.visits)),
		.function_labels = xcalloc(set->functions.count, sizeof(*builder.function_labels)),
	};

	vec_push(&builder.branches, (struct branch){ 0 });
	vec_each(stack, &weights) {
		const uint32_t branch = branch_of_stack(&builder, stack);

		job_add(job, &builder.branches.items[branch].self, stack->weight);
	}
	list_boxes(&builder, job);
	return true;
}

void flame_free(struct flame *flame)
{
	vec_free(&flame->labels);
	vec_free(&flame->boxes);
}
