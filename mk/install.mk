# Installing and packaging: docs/install.md.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
DOCDIR ?= $(PREFIX)/share/doc/pconv
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/site-functions
# A cross build sets this to a copy that was built for the building machine.
DESCRIBE ?= $(BUILD)/packaging/describe

VERSION := $(shell sed -n 's/.*PCONV_VERSION "\(.*\)"/\1/p' base/version.h)
MAN_PAGES := pconv.1 $(COMMANDS:%=pconv-%.1)
DOCUMENTS := $(wildcard README.md ARCHITECTURE.md docs/*.*)
DESCRIBE_OBJECTS := $(call objects,$(wildcard packaging/*.c))
DEB_WORK = $(abspath $(BUILD))/deb

.PHONY: manuals install uninstall dist deb test-install

manuals: $(addprefix $(BUILD)/share/,$(MAN_PAGES) completion.bash completion.zsh)

test-cli test-programs: manuals

$(DESCRIBE_OBJECTS): $(BUILD)/commands.inc $(wildcard packaging/templates/*)

$(BUILD)/packaging/describe: $(DESCRIBE_OBJECTS) \
		$(call objects,$(filter-out cli/main.c,$(CLI_SOURCES))) $(BUILD)/libpconv.a
	@$(LINK) -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

$(BUILD)/share/%.1: $(DESCRIBE)
	@mkdir -p $(@D)
	@$(DESCRIBE) $* > $@.scd
	@scdoc < $@.scd > $@

$(BUILD)/share/completion.%: $(DESCRIBE)
	@mkdir -p $(@D)
	@$(DESCRIBE) $* > $@

install: $(BUILD)/pconv manuals
	install -D -m 755 $(BUILD)/pconv '$(DESTDIR)$(BINDIR)/pconv'
	install -D -m 644 -t '$(DESTDIR)$(MANDIR)/man1' $(addprefix $(BUILD)/share/,$(MAN_PAGES))
	install -D -m 644 $(BUILD)/share/completion.bash '$(DESTDIR)$(BASHDIR)/pconv'
	install -D -m 644 $(BUILD)/share/completion.zsh '$(DESTDIR)$(ZSHDIR)/_pconv'
	@for file in $(DOCUMENTS); do install -D -m 644 $$file '$(DESTDIR)$(DOCDIR)'/$$file || exit; done

uninstall:
	rm -f '$(DESTDIR)$(BINDIR)/pconv' '$(DESTDIR)$(BASHDIR)/pconv' '$(DESTDIR)$(ZSHDIR)/_pconv'
	@for file in $(MAN_PAGES); do rm -f '$(DESTDIR)$(MANDIR)/man1'/$$file || exit; done
	@for file in $(DOCUMENTS); do rm -f '$(DESTDIR)$(DOCDIR)'/$$file || exit; done
	@for directory in '$(DESTDIR)$(DOCDIR)/docs' '$(DESTDIR)$(DOCDIR)'; do \
		[ ! -d "$$directory" ] || rmdir --ignore-fail-on-non-empty "$$directory" || exit; \
	done

dist:
	$(if $(wildcard .git),,$(error make dist needs a git checkout))
	@git diff --quiet HEAD || echo 'Uncommitted changes are left out.' >&2
	@mkdir -p $(BUILD)
	git archive --prefix=pconv-$(VERSION)/ -o $(BUILD)/pconv-$(VERSION).tar.gz HEAD

deb: $(BUILD)/pconv manuals
	rm -rf '$(DEB_WORK)'
	@$(MAKE) --no-print-directory install DESTDIR='$(DEB_WORK)/debian/pconv' PREFIX=/usr \
		ZSHDIR=/usr/share/zsh/vendor-completions
	sh packaging/build-deb.sh $(VERSION) '$(DEB_WORK)' $(BUILD)

test-install:
	$(PYTEST) tests/install $(INSTALL_TEST_ARGS)
