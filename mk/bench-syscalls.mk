# Part of `make bench`. Recording tracepoints needs root.

.PHONY: bench-syscalls

bench: bench-syscalls

bench-syscalls: $(BUILD)/pconv
	PYTHONDONTWRITEBYTECODE=1 $(PYTHON) tests/bench/syscalls.py $(BUILD) $(BENCH_DIR)
