pconv(1) "pconv ${version}"

# NAME

pconv - record perf events, convert them to SQLite, check them and query them

# SYNOPSIS

*pconv* COMMAND [OPTION...] [ARGUMENT...]++
*pconv* INPUT++
*pconv* *--help* | *--version*

# DESCRIPTION

pconv records Linux perf events, converts any perf.data into one plain SQLite
file, says whether its numbers can be trusted, and answers questions about it.

An INPUT is a recording: a perf.data file, a --threads directory, a gzip or zstd
of a file, or - for standard input. *pconv* INPUT is short for *pconv convert*
INPUT. A SOURCE is a database, or an INPUT that is converted on the fly.

Results go to standard output, and messages to standard error.

# COMMANDS

${commands}

# EXIT STATUS

*0*
	Done. That includes a damaged recording that was salvaged with a warning.

*1*
	*check* or *compare* found a fault.

*2*
	pconv could not do it.

*record* and *stat* pass on the status of the command that they ran.

# ENVIRONMENT

*NO_COLOR*
	Turns colour off.

*TMPDIR*
	Where scratch files go, instead of /tmp.

*DEBUGINFOD_URLS*
	The servers that *--debuginfod* asks. Without that option, none is asked.

# EXAMPLES

```
pconv record -g -- ./server
pconv perf.data
pconv check perf.db
pconv top perf.db
```

# SEE ALSO

*perf*(1), *sqlite3*(1)

The full manual, with the database's views, is installed in share/doc/pconv.
