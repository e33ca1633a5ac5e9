# Each tests/fuzz/targets/NAME.c is a libFuzzer target.
#   make fuzz           runs each for FUZZ_SECONDS; `make fuzz-NAME` runs one
#   make fuzz-replay    runs the seeds and tests/fuzz/inputs/ once, without libFuzzer
#   make test-tsan      runs the threaded paths under ThreadSanitizer
# A fault leaves its input in $(BUILD)/fuzz/faults/. Once it is mended, keep that input in
# tests/fuzz/inputs/NAME/.

FUZZ_SECONDS ?= 600
FUZZ_CC ?= clang
FUZZ_LIMITS := -max_len=8192 -timeout=30 -malloc_limit_mb=1100
# These are slow, so they go last and start from what decode found.
FUZZ_LAST := convert exports
FUZZ_TARGETS := $(filter-out $(FUZZ_LAST), \
	$(basename $(notdir $(wildcard tests/fuzz/targets/*.c)))) $(FUZZ_LAST)
FUZZ_DIR := $(BUILD)/tests/fuzz
FUZZ_PARTS := $(FUZZ_DIR)/targets/%.o $(FUZZ_DIR)/fuzz.o $(BUILD)/libpconv.a
FUZZERS := $(FUZZ_TARGETS:%=$(FUZZ_DIR)/fuzz-%)
REPLAYERS := $(FUZZ_TARGETS:%=$(FUZZ_DIR)/replay-%)
FUZZ_SEEDS := $(FUZZ_DIR)/seeds
FUZZ_FOUND := $(BUILD)/fuzz/corpus

.PHONY: fuzz fuzzers fuzz-replay test-tsan $(FUZZ_TARGETS:%=fuzz-%) $(FUZZ_TARGETS:%=replay-%)

fuzz: $(FUZZ_TARGETS:%=fuzz-%)

fuzzers:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC='$(FUZZ_CC)' CFLAGS='-O1 -g' \
		SANITIZE='$(ASAN) -fsanitize=fuzzer-no-link' \
		$(FUZZ_TARGETS:%=$(BUILD)/fuzz/tests/fuzz/fuzz-%)

$(FUZZ_TARGETS:%=fuzz-%): fuzz-%: fuzzers $(FUZZ_SEEDS)/made
	@mkdir -p $(FUZZ_TARGETS:%=$(FUZZ_FOUND)/%) $(BUILD)/fuzz/faults
	TMPDIR=/dev/shm ASAN_OPTIONS=quarantine_size_mb=16 $(BUILD)/fuzz/tests/fuzz/fuzz-$* \
		-max_total_time=$(FUZZ_SECONDS) $(FUZZ_LIMITS) -print_final_stats=1 \
		-artifact_prefix=$(BUILD)/fuzz/faults/$*- $(FUZZ_FOUND)/$* $(FUZZ_SEEDS)/$* \
		$(wildcard tests/fuzz/inputs/$*) $(if $(filter $(FUZZ_LAST),$*),$(FUZZ_FOUND)/decode)

$(FUZZERS): $(FUZZ_DIR)/fuzz-%: $(FUZZ_PARTS)
	@$(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

$(addprefix $(FUZZ_DIR)/fuzz-,records decode $(FUZZ_LAST)): $(FUZZ_DIR)/mutator.o

KEPT_CALLS := db_connect db_create_schema sqlite3_close_v2 sqlite3_exec sqlite3_finalize \
	sqlite3_prepare_v2
KEEPERS := $(foreach name,convert text,$(FUZZ_DIR)/fuzz-$(name) $(FUZZ_DIR)/replay-$(name))
$(KEEPERS): $(FUZZ_DIR)/kept_database.o
$(KEEPERS): LDLIBS += $(KEPT_CALLS:%=-Wl,--wrap=%) $(BUILD)/libpconv.a $(LIBRARY_LIBS)
$(FUZZ_DIR)/fuzz-unwind $(FUZZ_DIR)/replay-unwind: LDLIBS += -Wl,--wrap=alloc_check_failure

$(REPLAYERS): $(FUZZ_DIR)/replay-%: $(FUZZ_DIR)/replay.o $(FUZZ_PARTS)
	@$(LINK) -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

$(FUZZ_SEEDS)/made: tests/fuzz/make_seeds.py $(BUILD)/tests/tools/synth \
		$(wildcard tests/fuzz/scripts/*)
	@rm -rf $(@D)
	@$(PYTHON) $< $(BUILD)/tests/tools/synth $(@D)
	@touch $@

test-programs: $(REPLAYERS)
test-plain: fuzz-replay
fuzz-replay: $(FUZZ_TARGETS:%=replay-%)

$(FUZZ_TARGETS:%=replay-%): replay-%: $(FUZZ_DIR)/replay-% $(FUZZ_SEEDS)/made
	@$< $(FUZZ_SEEDS)/$*/* $(wildcard tests/fuzz/inputs/$*/*) 2> $<.log \
		|| { tail -n 60 $<.log; false; }
	@echo "$<: $$(wc -l < $<.log) inputs"

test-tsan:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/tsan CFLAGS='-O0 -g1' \
		SANITIZE=-fsanitize=thread TEST_TOOLS= PYTEST_ARGS=tests/threads test-cli
