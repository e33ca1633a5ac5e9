/* Reports of lost samples, and one total that counts no loss twice. */
#pragma once

#include "decode/model/counters/streams.h"

struct ring_loss {
	uint32_t ring; /* NO_RING when unknown */
	int64_t cpu;
	uint64_t reports; /* of LOSS_RING, so far */
	uint64_t in_ring, in_totals, in_hardware;
	bool has_totals;
};

struct losses {
	struct streams *streams;
	struct db_loader *loader;
	VEC(struct ring_loss) rings;
	struct table ring_index;
	uint64_t reports, rows;
};

void losses_add(struct losses *losses, const struct loss *loss);
/* A number that rises whenever the stream's buffer may have dropped something. */
uint64_t losses_epoch(const struct losses *losses, uint32_t stream);
void losses_store(struct losses *losses);
void losses_free(struct losses *losses);
