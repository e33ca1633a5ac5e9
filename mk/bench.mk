# `make deps-bench bench` prints the tables of docs/performance.md.

BENCH_DIR ?= $(BUILD)/bench

.PHONY: bench bench-convert bench-javac bench-ask bench-page bench-scale

bench: bench-convert bench-javac bench-ask bench-page bench-scale bench-record

$(BENCH_DIR)/recorded: tests/bench/make-recordings.sh tests/bench/workload.c
	sh tests/bench/make-recordings.sh $(BENCH_DIR)
	@touch $@

BENCH_PROGRAMS := $(BUILD)/pconv $(BUILD)/tests/tools/walk

bench-convert bench-javac bench-ask bench-page bench-scale: bench-%: $(BENCH_PROGRAMS) $(BENCH_DIR)/recorded
	PYTHONDONTWRITEBYTECODE=1 $(PYTHON) tests/bench/$*.py $(BUILD) $(BENCH_DIR)

ifneq ($(filter bench,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif
