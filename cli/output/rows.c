#include "cli/output/rows.h"

#include "analyze/export/csv.h"
#include "analyze/export/json.h"
#include "base/table.h"
#include "cli/output/grid.h"
#include "cli/output/message.h"
#include "formats/db/statement.h"

#include <inttypes.h>

const struct option_spec format_options[] = {
	{ "format", 0, "table|csv|json", "how to print the rows (default: table)" },
	{ 0 },
};

const struct option_spec limit_options[] = {
	{ "limit", 0, "N", "print at most N rows; 0 prints all" },
	{ 0 },
};

bool row_options_parse(const struct args *args, int64_t table_limit, struct row_options *options,
		       struct error *err)
{
	int format = FORMAT_TABLE;

	if (!args_choice(args, "format", &format, err))
		return false;
	*options = (struct row_options){
		.format = (enum row_format)format,
		.limit = format == FORMAT_TABLE ? table_limit : ALL_ROWS,
		.is_limit_given = args_has(args, "limit"),
	};
	return args_integer(args, "limit", 0, INT64_MAX, &options->limit, err);
}

/* The rows of one query on their way out. */
struct result {
	struct row_printer *printer;
	sqlite3_stmt *query;
	struct grid *grid;
	VEC(char *) json_keys;
	struct text line;
};

static void print_line(struct result *result)
{
	fwrite(text_chars(&result->line), 1, result->line.length, stdout);
	text_clear(&result->line);
}

/* A JSON reader would keep just one of two columns called "id", so the second becomes "id:1". */
static void make_json_keys(struct result *result)
{
	AUTO(table_free) struct table uses = { 0 };

	for (int i = 0; i < sqlite3_column_count(result->query); i++) {
		AUTO(text_free) struct text name = { 0 };
		struct text key = { 0 };

		text_add(&name, sqlite3_column_name(result->query, i));
		for (uint32_t earlier = 1; earlier;) {
			const struct key hash = key_of_text(name.chars, 0);

			earlier = table_get(&uses, hash);
			table_put(&uses, hash, earlier + 1);
			if (earlier)
				text_printf(&name, ":%" PRIu32, earlier);
		}
		json_add_key(&key, name.chars);
		vec_push(&result->json_keys, key.chars);
	}
}

static void print_json_row(struct result *result)
{
	text_add(&result->line, result->printer->rows ? ",\n{" : "[{");
	for (size_t i = 0; i < result->json_keys.count; i++) {
		json_separate(&result->line);
		text_add(&result->line, result->json_keys.items[i]);
		json_add_value(&result->line, sqlite3_column_value(result->query, (int)i));
	}
	text_add_char(&result->line, '}');
	print_line(result);
}

static void print_csv_line(struct result *result, bool is_header)
{
	const int count = sqlite3_column_count(result->query);

	for (int i = 0; i < count; i++) {
		if (is_header) {
			const char *name = sqlite3_column_name(result->query, i);

			csv_add_text(&result->line, name, strlen(name));
		} else {
			csv_add_value(&result->line, sqlite3_column_value(result->query, i));
		}
		text_add(&result->line, i + 1 < count ? "," : "\r\n");
	}
	print_line(result);
}

static void start_result(struct result *result, const struct column_style *styles)
{
	const enum row_format format = result->printer->options.format;

	if (format == FORMAT_JSON)
		make_json_keys(result);
	else if (format == FORMAT_CSV)
		print_csv_line(result, true);
	else
		result->grid = grid_open(result->query, styles);
	if (result->printer->results++ && result->grid)
		putchar('\n');
}

static void print_row(struct result *result)
{
	if (result->grid)
		grid_add_row(result->grid);
	else if (result->printer->options.format == FORMAT_CSV)
		print_csv_line(result, false);
	else
		print_json_row(result);
	result->printer->rows++;
}

static void end_result(struct result *result)
{
	if (result->grid)
		grid_close(result->grid);
	vec_each(key, &result->json_keys)
		free(*key);
	vec_free(&result->json_keys);
	text_free(&result->line);
}

bool row_printer_add(struct row_printer *printer, sqlite3_stmt *query,
		     const struct column_style *styles, struct error *err)
{
	const int64_t limit = printer->options.limit;
	struct result result = { .printer = printer, .query = query };
	bool has_row = db_next_row(query);

	if (!has_row && !db_ended_well(query, err))
		return false;
	if (!sqlite3_column_count(query))
		return true;
	start_result(&result, styles);
	for (int64_t count = 0; has_row && (limit == ALL_ROWS || count < limit); count++) {
		print_row(&result);
		has_row = !ferror(stdout) && db_next_row(query);
	}
	end_result(&result);
	if (has_row && !printer->options.is_limit_given) {
		fflush(stdout);
		say_note("these are the first %" PRId64 " rows; --limit 0 shows all", limit);
	}
	return db_ended_well(query, err);
}

void row_printer_end(const struct row_printer *printer, bool has_succeeded)
{
	if (printer->options.format == FORMAT_JSON && (printer->rows || has_succeeded))
		puts(printer->rows ? "]" : "[]");
	fflush(stdout); /* so that messages about the rows come after them */
}

bool rows_print(const struct row_options *options, sqlite3_stmt *query,
		const struct column_style *styles, struct error *err)
{
	struct row_printer printer = { .options = *options };
	const bool has_succeeded = row_printer_add(&printer, query, styles, err);

	row_printer_end(&printer, has_succeeded);
	return has_succeeded;
}
