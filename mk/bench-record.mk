# `make bench-record` sets the cost of pconv record beside that of perf record.

.PHONY: bench-record

bench-record: $(BUILD)/pconv $(BUILD)/bench-record/workload
	PYTHONDONTWRITEBYTECODE=1 $(PYTHON) tests/bench/recorder.py $^

$(BUILD)/bench-record/workload: tests/bench/workload.c
	@mkdir -p $(@D)
	$(CC) -O2 -g -fno-omit-frame-pointer -pthread -o $@ $<
