/*
 * synth [--pipe | --killed] OUTPUT < SCRIPT: builds a recording, one line a record.
 *
 * A line is a verb, then KEY=VALUE pairs and bare flags in any order; "#" starts a comment.
 * Numbers are decimal or 0x hex, and may be negative. Lists have commas. Text may be in double
 * quotes and may hold \xNN. HEX is bytes in hex. Whatever is left out is zero or absent.
 *
 * First the description:
 *	machine  hostname= release= arch= version= cpus= wall= clock= compress=LEVEL counts
 *	         tracing=HEX
 *	pmu      name= type=
 *	buildid  path= build_id=HEX mode=
 *	event    name= type= config= period=1000|freq= fields=LIST read=LIST flags=LIST member
 *	         group=NAME unit= scale= clockid= regs=MASK branch_type= ids=ID[@CPU[@TID]],...
 * `fields` adds to identifier,ip,tid,time,cpu,period, and "-cpu" removes; `flags` likewise to
 * sample_id_all. `read` is of enabled,running,id,group,lost and adds the field. `member` joins
 * the group of the event before. Without `ids`, the nth event has the id n.
 *
 * Then records. The kernel's all take id= (the first event's) stream_id= (the id) time= pid=
 * tid= (the pid) cpu= misc= and mode= (user, kernel, hypervisor, guest_kernel or guest_user):
 *	sample   ip= period= addr= chain=LIST values=VALUE[@ID[@LOST]],... enabled= running=
 *	         raw=HEX branches=FROM@TO[@FLAGS],... regs=LIST stack=HEX weight= data_src=
 *	         transaction= phys_addr= cgroup= data_page_size= code_page_size=
 *	mmap     start= size= pgoff= path= prot=5 build_id=HEX inode= data old (MMAP, not MMAP2)
 *	comm     name= exec                 fork, exit     ppid= ptid= (the ppid) synthesized
 *	throttle, unthrottle                lost           count=
 *	lost_samples count= filtered        read           values= enabled= running=
 *	switch   out preempted other_pid= other_tid= (either makes it CPU-wide)
 *	deferred cookie= chain=             ksymbol        start= size= name= kind=1 removed
 *	cgroup   cgroup= path=              record         type= body=HEX
 *	round                               stat_config    interval=
 *	thread_map tids=LIST comm=          cpu_map        cpus=LIST
 *	stat     id= cpu= thread= value= enabled= running=
 *	stat_round elapsed= final
 * A chain may hold the markers kernel, user, deferred, hypervisor, guest, guest_kernel and
 * guest_user. A sample's period is its event's unless given.
 */
#include "tests/support/builder.h"
#include "tests/support/script.h"

#include <err.h>
#include <sys/mman.h>

static const struct script_name modes[] = {
	{ "kernel", MODE_KERNEL },	   { "user", MODE_USER },
	{ "hypervisor", MODE_HYPERVISOR }, { "guest_kernel", MODE_GUEST_KERNEL },
	{ "guest_user", MODE_GUEST_USER }, { 0 },
};

static const struct script_name markers[] = {
	{ "kernel", CONTEXT_KERNEL },
	{ "user", CONTEXT_USER },
	{ "deferred", CONTEXT_USER_DEFERRED },
	{ "hypervisor", CONTEXT_HYPERVISOR },
	{ "guest", CONTEXT_GUEST },
	{ "guest_kernel", CONTEXT_GUEST_KERNEL },
	{ "guest_user", CONTEXT_GUEST_USER },
	{ 0 },
};

static const struct script_name sample_fields[] = {
	{ "ip", SAMPLE_IP },
	{ "tid", SAMPLE_TID },
	{ "time", SAMPLE_TIME },
	{ "addr", SAMPLE_ADDR },
	{ "callchain", SAMPLE_CALLCHAIN },
	{ "id", SAMPLE_ID },
	{ "cpu", SAMPLE_CPU },
	{ "period", SAMPLE_PERIOD },
	{ "stream_id", SAMPLE_STREAM_ID },
	{ "read", SAMPLE_READ },
	{ "raw", SAMPLE_RAW },
	{ "branches", SAMPLE_BRANCH_STACK },
	{ "regs", SAMPLE_REGS_USER },
	{ "stack", SAMPLE_STACK_USER },
	{ "weight", SAMPLE_WEIGHT },
	{ "weight_struct", SAMPLE_WEIGHT_STRUCT },
	{ "data_src", SAMPLE_DATA_SRC },
	{ "identifier", SAMPLE_IDENTIFIER },
	{ "transaction", SAMPLE_TRANSACTION },
	{ "phys_addr", SAMPLE_PHYS_ADDR },
	{ "cgroup", SAMPLE_CGROUP },
	{ "data_page_size", SAMPLE_DATA_PAGE_SIZE },
	{ "code_page_size", SAMPLE_CODE_PAGE_SIZE },
	{ 0 },
};

static const struct script_name read_fields[] = {
	{ "enabled", FORMAT_ENABLED }, { "running", FORMAT_RUNNING }, { "id", FORMAT_ID },
	{ "group", FORMAT_GROUP },     { "lost", FORMAT_LOST },	      { 0 },
};

static const struct script_name attr_flags[] = {
	{ "inherit", ATTR_INHERIT },
	{ "pinned", ATTR_PINNED },
	{ "exclude_user", ATTR_EXCLUDE_USER },
	{ "exclude_kernel", ATTR_EXCLUDE_KERNEL },
	{ "exclude_hv", ATTR_EXCLUDE_HV },
	{ "enable_on_exec", ATTR_ENABLE_ON_EXEC },
	{ "precise", BIT(ATTR_PRECISE_SHIFT) },
	{ "sample_id_all", ATTR_SAMPLE_ID_ALL },
	{ "use_clockid", ATTR_USE_CLOCKID },
	{ "context_switch", ATTR_CONTEXT_SWITCH },
	{ "write_backward", ATTR_WRITE_BACKWARD },
	{ "defer_callchain", ATTR_DEFER_CALLCHAIN },
	{ 0 },
};

static struct builder *b;
static struct perf_description *description;
static struct arena lasting; /* the description's strings */

static const char *lasting_text(const char *key)
{
	const char *text = script_text(key, NULL);

	return text ? arena_strdup(&lasting, text) : NULL;
}

static struct perf_origin origin(void)
{
	struct perf_origin at = {
		.id = script_number("id",
				    description->ids.count ? description->ids.items[0].id : 0),
		.time = script_number("time", 0),
		.pid = script_number("pid", 0),
		.cpu = script_number("cpu", 0),
	};

	at.tid = script_number("tid", at.pid);
	at.stream_id = script_number("stream_id", at.id);
	return at;
}

static uint16_t misc(enum cpu_mode usual)
{
	return script_number("misc", 0) | (script_bits("mode", modes, 0) ?: usual);
}

static uint16_t bit_if(const char *flag, uint16_t bit)
{
	return script_flag(flag) ? bit : 0;
}

static struct build_id build_id(void)
{
	struct build_id id = { 0 };
	size_t size;
	const void *bytes = script_hex("build_id", &size);

	id.size = MIN(size, sizeof(id.bytes));
	memcpy(id.bytes, bytes, id.size);
	return id;
}

static void add_machine(void)
{
	size_t size;
	const void *tracing_data = script_hex("tracing", &size);

	text_add_bytes(&description->tracing_data, tracing_data, size);
	description->hostname = lasting_text("hostname");
	description->kernel_release = lasting_text("release");
	description->arch = lasting_text("arch");
	description->recorder_version = lasting_text("version");
	description->cpus_possible = description->cpus_online = script_number("cpus", 0);
	description->wall_ns = script_number("wall", 0);
	description->clock_ns = script_number("clock", 0);
	description->compression_level = script_number("compress", 0);
	description->holds_counts = script_flag("counts");
}

static void add_pmu(void)
{
	vec_push(&description->pmus, { lasting_text("name"), script_number("type", 0) });
}

static void add_build_id(void)
{
	vec_push(&description->build_ids,
		 { lasting_text("path") ?: "", build_id(), misc(MODE_USER), .pid = -1 });
}

static void add_event(void)
{
	const uint64_t frequency = script_number("freq", 0);
	struct perf_event event = {
		.attr = builder_attr(),
		.name = lasting_text("name"),
		.group_name = lasting_text("group"),
		.unit = lasting_text("unit"),
		.scale = strtod(script_text("scale", "0"), NULL),
	};
	struct perf_attr *attr = &event.attr;
	size_t count;

	attr->type = script_number("type", 0);
	attr->config = script_number("config", 0);
	attr->sample_period = frequency ?: script_number("period", attr->sample_period);
	attr->read_format = script_bits("read", read_fields, 0);
	attr->sample_type = script_bits("fields", sample_fields,
					attr->sample_type | (attr->read_format ? SAMPLE_READ : 0));
	attr->flags = script_bits("flags", attr_flags, attr->flags | (frequency ? ATTR_FREQ : 0));
	attr->clockid = script_number("clockid", 0);
	attr->sample_regs_user = script_number("regs", 0);
	attr->branch_sample_type = script_number("branch_type", 0);
	(script_flag("member") ? builder_member : builder_event)(b, event);

	const uint64_t *ids = script_list("ids", NULL, 3, -1, &count);

	for (size_t i = 0; i < count; i++)
		builder_id(b, ids[3 * i], ids[3 * i + 1], ids[3 * i + 2]);
	if (!count)
		builder_id(b, description->events.count, -1, -1);
}

static struct built_read counter_values(void)
{
	struct built_read read = { script_number("enabled", 0), script_number("running", 0), NULL,
				   0 };

	read.values =
		(const struct perf_read_value *)script_list("values", NULL, 3, 0, &read.count);
	return read;
}

static void add_sample(void)
{
	struct built_sample s = {
		.at = origin(),
		.misc = misc(MODE_USER),
		.ip = script_number("ip", 0),
		.addr = script_number("addr", 0),
		.read = counter_values(),
		.weight = script_number("weight", 0),
		.data_src = script_number("data_src", 0),
		.transaction = script_number("transaction", 0),
		.phys_addr = script_number("phys_addr", 0),
		.cgroup = script_number("cgroup", 0),
		.data_page_size = script_number("data_page_size", 0),
		.code_page_size = script_number("code_page_size", 0),
	};

	s.period = script_number("period", builder_attr_of(b, s.at.id)->sample_period);
	s.chain = script_list("chain", markers, 1, 0, &s.chain_count);
	s.branches = script_list("branches", NULL, 3, 0, &s.branch_count);
	s.user_registers = script_list("regs", NULL, 1, 0, &s.user_register_count);
	s.raw = script_hex("raw", &s.raw_size);
	s.stack = script_hex("stack", &s.stack_size);
	builder_sample(b, &s);
}

static void add_mmap(void)
{
	const struct perf_mmap map = {
		.start = script_number("start", 0),
		.size = script_number("size", 0),
		.pgoff = script_number("pgoff", 0),
		.has_prot = !script_flag("old"),
		.prot = script_number("prot", PROT_READ | PROT_EXEC),
		.flags = MAP_PRIVATE,
		.inode = script_number("inode", 0),
		.build_id = build_id(),
		.path = script_text("path", "//anon"),
	};

	builder_mmap(b, origin(), misc(MODE_USER) | bit_if("data", MISC_MMAP_DATA), map);
}

static void add_comm(void)
{
	builder_comm(b, origin(), misc(0) | bit_if("exec", MISC_COMM_EXEC),
		     script_text("name", ""));
}

static void add_task(void)
{
	const int32_t ppid = script_number("ppid", 0);

	builder_task(b, origin(), strcmp(script_verb(), "fork") == 0 ? RECORD_FORK : RECORD_EXIT,
		     misc(0) | bit_if("synthesized", MISC_FORK_SYNTHESIZED), ppid,
		     script_number("ptid", ppid));
}

static void add_throttle(void)
{
	builder_throttle(b, origin(), RECORD_THROTTLE);
}

static void add_unthrottle(void)
{
	builder_throttle(b, origin(), RECORD_UNTHROTTLE);
}

static void add_lost(void)
{
	builder_lost(b, origin(), script_number("count", 0));
}

static void add_lost_samples(void)
{
	builder_lost_samples(b, origin(), misc(0) | bit_if("filtered", MISC_LOST_SAMPLES_FILTERED),
			     script_number("count", 0));
}

static void add_read(void)
{
	const struct built_read read = counter_values();

	builder_read(b, origin(), &read);
}

static void add_switch(void)
{
	struct perf_switch other = {
		.has_other = script_flag("other_pid") || script_flag("other_tid"),
		.other_pid = script_number("other_pid", 0),
	};

	other.other_tid = script_number("other_tid", other.other_pid);
	builder_switch(b, origin(),
		       bit_if("out", MISC_SWITCH_OUT) | bit_if("preempted", MISC_SWITCH_PREEMPTED),
		       other);
}

static void add_deferred(void)
{
	size_t count;
	const uint64_t *chain = script_list("chain", markers, 1, 0, &count);

	builder_deferred(b, origin(), script_number("cookie", 0), chain, count);
}

static void add_ksymbol(void)
{
	builder_ksymbol(b, origin(),
			(struct perf_ksymbol){ script_number("start", 0), script_number("size", 0),
					       script_number("kind", 1), script_flag("removed"),
					       script_text("name", "") });
}

static void add_cgroup(void)
{
	builder_cgroup(
		b, origin(),
		(struct perf_cgroup){ script_number("cgroup", 0), script_text("path", "/") });
}

static void add_record(void)
{
	size_t size;
	const void *body = script_hex("body", &size);

	builder_record(b, origin(), script_number("type", 0), misc(0), body, size);
}

static void add_round(void)
{
	builder_round(b);
}

static void add_stat_config(void)
{
	perf_put_stat_config(builder_records(b), script_number("interval", 0));
}

static void add_thread_map(void)
{
	size_t count;
	const uint64_t *tids = script_list("tids", NULL, 1, 0, &count);
	const char *comm = script_text("comm", NULL);
	AUTO_FREE struct perf_thread *threads = xcalloc(count, sizeof(*threads));

	for (size_t i = 0; i < count; i++)
		threads[i] = (struct perf_thread){ tids[i], comm };
	perf_put_thread_map(builder_records(b), threads, count);
}

static void add_cpu_map(void)
{
	size_t count;
	const uint64_t *numbers = script_list("cpus", NULL, 1, 0, &count);
	AUTO_FREE int32_t *cpus = xcalloc(count, sizeof(*cpus));

	for (size_t i = 0; i < count; i++)
		cpus[i] = numbers[i];
	perf_put_cpu_map(builder_records(b), cpus, count);
}

static void add_stat(void)
{
	const struct perf_origin at = origin();
	const struct perf_stat stat = {
		.id = at.id,
		.cpu = at.cpu,
		.thread_index = script_number("thread", 0),
		.value = script_number("value", 0),
		.enabled = script_number("enabled", 0),
		.running = script_number("running", 0),
	};

	perf_put_stat(builder_records(b), &stat);
}

static void add_stat_round(void)
{
	const struct perf_stat_round round = { script_flag("final"), script_number("elapsed", 0) };

	perf_put_stat_round(builder_records(b), &round);
}

static const struct verb {
	const char *name;
	void (*add)(void);
} verbs[] = {
	{ "sample", add_sample },
	{ "machine", add_machine },
	{ "pmu", add_pmu },
	{ "buildid", add_build_id },
	{ "event", add_event },
	{ "mmap", add_mmap },
	{ "comm", add_comm },
	{ "fork", add_task },
	{ "exit", add_task },
	{ "throttle", add_throttle },
	{ "unthrottle", add_unthrottle },
	{ "lost", add_lost },
	{ "lost_samples", add_lost_samples },
	{ "read", add_read },
	{ "switch", add_switch },
	{ "deferred", add_deferred },
	{ "ksymbol", add_ksymbol },
	{ "cgroup", add_cgroup },
	{ "record", add_record },
	{ "round", add_round },
	{ "stat_config", add_stat_config },
	{ "thread_map", add_thread_map },
	{ "cpu_map", add_cpu_map },
	{ "stat", add_stat },
	{ "stat_round", add_stat_round },
};

static const struct verb *find_verb(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(verbs); i++)
		if (strcmp(verbs[i].name, name) == 0)
			return &verbs[i];
	script_reject("verb", name);
}

int main(int argc, char **argv)
{
	enum builder_form form = BUILD_FILE;

	if (argc == 3 && strcmp(argv[1], "--pipe") == 0)
		form = BUILD_PIPE;
	else if (argc == 3 && strcmp(argv[1], "--killed") == 0)
		form = BUILD_KILLED;
	else if (argc != 2)
		errx(1, "usage: synth [--pipe | --killed] OUTPUT < SCRIPT");
	b = builder_open(argv[argc - 1], form);
	description = builder_description(b);
	while (script_next_line())
		find_verb(script_verb())->add();
	builder_close(b);
	arena_free(&lasting);
	return 0;
}
