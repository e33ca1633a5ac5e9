# Compiles what runs in the kernel, for the recorder to embed.

BPF_FLAGS = -target bpf -ffreestanding -std=gnu11 -I. \
	-idirafter /usr/include/$(shell $(BPF_CC) -print-multiarch)

$(BUILD)/record/bpf/waits.o: $(BUILD)/record/bpf/waits.bpf.o

$(BUILD)/%.bpf.o: %.bpf.c
	@mkdir -p $(@D)
	@echo "BPF $<"
	@$(BPF_CC) $(BPF_FLAGS) -Wall -Wextra $(WERROR) -O2 -g -fdebug-compilation-dir=. -MMD -MP -c -o $@ $<

$(BUILD)/tidy/%.bpf.ok: SOURCE_FLAGS = $(BPF_FLAGS)
$(BUILD)/tidy/%.bpf.ok: override CC = $(BPF_CC)
