# Each file in these folders of analyze/select defines a selection view, and is listed here.

VIEW_LIST := $(BUILD)/analyze/select/view_files.inc
SELECTION_FILES := $(sort $(wildcard $(patsubst %,analyze/select/%/*.sql,rollups rows sums)))
list_selection_files = printf 'VIEW_FILE(%s, %s)\n' \
	$(subst /, ,$(SELECTION_FILES:analyze/select/%.sql=%))

$(BUILD)/analyze/select/views.o $(BUILD)/tidy/analyze/select/views.ok: $(VIEW_LIST)
$(VIEW_LIST): FORCE
	@mkdir -p $(@D)
	@$(list_selection_files) | cmp -s - $@ || $(list_selection_files) > $@

# A command embeds its own report.
$(call objects,$(shell grep -l 'EMBED' $(CLI_SOURCES))): $(call find,analyze/reports,*.sql)
