#include "formats/perf/read/spe.h"

/* Headers, with the bits that hold an index or a payload's size cleared. */
enum {
	HEADER_PADDING = 0x00,
	HEADER_END = 0x01,
	HEADER_EXTENDED = 0x20,
	HEADER_EVENTS = 0x42,
	HEADER_SOURCE = 0x43,
	HEADER_OPERATION = 0x48,
	HEADER_CONTEXT = 0x64,
	HEADER_TIMESTAMP = 0x71,
	HEADER_COUNTER = 0x98,
	HEADER_ADDRESS = 0xb0,

	FIRST_WITH_PAYLOAD = 0x40,
	SIZE_BITS = 0x30,
	SIZE_AT = 4,
	TWO_BIT_INDEX = 3,
	THREE_BIT_INDEX = 7,
};

enum address_index {
	ADDRESS_INSTRUCTION,
	ADDRESS_TARGET,
	ADDRESS_DATA,
	ADDRESS_PHYSICAL,
};

enum {
	COUNTER_TOTAL_LATENCY = 0,
	CLASS_MEMORY = 1,
	CLASS_BRANCH = 2,
	ADDRESS_BITS = 56, /* a tag or flags follow */
	EXCEPTION_LEVEL_AT = 61,
};

/* Little-endian, whatever the machine. */
static uint64_t take_payload(struct cursor *trace, uint8_t header)
{
	const unsigned size = 1U << ((header & SIZE_BITS) >> SIZE_AT);
	uint64_t payload = 0;

	for (unsigned i = 0; i < size; i++)
		payload |= (uint64_t)cursor_u8(trace) << 8 * i;
	return payload;
}

static void set_address(struct spe_record *record, unsigned index, uint64_t payload)
{
	const uint64_t low = payload & (BIT(ADDRESS_BITS) - 1);
	/* The highest bit that is kept tells the kernel's half from a process's. */
	const uint64_t whole = low & BIT(ADDRESS_BITS - 1) ? low | ~(BIT(ADDRESS_BITS) - 1) : low;

	if (index == ADDRESS_INSTRUCTION) {
		record->ip = whole;
		record->has_ip = true;
		record->is_kernel = payload >> EXCEPTION_LEVEL_AT & TWO_BIT_INDEX;
	} else if (index == ADDRESS_TARGET) {
		record->target = whole;
	} else if (index == ADDRESS_DATA) {
		record->address = whole;
	} else if (index == ADDRESS_PHYSICAL) {
		record->physical_address = low;
	}
}

static enum spe_operation operation_of(unsigned class, uint64_t payload)
{
	if (class == CLASS_MEMORY)
		return payload & 1 ? SPE_STORE : SPE_LOAD;
	return class == CLASS_BRANCH ? SPE_BRANCH : SPE_OTHER;
}

/* A later version of the architecture may add packets, whose headers still give their sizes. */
static void apply_packet(struct spe_record *record, uint8_t header, uint64_t payload)
{
	if (header == HEADER_TIMESTAMP) {
		record->ticks = payload;
	} else if ((header & ~THREE_BIT_INDEX) == HEADER_ADDRESS) {
		set_address(record, header & THREE_BIT_INDEX, payload);
	} else if (header == (HEADER_COUNTER | COUNTER_TOTAL_LATENCY)) {
		record->latency = (uint16_t)payload;
	} else if ((header & ~TWO_BIT_INDEX) == HEADER_CONTEXT) {
		record->tid = (int32_t)payload;
		record->has_tid = true;
	} else if ((header & ~TWO_BIT_INDEX) == HEADER_OPERATION) {
		record->operation = operation_of(header & TWO_BIT_INDEX, payload);
	} else if ((header & ~SIZE_BITS) == HEADER_EVENTS) {
		record->events = (uint32_t)payload;
	} else if ((header & ~SIZE_BITS) == HEADER_SOURCE) {
		record->source = (uint16_t)payload;
		record->has_source = true;
	}
}

enum spe_next spe_next(struct cursor *trace, struct spe_record *record)
{
	bool has_begun = false, has_stray_byte = false;

	*record = (struct spe_record){ 0 };
	while (trace->left) {
		uint8_t header = cursor_u8(trace);
		unsigned high_index = 0;

		if ((header & ~TWO_BIT_INDEX) == HEADER_EXTENDED) {
			high_index = header & TWO_BIT_INDEX;
			header = cursor_u8(trace);
		}
		/* After an extended header this is an alignment packet, which padding follows. */
		if (header == HEADER_PADDING)
			continue;
		has_begun = true;
		if (header >= FIRST_WITH_PAYLOAD) {
			const uint64_t payload = take_payload(trace, header);

			if (!high_index)
				apply_packet(record, header, payload);
		} else if (header != HEADER_END) {
			has_stray_byte = true;
		}
		if (header == HEADER_END || header == HEADER_TIMESTAMP)
			return record->has_ip && !has_stray_byte && !trace->overrun ? SPE_RECORD
										    : SPE_DAMAGED;
	}
	return has_begun ? SPE_DAMAGED : SPE_END;
}
