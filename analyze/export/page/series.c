#include "analyze/export/page/series.h"

#include "analyze/export/job.h"

#include <inttypes.h>

enum {
	MOST_TICKS = 1000000,
	MANY_ROWS = 500000, /* so many that the finest ticks are not worth trying */
	MOST_TICKS_FOR_MANY = 50000,
};

/* Far beyond any real time, and small enough to add two. */
#define MOST_NS (INT64_C(1) << 60)

/* What follows a cell's tick. */
enum cell_form {
	CELL_UNIT,   /* nothing: it is one sample that weighs one unit */
	CELL_SAMPLE, /* the weight of its one sample */
	CELL_SUM,    /* its weight and its samples */
	CELL_RUN,    /* how many ticks it fills */
	CELL_FORMS,
};

/* Packs the rows of one key after another. Neighbours in one tick become one cell. */
struct packer {
	struct export_job *job;
	struct text *letters;
	int64_t tick_ns, first_tick;
	uint64_t unit;
	int64_t last_tick; /* as written: 1 is the first, and 0 stands for no time */
	int64_t tick;
	uint64_t weight, samples;
	size_t cell_count;
};

void pack_number(struct text *letters, uint64_t number)
{
	static const char alphabet[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	char packed[13];
	size_t length = 0;

	for (; number >= 32; number /= 32)
		packed[length++] = alphabet[32 + number % 32];
	packed[length++] = alphabet[number];
	text_add_bytes(letters, packed, length);
}

static int64_t last_moment(const struct series_row *row)
{
	return row->time_ns + (row->lasts ? (int64_t)row->weight - 1 : 0);
}

void series_add(struct series *series, struct series_row row)
{
	row.lasts = row.lasts && row.time_ns != NO_TIME && row.weight && row.weight < MOST_NS;
	if (row.time_ns != NO_TIME) {
		row.time_ns = MAX(row.time_ns, -MOST_NS);
		row.time_ns = MIN(row.time_ns, MOST_NS);
		if (!series->has_times || row.time_ns < series->from_ns)
			series->from_ns = row.time_ns;
		if (!series->has_times || last_moment(&row) > series->to_ns)
			series->to_ns = last_moment(&row);
		series->has_times = true;
	}
	vec_push(&series->rows, row);
}

void series_rekey(struct series *series, const uint32_t *keys)
{
	vec_each(row, &series->rows)
		row->key = keys[row->key];
	free(series->by_key);
	series->by_key = NULL;
}

void series_free(struct series *series)
{
	free(series->by_key);
	vec_free(&series->rows);
}

static int64_t tick_of(int64_t ns, int64_t tick_ns)
{
	return ns / tick_ns - (ns % tick_ns < 0);
}

int64_t series_ticks(const struct series *series)
{
	return (series->to_ns - series->from_ns) / MAX(series->tick_ns, 1) + 1;
}

void series_coarsen(struct series *series)
{
	int64_t power = 1;

	while (power < series->tick_ns)
		power *= 10;
	series->tick_ns = power == series->tick_ns ? 5 * power : power;
}

static void begin_cell(struct packer *packer, int64_t tick, enum cell_form form)
{
	const int64_t step = tick - packer->last_tick;
	const uint64_t zigzag = step < 0 ? (uint64_t)(-2 * step - 1) : (uint64_t)(2 * step);

	/* 0 ends a key's cells. */
	pack_number(packer->letters, 1 + zigzag * CELL_FORMS + form);
	packer->last_tick = tick;
	packer->cell_count++;
}

static void flush_cell(struct packer *packer)
{
	const uint64_t units = packer->weight / packer->unit;
	const enum cell_form form = packer->samples != 1 ? CELL_SUM
				    : units != 1	 ? CELL_SAMPLE
							 : CELL_UNIT;

	if (!packer->weight && !packer->samples)
		return;
	begin_cell(packer, packer->tick, form);
	if (form != CELL_UNIT)
		pack_number(packer->letters, units);
	if (form == CELL_SUM)
		pack_number(packer->letters, packer->samples);
	packer->weight = packer->samples = 0;
}

static void add_to_tick(struct packer *packer, int64_t tick, uint64_t weight, uint64_t samples)
{
	if (tick != packer->tick)
		flush_cell(packer);
	packer->tick = tick;
	job_add(packer->job, &packer->weight, weight);
	packer->samples += samples;
}

/* What lasts is cut at the edges of its first and last tick, so that any run of ticks is exact. */
static void pack_row(struct packer *packer, const struct series_row *row)
{
	if (row->time_ns == NO_TIME) {
		add_to_tick(packer, 0, row->weight, row->samples);
		return;
	}
	const int64_t tick_ns = packer->tick_ns, number = tick_of(row->time_ns, tick_ns);
	const int64_t tick = 1 + number - packer->first_tick;
	const uint64_t room = (uint64_t)((number + 1) * tick_ns - row->time_ns);
	const uint64_t head = row->lasts ? MIN(room, row->weight) : row->weight;
	const int64_t rest = (int64_t)(row->weight - head);

	add_to_tick(packer, tick, head, row->samples);
	if (rest >= tick_ns) {
		flush_cell(packer);
		begin_cell(packer, tick + 1, CELL_RUN);
		pack_number(packer->letters, (uint64_t)(rest / tick_ns));
	}
	if (rest)
		add_to_tick(packer, tick + 1 + rest / tick_ns, (uint64_t)(rest % tick_ns), 0);
}

/* With a fixed period, every weight is a small multiple of it. */
static uint64_t common_unit(const struct series *series)
{
	uint64_t unit = 0;

	vec_each(row, &series->rows) {
		if (row->lasts || unit == 1)
			return 1;
		for (uint64_t other = row->weight, rest; other; unit = other, other = rest)
			rest = unit % other;
	}
	return MAX(unit, 1);
}

/* Stable, so that each key's rows stay in the order of time. */
static void sort_by_key(struct series *series, size_t key_count)
{
	AUTO_FREE size_t *places = xcalloc(key_count + 1, sizeof(*places));
	struct series_row *sorted = xcalloc(series->rows.count + 1, sizeof(*sorted));

	vec_each(row, &series->rows)
		places[row->key + 1]++;
	for (size_t key = 1; key < key_count; key++)
		places[key] += places[key - 1];
	vec_each(row, &series->rows)
		sorted[places[row->key]++] = *row;
	series->by_key = sorted;
}

void series_pack(struct text *json, struct series *series, size_t key_count, struct export_job *job)
{
	const int64_t most_ticks =
		series->rows.count > MANY_ROWS ? MOST_TICKS_FOR_MANY : MOST_TICKS;

	while (!series->tick_ns || series_ticks(series) > most_ticks)
		series_coarsen(series);
	struct packer packer = { job, json, series->tick_ns,
				 tick_of(series->from_ns, series->tick_ns),
				 .unit = common_unit(series) };
	size_t at = 0;

	if (!series->by_key)
		sort_by_key(series, key_count);
	text_add(json, "{\"cells\":\"");
	for (uint32_t key = 0; key < key_count; key++) {
		for (; at < series->rows.count && series->by_key[at].key == key; at++)
			pack_row(&packer, &series->by_key[at]);
		flush_cell(&packer);
		pack_number(json, 0);
		packer.last_tick = 0;
	}
	text_printf(json,
		    "\",\"cell_count\":%zu,\"unit\":%" PRIu64 ",\"tick_ns\":%" PRId64
		    ",\"first_tick\":%" PRId64 "}",
		    packer.cell_count, packer.unit, series->tick_ns, packer.first_tick);
}
