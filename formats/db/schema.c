#include "formats/db/schema.h"

#include "base/embed.h"

#include <assert.h>
#include <pthread.h>
#include <sqlite3.h>
#include <zlib.h>

EMBED(schema_statements_sql, "schema.sql");

static const char blanks[] = " \t\r\n";

static struct schema schema;

static const char *skip_comments(const char *at)
{
	at += strspn(at, blanks);
	while (strncmp(at, "--", 2) == 0) {
		at += strcspn(at, "\n");
		at += strspn(at, blanks);
	}
	return at;
}

/* A semicolon in a string or a comment ends nothing. */
static char *copy_statement(const char *start)
{
	for (const char *end = strchr(start, ';');; end = strchr(end + 1, ';')) {
		assert(end);
		char *sql = xstrndup(start, (size_t)(end + 1 - start));

		if (sqlite3_complete(sql)) {
			sql[end - start] = '\0';
			return sql;
		}
		free(sql);
	}
}

static void add_statement(char *sql)
{
	static const struct {
		enum schema_kind kind;
		const char *start, *before_name;
	} forms[] = {
		{ SCHEMA_TABLE, "CREATE TABLE", "TABLE" },
		{ SCHEMA_INDEX, "CREATE INDEX", " ON" },
		{ SCHEMA_VIEW, "CREATE VIEW", "VIEW" },
		{ SCHEMA_ROW_RULE, "INSERT INTO", "INTO" },
		{ SCHEMA_COLUMN_RULE, "UPDATE", "UPDATE" },
	};
	size_t i = 0;

	while (i < COUNT_OF(forms) && strncmp(sql, forms[i].start, strlen(forms[i].start)) != 0)
		i++;
	assert(i < COUNT_OF(forms) && "a statement of the schema starts in none of these ways");
	const char *name = strstr(sql, forms[i].before_name) + strlen(forms[i].before_name) + 1;

	vec_push(&schema.statements, { forms[i].kind, xstrndup(name, strcspn(name, " (\n")), sql });
}

static void split_schema(void)
{
	uLong fingerprint = 0;

	for (const char *at = skip_comments(schema_statements_sql); *at;) {
		char *sql = copy_statement(at);
		const size_t length = strlen(sql);

		fingerprint = crc32_z(fingerprint, (const Bytef *)sql, length);
		at = skip_comments(at + length + 1);
		add_statement(sql);
	}
	schema.fingerprint = (uint32_t)fingerprint;
}

const struct schema *schema_get(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, split_schema);
	return &schema;
}

bool schema_has(enum schema_kind kind, const char *name)
{
	vec_each(statement, &schema_get()->statements)
		if (statement->kind == kind && strcmp(statement->name, name) == 0)
			return true;
	return false;
}
