# `make` builds build/pconv. The other targets live in mk/, one topic a file.

BUILD ?= build
CFLAGS ?= -O2 -g
PYTHON ?= /usr/bin/python3
PKG_CONFIG ?= pkg-config
BPF_CC ?= clang
# `record --off-cpu-thresh` is built where clang and libbpf are, unless BPF= is given.
BPF := $(shell command -v $(BPF_CC) > /dev/null && $(PKG_CONFIG) 'libbpf >= 1' 2> /dev/null && echo yes)

LIBRARIES := sqlite3 libzstd zlib libdeflate libdw libelf liblzma libtraceevent libseccomp $(if $(BPF),libbpf)
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla $(WERROR)
# Deferred, so that `make deps` works before pkg-config is there.
LIBRARY_CFLAGS = $(eval LIBRARY_CFLAGS := \
	$(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(LIBRARIES))))$(LIBRARY_CFLAGS)
LIBRARY_LIBS = $(shell $(PKG_CONFIG) --libs $(LIBRARIES)) -liberty -lpfm -lm
SOURCE_FLAGS = -std=gnu11 -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I. -I$(BUILD) $(LIBRARY_CFLAGS)
COMPILE = $(CC) $(SOURCE_FLAGS) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) $(SANITIZE) -pthread
LINK = $(CC) $(CFLAGS) $(SANITIZE) $(LDFLAGS) -pthread -Wl,--as-needed

find = $(sort $(shell find $(wildcard $(1)) -type f -name '$(2)'))
LIBRARY_DIRS := base formats record decode analyze
LIBRARY_SOURCES := $(filter-out %.bpf.c record/bpf/$(if $(BPF),unavailable,waits).c, \
	$(call find,$(LIBRARY_DIRS),*.c))
CLI_SOURCES := $(call find,cli,*.c)
COMMANDS := $(basename $(notdir $(filter cli/commands/%,$(CLI_SOURCES))))
EMBEDDED := $(foreach kind,sql html css js,$(call find,$(LIBRARY_DIRS),*.$(kind)))
TABLES := $(BUILD)/formats/db/tables.h
objects = $(patsubst %.c,$(BUILD)/%.o,$(1))

.PHONY: all clean FORCE
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BUILD)/pconv

$(BUILD)/pconv: $(call objects,$(CLI_SOURCES)) $(BUILD)/libpconv.a
	$(LINK) -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

$(BUILD)/libpconv.a: $(call objects,$(LIBRARY_SOURCES))
	@rm -f $@
	@$(AR) rcsTP $@ $^

$(BUILD)/%.o: %.c | $(TABLES)
	@mkdir -p $(@D)
	@echo "CC $<"
	@$(COMPILE) -MMD -MP -c -o $@ $<

$(BUILD)/cli/main.o: $(BUILD)/commands.inc
$(BUILD)/commands.inc: FORCE | $(TABLES)
	@mkdir -p $(@D)
	@printf 'COMMAND(%s)\n' $(COMMANDS) | cmp -s - $@ || printf 'COMMAND(%s)\n' $(COMMANDS) > $@

$(BUILD)/schema.sql: $(call find,formats/db/schema,*.sql)
	@mkdir -p $(@D)
	@cat $^ > $@

# Left alone when only a view has changed, since every writer of rows includes it.
$(TABLES): $(BUILD)/schema.sql mk/tables.awk
	@mkdir -p $(@D)
	@awk -f mk/tables.awk $< > $@.new
	@cmp -s $@.new $@ || cp $@.new $@

# The compiler does not report what the assembler includes.
$(call objects,$(shell grep -l 'EMBED' $(LIBRARY_SOURCES))): $(EMBEDDED) $(BUILD)/schema.sql

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard mk/*.mk))
-include $(if $(wildcard $(BUILD)),$(call find,$(BUILD),*.d))
