# Turns the schema's CREATE TABLE statements into formats/db/tables.h: for each table, a struct with
# a member for each column, and the functions behind db_insert() and db_append().

{
	sub(/--.*/, "")
	sql = sql " " $0
}

# Splits `text` at the commas outside brackets and quotes. Returns the number of parts.
function split_list(text, parts,    count, depth, quoted, i, c) {
	parts[count = 1] = ""
	for (i = 1; i <= length(text); i++) {
		c = substr(text, i, 1)
		if (c == "'")
			quoted = !quoted
		if (!quoted)
			depth += (c == "(") - (c == ")")
		if (depth < 0)
			break
		if (c == "," && !depth && !quoted)
			parts[++count] = ""
		else
			parts[count] = parts[count] c
	}
	return count
}

# The C expression for a column's value, which falls back on the column's default.
function value_of(name, definition,    fallback) {
	if (!match(definition, / DEFAULT ('[^']*'|[^ ]+)/))
		return "from->" name
	fallback = substr(definition, RSTART + 9, RLENGTH - 9)
	if (gsub(/'/, "\"", fallback))
		fallback = "DB_TEXT(" fallback ")"
	else if (definition ~ / REAL/)
		fallback = "DB_REAL_IF(true, " fallback ")"
	else
		fallback = "DB_INT(" fallback ")"
	return "db_value_or(from->" name ", " fallback ")"
}

function read_table(statement,    words, parts, count, i, table, n) {
	split(statement, words, /[ (]+/)
	table = tables[++table_count] = words[3]
	count = split_list(substr(statement, index(statement, "(") + 1), parts)
	is_bulk[table] = parts[1] ~ /INTEGER PRIMARY KEY/ && statement !~ /UNIQUE|WITHOUT ROWID/
	for (i = 1; i <= count; i++) {
		split(parts[i], words, " ")
		if (words[1] ~ /^(PRIMARY|UNIQUE|CHECK|FOREIGN|CONSTRAINT)/)
			continue
		column[table, ++n] = words[1]
		value[table, n] = value_of(words[1], parts[i])
		if (words[2] != "INTEGER" && words[2] != "BLOB")
			is_bulk[table] = 0
	}
	width[table] = n
}

function print_table(table,    i, head) {
	head = "(struct db_loader *loader, const struct row" table " *from)\n{"
	print "\nstruct row" table " {"
	for (i = 1; i <= width[table]; i++)
		print "\tstruct db_value " column[table, i] ";"
	print "};\n\nstatic inline void insert_into" table head
	print "\tconst struct db_value values[] = {"
	for (i = 1; i <= width[table]; i++)
		print "\t\t" value[table, i] ","
	print "\t};\n\n\tdb_insert_values(loader, \"" table "\", values, COUNT_OF(values));\n}"
	if (!is_bulk[table])
		return
	print "\n_Static_assert(" width[table] - 1 " <= DB_ROW_MOST_COLUMNS, \"" table " is too wide\");"
	print "\nALWAYS_INLINE void append_to" table head
	print "\tstruct db_row row;\n\tuint32_t known = 0;\n"
	for (i = 2; i <= width[table]; i++)
		print "\tknown |= db_row_set(&row, " i - 2 ", " value[table, i] ");"
	print "\tdb_row_close(&row, known);"
	print "\tdb_append_row(loader, BULK" toupper(table) ", from->" column[table, 1] ".integer, &row);\n}"
}

END {
	gsub(/[ \t]+/, " ", sql)
	count = split(sql, statements, / ?; ?/)
	for (s = 1; s <= count; s++) {
		sub(/^ +/, "", statements[s])
		if (statements[s] ~ /^CREATE TABLE /)
			read_table(statements[s])
		else if (statements[s] ~ /^CREATE (UNIQUE )?INDEX / && match(statements[s], / ON [a-z_0-9]+/))
			is_bulk[substr(statements[s], RSTART + 4, RLENGTH - 4)] = 0
	}
	print "/* Generated from formats/db/schema by mk/tables.awk. */\n#pragma once\n"
	print "#include \"formats/db/loader.h\"\n\nenum {"
	for (t = 1; t <= table_count; t++)
		if (is_bulk[tables[t]]) {
			print "\tBULK" toupper(tables[t]) ","
			names = names " \"" tables[t] "\","
		}
	print "\tBULK_TABLE_COUNT,\n};\n\n#define BULK_TABLE_NAMES" names
	for (t = 1; t <= table_count; t++)
		print_table(tables[t])
}
