#include "decode/perf/stream_ids.h"

void stream_ids_catch_up(struct stream_ids *ids)
{
	while (ids->listed.count < ids->info->ids.count) {
		const struct perf_id *id = &ids->info->ids.items[ids->listed.count];

		vec_push(&ids->listed,
			 { .stream = model_add_kernel_stream(ids->model, id->event, id->id) });
	}
}

void stream_ids_set_target(struct stream_ids *ids, uint32_t index)
{
	const struct perf_id *id = &ids->info->ids.items[index];
	struct listed_stream *listed = &ids->listed.items[index];

	if (id->ring == PERF_NO_INDEX)
		return;
	listed->has_target = true;
	model_set_stream_target(ids->model, listed->stream,
				(struct stream_target){ id->ring, id->cpu, id->tid });
}

uint32_t stream_of_unlisted_id(struct stream_ids *ids, uint64_t kernel_id, uint32_t event)
{
	uint32_t stream = table_get(&ids->unlisted, KEY(kernel_id, event));

	if (!stream) {
		stream = model_add_kernel_stream(ids->model, event, kernel_id);
		table_put(&ids->unlisted, KEY(kernel_id, event), stream);
	}
	return stream;
}

void stream_ids_free(struct stream_ids *ids)
{
	vec_free(&ids->listed);
	table_free(&ids->unlisted);
}
