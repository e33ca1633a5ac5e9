# Formatting and static analysis of all code, tests included.

C_FILES = $(call find,$(LIBRARY_DIRS) cli tests samples packaging,*.[ch])
SHELL_FILES = $(wildcard .ci/run) $(call find,mk tests packaging samples,*.sh)
ACYCLIC_FILES = $(call find,decode/symbols decode/unwind,*.[ch])
TYPED_PYTHON = $(call find,tests/bench tests/fuzz packaging,*.py)

# Paths explored in each function; the default takes several times as long.
ANALYZER_BUDGET := -Xclang -analyzer-config -Xclang max-nodes=30000

.PHONY: format lint lint-format lint-tidy lint-layers lint-shell lint-python

format:
	clang-format -i $(C_FILES)

lint: lint-format lint-tidy lint-layers lint-shell lint-python lint-js

lint-format:
	@clang-format --dry-run --Werror $(C_FILES)

lint-tidy: $(patsubst %.c,$(BUILD)/tidy/%.ok,$(filter %.c,$(C_FILES)))

$(BUILD)/tidy/%.ok: %.c .clang-tidy $(BUILD)/commands.inc
	@mkdir -p $(@D)
	@echo "TIDY $<"
	@clang-tidy --quiet $< -- $(SOURCE_FLAGS) $(ANALYZER_BUDGET) > $@.log 2>&1 || { cat $@.log; false; }
	@$(CC) $(SOURCE_FLAGS) -MM -MP -MT $@ -MF $@.d $<
	@touch $@

lint-layers: $(patsubst %.c,$(BUILD)/%.o,$(filter %.c,$(ACYCLIC_FILES)))
	sh mk/check-layers.sh
	@sh mk/check-cycles.sh $(BUILD) $(ACYCLIC_FILES)

lint-shell:
	shellcheck $(SHELL_FILES)

lint-python:
	$(PYTHON) -m flake8
	$(if $(TYPED_PYTHON),$(PYTHON) -m mypy --cache-dir=$(BUILD)/mypy $(TYPED_PYTHON))
