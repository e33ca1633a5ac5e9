# Tests that write databases of over 1 GiB to $TMPDIR.

.PHONY: test-big

test-big: $(BUILD)/tests/unit/loader
	$< --big
