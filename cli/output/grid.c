#include "cli/output/grid.h"

#include "analyze/select/short_name.h"
#include "cli/output/cells.h"
#include "cli/output/message.h"

#include <locale.h>
#include <unistd.h>
#include <wchar.h>

enum {
	GAP = 2,
	WIDEST_COLUMN = 60, /* a longer cell pushes the rest of its own row along */
	MOST_HELD_BYTES = MIB(1),
};

struct grid_column {
	int index; /* in the query */
	struct column_style style;
	size_t width;
	bool has_numbers;
};

struct grid {
	sqlite3_stmt *query;
	VEC(struct grid_column) columns;
	int local_to;	  /* the query's column that is shown with the function's name, or -1 */
	struct text held; /* cells not yet printed, each ending in a NUL */
	bool has_heading, cuts_names;
	locale_t utf8, usual_locale;
};

/* The longest start of `text` that fits in `most` columns: its bytes, and its `*width`. */
static size_t fitting_length(const char *text, size_t most, size_t *width)
{
	size_t length = 0;

	for (*width = 0; text[length];) {
		wchar_t wide = L' ';
		const int size = text[length] & 0x80 ? mbtowc(&wide, text + length, MB_CUR_MAX) : 1;
		const size_t columns = (size_t)abs(wcwidth(wide)); /* -1 if unassigned */

		if (*width + columns > most)
			break;
		*width += columns;
		length += (size_t)MAX(size, 1);
	}
	return length;
}

static size_t display_width(const char *text)
{
	size_t width;

	fitting_length(text, SIZE_MAX, &width);
	return width;
}

/* Ends the cell that starts at held.chars[start]. */
static void end_cell(struct grid *grid, struct grid_column *column, size_t start)
{
	const char *cell = text_chars(&grid->held) + start;
	size_t width = display_width(cell);

	if (width > WIDEST_COLUMN && grid->cuts_names && column->style.wording == WORD_NAME) {
		grid->held.length = start + fitting_length(cell, WIDEST_COLUMN - 1, &width);
		text_add(&grid->held, "…");
		width++;
	}
	column->width = MAX(column->width, MIN(width, (size_t)WIDEST_COLUMN));
	text_add_char(&grid->held, '\0');
}

static struct column_style style_of(const struct column_style *styles, const char *name)
{
	for (const struct column_style *style = styles; style && style->column; style++)
		if (strcmp(style->column, name) == 0)
			return *style;
	return (struct column_style){ .column = name };
}

struct grid *grid_open(sqlite3_stmt *query, const struct column_style *styles)
{
	struct grid *grid = xcalloc(1, sizeof(*grid));

	grid->query = query;
	grid->local_to = -1;
	grid->cuts_names = isatty(STDOUT_FILENO);
	/* The output is UTF-8 whatever the user's locale. */
	grid->utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	grid->usual_locale = uselocale(grid->utf8);
	for (int i = 0; i < sqlite3_column_count(query); i++) {
		const struct column_style style = style_of(styles, sqlite3_column_name(query, i));
		const char *heading = style.heading ? style.heading : style.column;
		const size_t start = grid->held.length;

		if (styles && strcmp(style.column, "local_to") == 0)
			grid->local_to = i;
		if (style.wording == WORD_HIDDEN || grid->local_to == i)
			continue;
		vec_push(&grid->columns, { .index = i, .style = style });
		text_add_printable(&grid->held, heading, strlen(heading));
		end_cell(grid, &grid->columns.items[grid->columns.count - 1], start);
	}
	return grid;
}

/* Gives the first cell of the next row. Blanks are put off, so that no line ends in them. */
static const char *print_row(const struct grid *grid, const char *cell)
{
	size_t blanks = 0;

	vec_each(column, &grid->columns) {
		const size_t width = display_width(cell);
		const size_t padding = column->width - MIN(width, column->width);

		blanks += column->has_numbers ? padding : 0;
		if (*cell) {
			printf("%*s%s", (int)blanks, "", cell);
			blanks = 0;
		}
		blanks += GAP + (column->has_numbers ? 0 : padding);
		cell += strlen(cell) + 1;
	}
	return cell;
}

static void print_held(struct grid *grid)
{
	const char *cell = text_chars(&grid->held), *end = cell + grid->held.length;

	if (!grid->has_heading) {
		fputs(colour_code(stdout, COLOUR_BOLD), stdout);
		cell = print_row(grid, cell);
		puts(colour_code(stdout, COLOUR_NONE));
		grid->has_heading = true;
	}
	while (cell < end) {
		cell = print_row(grid, cell);
		putchar('\n');
	}
	text_clear(&grid->held);
}

/* Rewrites the cell that starts at held.chars[start]. */
static void word_name(struct grid *grid, const struct grid_column *column, size_t start)
{
	AUTO_FREE char *name = xstrdup(text_chars(&grid->held) + start);
	const char *path = grid->local_to >= 0 && strcmp(column->style.column, "function") == 0
				   ? (const char *)sqlite3_column_text(grid->query, grid->local_to)
				   : NULL;

	grid->held.length = start;
	text_add_short_name(&grid->held, name, READABLE_NAME_WIDTH);
	if (path) {
		text_add(&grid->held, " (");
		text_add_printable(&grid->held, short_place(path), strlen(short_place(path)));
		text_add(&grid->held, ")");
	}
}

void grid_add_row(struct grid *grid)
{
	vec_each(column, &grid->columns) {
		sqlite3_value *value = sqlite3_column_value(grid->query, column->index);
		const int type = sqlite3_value_type(value);
		const size_t start = grid->held.length;

		column->has_numbers |= (type == SQLITE_INTEGER || type == SQLITE_FLOAT) &&
				       column->style.wording < WORD_FLAG;
		cell_add_worded(&grid->held, value, &column->style);
		if (column->style.wording == WORD_NAME)
			word_name(grid, column, start);
		end_cell(grid, column, start);
	}
	if (grid->held.length > MOST_HELD_BYTES)
		print_held(grid);
}

void grid_close(struct grid *grid)
{
	print_held(grid);
	uselocale(grid->usual_locale);
	if (grid->utf8)
		freelocale(grid->utf8);
	text_free(&grid->held);
	vec_free(&grid->columns);
	free(grid);
}
