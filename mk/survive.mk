# The promises of docs/limits.md in full, and the files that later releases must read.

.PHONY: test-damage test-survive schema1-database schema1-recordings

test-damage: $(BUILD)/pconv $(BUILD)/tests/tools/synth
	PCONV_EXHAUSTIVE=1 $(PYTEST) tests/cli/test_damage.py

test-survive: test-damage
	PCONV_EXHAUSTIVE=1 $(PYTEST) tests/cli/test_limits.py tests/cli/test_interruption.py

schema1-database: $(BUILD)/pconv $(BUILD)/tests/tools/synth
	tests/fixtures/schema1/make.sh $(BUILD)

schema1-recordings: $(BUILD)/pconv
	tests/fixtures/schema1/make.sh $(BUILD) recordings
