#include "formats/perf/names.h"

#include <inttypes.h>

#define NAME_IN(names, index) ((index) < COUNT_OF(names) ? (names)[index] : NULL)

enum {
	HYBRID_PMU_SHIFT = 32, /* a hardware or cache config may name its PMU in its upper half */
	BREAKPOINT_READ = 1,
	BREAKPOINT_WRITE = 2,
	BREAKPOINT_EXECUTE = 4,
};

static const char *record_name(uint32_t type)
{
	static const char *const kernel[] = {
		NULL,
		"MMAP",
		"LOST",
		"COMM",
		"EXIT",
		"THROTTLE",
		"UNTHROTTLE",
		"FORK",
		"READ",
		"SAMPLE",
		"MMAP2",
		"AUX",
		"ITRACE_START",
		"LOST_SAMPLES",
		"SWITCH",
		"SWITCH_CPU_WIDE",
		"NAMESPACES",
		"KSYMBOL",
		"BPF_EVENT",
		"CGROUP",
		"TEXT_POKE",
		"AUX_OUTPUT_HW_ID",
		"CALLCHAIN_DEFERRED",
	};
	static const char *const user[] = {
		"ATTR",		  "EVENT_TYPE",	   "TRACING_DATA",     "BUILD_ID",
		"FINISHED_ROUND", "ID_INDEX",	   "AUXTRACE_INFO",    "AUXTRACE",
		"AUXTRACE_ERROR", "THREAD_MAP",	   "CPU_MAP",	       "STAT_CONFIG",
		"STAT",		  "STAT_ROUND",	   "EVENT_UPDATE",     "TIME_CONV",
		"FEATURE",	  "COMPRESSED",	   "FINISHED_INIT",    "COMPRESSED2",
		"BPF_METADATA",	  "SCHEDSTAT_CPU", "SCHEDSTAT_DOMAIN",
	};
	static const char *const simpleperf[] = {
		"SIMPLEPERF_KALLSYMS",	"SIMPLEPERF_DSO",	"SIMPLEPERF_SYMBOL",
		"SIMPLEPERF_SPLIT",	"SIMPLEPERF_SPLIT_END", "SIMPLEPERF_EVENT_ID",
		"SIMPLEPERF_CALLCHAIN", "SIMPLEPERF_UNWINDING", "SIMPLEPERF_TRACING_DATA",
		"SIMPLEPERF_DEBUG",
	};

	if (type >= RECORD_SIMPLEPERF_KALLSYMS)
		return NAME_IN(simpleperf, type - RECORD_SIMPLEPERF_KALLSYMS);
	if (type >= RECORD_FIRST_USER_TYPE)
		return NAME_IN(user, type - RECORD_FIRST_USER_TYPE);
	return NAME_IN(kernel, type);
}

static const char *feature_name(uint64_t feature)
{
	static const char *const perf[] = {
		NULL,
		"TRACING_DATA",
		"BUILD_ID",
		"HOSTNAME",
		"OSRELEASE",
		"VERSION",
		"ARCH",
		"NRCPUS",
		"CPUDESC",
		"CPUID",
		"TOTAL_MEM",
		"CMDLINE",
		"EVENT_DESC",
		"CPU_TOPOLOGY",
		"NUMA_TOPOLOGY",
		"BRANCH_STACK",
		"PMU_MAPPINGS",
		"GROUP_DESC",
		"AUXTRACE",
		"STAT",
		"CACHE",
		"SAMPLE_TIME",
		"MEM_TOPOLOGY",
		"CLOCKID",
		"DIR_FORMAT",
		"BPF_PROG_INFO",
		"BPF_BTF",
		"COMPRESSED",
		"CPU_PMU_CAPS",
		"CLOCK_DATA",
		"HYBRID_TOPOLOGY",
		"PMU_CAPS",
		"CPU_DOMAIN_INFO",
		"E_MACHINE",
		"CLN_SIZE",
	};
	static const char *const simpleperf[] = {
		"SIMPLEPERF_FILE",	   "SIMPLEPERF_META_INFO",
		"SIMPLEPERF_DEBUG_UNWIND", "SIMPLEPERF_DEBUG_UNWIND_FILE",
		"SIMPLEPERF_FILE2",	   "SIMPLEPERF_ETM_BRANCH_LIST",
		"SIMPLEPERF_INIT_MAP",
	};
	static const char *const hiperf[] = {
		"HIPERF_SYMBOLS", "HIPERF_WORKLOAD", "HIPERF_RECORD_TIME",
		"HIPERF_CPU_OFF", "HIPERF_DEVHOST",  "HIPERF_STACK_TABLE",
	};

	if (feature >= FEATURE_HIPERF_SYMBOLS)
		return NAME_IN(hiperf, feature - FEATURE_HIPERF_SYMBOLS);
	if (feature >= FEATURE_SIMPLEPERF_FILE)
		return NAME_IN(simpleperf, feature - FEATURE_SIMPLEPERF_FILE);
	return NAME_IN(perf, feature);
}

static void add_name_or_number(struct text *text, const char *name, uint64_t number)
{
	if (name)
		text_add(text, name);
	else
		text_printf(text, "UNKNOWN_%" PRIu64, number);
}

void perf_add_record_name(struct text *text, uint32_t type)
{
	add_name_or_number(text, record_name(type), type);
}

bool perf_record_is_known(uint32_t type)
{
	return record_name(type);
}

void perf_add_feature_name(struct text *text, uint64_t feature)
{
	add_name_or_number(text, feature_name(feature), feature);
}

static bool add_cache_event(struct text *text, uint32_t config)
{
	static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
					      "iTLB",	   "branch",	"node" };
	static const char *const results[][2] = {
		{ "loads", "load-misses" },
		{ "stores", "store-misses" },
		{ "prefetches", "prefetch-misses" },
	};
	const uint32_t cache = config & UINT8_MAX;
	const uint32_t operation = config >> 8 & UINT8_MAX;
	const uint32_t result = config >> 16;

	if (cache >= COUNT_OF(caches) || operation >= COUNT_OF(results) ||
	    result >= COUNT_OF(results[0]))
		return false;
	text_printf(text, "%s-%s", caches[cache], results[operation][result]);
	return true;
}

static void add_bare_name(struct text *text, const struct perf_attr *attr)
{
	static const char *const hardware[] = {
		"cycles",
		"instructions",
		"cache-references",
		"cache-misses",
		"branches",
		"branch-misses",
		"bus-cycles",
		"stalled-cycles-frontend",
		"stalled-cycles-backend",
		"ref-cycles",
	};
	static const char *const software[] = {
		"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
		"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
		"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
	};
	const uint32_t low_config = (uint32_t)attr->config;

	if (attr->type == TYPE_HARDWARE && low_config < COUNT_OF(hardware))
		text_add(text, hardware[low_config]);
	else if (attr->type == TYPE_SOFTWARE && attr->config < COUNT_OF(software))
		text_add(text, software[attr->config]);
	else if (attr->type == TYPE_TRACEPOINT)
		text_printf(text, "tracepoint-%" PRIu64, attr->config);
	else if (attr->type == TYPE_RAW)
		text_printf(text, "raw 0x%" PRIx64, attr->config);
	else if (attr->type == TYPE_BREAKPOINT)
		text_printf(text, "mem:0x%" PRIx64 ":%s%s%s", attr->config1,
			    attr->bp_type & BREAKPOINT_READ ? "r" : "",
			    attr->bp_type & BREAKPOINT_WRITE ? "w" : "",
			    attr->bp_type & BREAKPOINT_EXECUTE ? "x" : "");
	else if (attr->type != TYPE_HW_CACHE || !add_cache_event(text, low_config))
		text_printf(text, "type-%" PRIu32 "/config=0x%" PRIx64 "/", attr->type,
			    attr->config);
}

static void add_modifiers(struct text *text, uint64_t flags)
{
	const uint64_t precision = (flags & ATTR_PRECISE_MASK) >> ATTR_PRECISE_SHIFT;
	const bool has_levels = flags & (ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_USER | ATTR_EXCLUDE_HV);
	AUTO(text_free) struct text letters = { 0 };

	if (has_levels)
		text_printf(&letters, "%s%s%s", flags & ATTR_EXCLUDE_KERNEL ? "" : "k",
			    flags & ATTR_EXCLUDE_USER ? "" : "u",
			    flags & ATTR_EXCLUDE_HV ? "" : "h");
	text_add_bytes(&letters, "ppp", precision);
	/* The default for guests varies with the version of perf, so ":H" tells nothing. */
	if (flags & ATTR_EXCLUDE_HOST)
		text_add_char(&letters, 'G');
	if (letters.length)
		text_printf(text, ":%s", letters.chars);
}

void perf_event_usual_name(struct text *text, const struct perf_attr *attr)
{
	add_bare_name(text, attr);
	if (attr->type != TYPE_TRACEPOINT && attr->type <= TYPE_BREAKPOINT)
		add_modifiers(text, attr->flags);
}

const char *perf_event_pmu(const struct perf_info *info, const struct perf_attr *attr)
{
	static const char *const fixed[] = {
		[TYPE_SOFTWARE] = "software",
		[TYPE_TRACEPOINT] = "tracepoint",
		[TYPE_BREAKPOINT] = "breakpoint",
	};
	uint32_t type = attr->type;

	if (type == TYPE_HARDWARE || type == TYPE_HW_CACHE)
		type = attr->config >> HYBRID_PMU_SHIFT ?: TYPE_RAW;
	vec_each(pmu, &info->pmus)
		if (pmu->type == type)
			return pmu->name;
	return NAME_IN(fixed, type);
}

const char *perf_clock_name(const struct perf_attr *attr)
{
	static const char *const clocks[] = {
		"realtime",
		"monotonic",
		"process_cputime",
		"thread_cputime",
		"monotonic_raw",
		"realtime_coarse",
		"monotonic_coarse",
		"boottime",
		"realtime_alarm",
		"boottime_alarm",
		NULL,
		"tai",
	};

	if (!(attr->flags & ATTR_USE_CLOCKID))
		return "perf";
	return NAME_IN(clocks, (uint32_t)attr->clockid) ?: "unknown";
}
