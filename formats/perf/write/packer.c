#include "formats/perf/write/writer.h"

#include <zstd.h>

struct perf_packer {
	ZSTD_CCtx *context;
	struct {
		struct perf_record_header header;
		uint8_t body[UINT16_MAX - sizeof(struct perf_record_header)];
	} record;
};

_Static_assert(ZSTD_COMPRESSBOUND(PERF_COMPRESSED_PIECE) < UINT16_MAX - KIB(1),
	       "a piece that does not shrink still fits one record");

struct perf_packer *perf_packer_new(int level)
{
	struct perf_packer *packer = xcalloc(1, sizeof(*packer));

	packer->context = ZSTD_createCCtx();
	if (!packer->context)
		alloc_exhausted();
	ZSTD_CCtx_setParameter(packer->context, ZSTD_c_compressionLevel, level);
	packer->record.header.type = RECORD_COMPRESSED;
	return packer;
}

void perf_packer_free(struct perf_packer *packer)
{
	if (packer)
		ZSTD_freeCCtx(packer->context);
	free(packer);
}

void perf_packer_pack(struct perf_packer *packer, struct text *out, const void *bytes, size_t size,
		      bool ends_batch)
{
	for (size_t done = 0; done < size;) {
		ZSTD_inBuffer piece = { (const uint8_t *)bytes + done,
					MIN(size - done, PERF_COMPRESSED_PIECE), 0 };
		ZSTD_outBuffer packed = { packer->record.body, sizeof(packer->record.body), 0 };

		done += piece.size;
		/* The output always has room, so only a lack of memory leaves work undone. */
		if (ZSTD_compressStream2(packer->context, &packed, &piece,
					 ends_batch && done == size ? ZSTD_e_end : ZSTD_e_flush))
			alloc_exhausted();
		packer->record.header.size = sizeof(packer->record.header) + packed.pos;
		text_add_bytes(out, &packer->record, packer->record.header.size);
	}
}
