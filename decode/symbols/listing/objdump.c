#include "decode/symbols/listing/objdump.h"

#include "base/file.h"
#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

/* binutils' objdump usually reads only its own machine's code. */
static const char *const usual_programs[] = { "objdump", "llvm-objdump",
					      "aarch64-linux-gnu-objdump",
					      "x86_64-linux-gnu-objdump" };

/* With this variable objdump would ask servers for debug files, which takes --debuginfod here. */
static char **offline_environment(void)
{
	static const char servers[] = "DEBUGINFOD_URLS=";
	VEC(char *) kept = { 0 };

	for (char **variable = environ; *variable; variable++)
		if (strncmp(*variable, servers, strlen(servers)) != 0)
			vec_push(&kept, *variable);
	vec_push(&kept, NULL);
	return kept.items;
}

/* Gives an errno. The binary is the program's standard input. */
static int spawn(const struct objdump *objdump, const char *program, uint64_t start, uint64_t end,
		 int output, pid_t *child)
{
	AUTO_FREE char *from = xasprintf("--start-address=0x%" PRIx64, start);
	AUTO_FREE char *to = xasprintf("--stop-address=0x%" PRIx64, end);
	AUTO_FREE char **environment = offline_environment();
	const char *const words[] = {
		program,
		"-d",
		"-z",
		"-C",
		"--no-show-raw-insn",
		from,
		to,
		"/proc/self/fd/0",
		objdump->is_module ? "--section=.text" : NULL,
		NULL,
	};
	posix_spawn_file_actions_t actions;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, objdump->binary, STDIN_FILENO);
	posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	const int failure =
		posix_spawnp(child, program, &actions, NULL, (char *const *)words, environment);

	posix_spawn_file_actions_destroy(&actions);
	return failure;
}

/* "  1139:\tmov    %edi,%eax", from either program. */
static bool parse_line(const char *line, uint64_t *address, struct text *words)
{
	char *rest;

	*address = strtoull(line, &rest, 16);
	if (rest == line || rest[0] != ':' || !isblank((unsigned char)rest[1]))
		return false;
	text_clear(words);
	for (rest++; *rest; rest++) {
		if (isspace((unsigned char)*rest))
			continue;
		if (words->length && isspace((unsigned char)rest[-1]))
			text_add_char(words, ' ');
		text_add_char(words, *rest);
	}
	return words->length;
}

void objdump_read(FILE *output, uint64_t start, uint64_t end, struct arena *arena,
		  instruction_list *list)
{
	AUTO(text_free) struct text words = { 0 };
	AUTO_FREE char *line = NULL;
	size_t capacity = 0;
	uint64_t address;

	while (getline(&line, &capacity, output) > 0) {
		if (!parse_line(line, &address, &words) || address < start || address >= end)
			continue;
		vec_push(list, { address, arena_strdup(arena, words.chars) });
		start = address + 1;
	}
}

static bool run_program(const struct objdump *objdump, const char *program, uint64_t start,
			uint64_t end, instruction_list *list, struct error *err)
{
	const size_t count_before = list->count;
	int ends[2], status = 0;
	pid_t child;

	if (pipe2(ends, O_CLOEXEC) != 0)
		return fail_errno(err, "cannot make a pipe");
	const int failure = spawn(objdump, program, start, end, ends[1], &child);
	FILE *output = fdopen(ends[0], "r");

	close(ends[1]);
	if (!output)
		alloc_exhausted();
	objdump_read(output, start, end, objdump->arena, list);
	fclose(output);
	if (failure)
		return fail(err, "cannot run %s: %s", program, strerror(failure));
	while (waitpid(child, &status, 0) < 0 && errno == EINTR)
		;
	if (status)
		list->count = count_before;
	return list->count > count_before || fail(err, "%s cannot disassemble it", program);
}

bool objdump_run(struct objdump *objdump, uint64_t start, uint64_t end, instruction_list *list,
		 struct error *err)
{
	if (objdump->program)
		return run_program(objdump, objdump->program, start, end, list, err);
	for (size_t i = 0; i < COUNT_OF(usual_programs); i++) {
		if (run_program(objdump, usual_programs[i], start, end, list, err)) {
			objdump->program = usual_programs[i];
			return true;
		}
	}
	return fail(err, "no objdump or llvm-objdump here can disassemble it; install binutils for "
			 "its architecture or LLVM, or name one with --objdump");
}
