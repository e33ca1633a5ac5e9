# `make stack-agreement` compares stacks with those of perf: see docs/stacks.md.

.PHONY: stack-agreement

stack-agreement: $(BUILD)/pconv
	rm -rf $(BUILD)/stack-agreement
	PYTHONDONTWRITEBYTECODE=1 $(PYTHON) tests/bench/stack_agreement.py $< $(BUILD)/stack-agreement
