/* Takes the place of waits.c in a build without libbpf or clang. */
#include "record/bpf/waits.h"

struct bpf_waits *bpf_waits_load(uint64_t threshold_ns, struct error *err)
{
	(void)threshold_ns;
	error_set(err, "--off-cpu-thresh needs BPF, which this pconv was built without; use "
		       "--off-cpu, or build again with libbpf and clang installed");
	return NULL;
}

bool bpf_waits_attach(struct bpf_waits *waits, struct counters *counters, struct error *err)
{
	(void)waits, (void)counters, (void)err;
	return true;
}

void bpf_waits_begin(struct bpf_waits *waits, const struct target *target)
{
	(void)waits, (void)target;
}

uint64_t bpf_waits_end(struct bpf_waits *waits, const struct counters *counters,
		       struct text *records, notice_fn *notice)
{
	(void)waits, (void)counters, (void)records, (void)notice;
	return 0;
}

void bpf_waits_free(struct bpf_waits *waits)
{
	(void)waits;
}
