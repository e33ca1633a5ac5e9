# Each tests/unit/*.c is one cmocka program; tests/cli and tests/golden run under pytest.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
TEST_SUPPORT := $(call objects,$(wildcard tests/support/*.c))
# Programs that write test recordings, for pytest to run.
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
PYTEST = PYTHONDONTWRITEBYTECODE=1 PCONV_BUILD=$(abspath $(BUILD)) $(PYTHON) -m pytest -q
PYTEST_ARGS ?= --numprocesses auto --maxprocesses 8 --dist loadfile \
	$(wildcard tests/cli tests/golden) tests/threads/test_queues.py
ASAN := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

.PHONY: test test-programs test-plain test-unit test-cli test-asan

test: test-plain
	@$(MAKE) --no-print-directory test-asan

test-plain: test-unit test-cli

test-programs: $(BUILD)/pconv $(UNIT_TESTS) $(TEST_TOOLS)

test-unit: $(UNIT_TESTS)
	@set -e; for program in $^; do echo "$$program"; $$program; done

test-cli: $(BUILD)/pconv $(TEST_TOOLS)
	$(PYTEST) $(PYTEST_ARGS)

test-asan:
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/asan CFLAGS='-O1 -g' SANITIZE='$(ASAN)' test-plain

$(UNIT_TESTS) $(TEST_TOOLS): %: %.o $(TEST_SUPPORT) $(BUILD)/libpconv.a
	@$(LINK) -o $@ $^ $(LIBRARY_LIBS) -lcmocka $(LDLIBS)
