/* Folded stacks: each line becomes one sample, which weighs the line's number. */
#include "formats/text/folded.h"

#include "decode/text/importer.h"
#include "formats/text/words.h"

bool import_folded(struct importer *importer)
{
	VEC(struct named_frame) frames = { 0 };

	/* Nothing says whether the numbers count samples or add up their periods. */
	importer_add_event(importer,
			   &(struct event_spec){ .name = "folded", .weight_unit = "events" });
	for (char *line; (line = importer_next_line(importer, false));) {
		const char *weight = folded_cut_weight(line);
		struct sample sample = { .input_offset = importer->lines.offset };

		if (!weight) {
			importer_skip_line(importer, &importer->line);
			continue;
		}
		if (!is_made_of(weight, DIGITS) || !parse_decimal(weight, 0, &sample.period) ||
		    sample.period > INT64_MAX) {
			importer_refuse(importer, "its weight is no plain whole number below 2^63; "
						  "scale the weights, and drop any separators");
			break;
		}
		frames.count = 0;
		for (char *stack = skip_blanks(line); stack;) {
			const struct folded_frame frame = folded_cut_leaf(&stack);

			vec_push(&frames, { frame.function, .is_kernel = frame.is_kernel,
					    .is_inlined = frame.is_inlined });
		}
		sample.stack.frames = frames.items;
		sample.stack.frame_count = (uint32_t)frames.count;
		model_add_sample(importer->model, &sample);
	}
	vec_free(&frames);
	return importer_finish(importer);
}
