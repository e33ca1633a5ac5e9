# `make test-guest` records in emulated arm64 machines, for what a build machine cannot offer: a
# hardware PMU, Debian's kernel, offline CPUs and changed sysctls. It needs Debian's apt sources.

GUEST_PACKAGES := qemu-system-arm cpio clang lld

GUEST := $(BUILD)/guest
GUEST_ROOT := $(abspath $(GUEST))/root
GUEST_CC := clang --target=aarch64-linux-gnu --sysroot=$(GUEST_ROOT) \
	--gcc-toolchain=$(GUEST_ROOT)/usr
GUEST_PKG_CONFIG := env PKG_CONFIG_SYSROOT_DIR=$(GUEST_ROOT) \
	PKG_CONFIG_LIBDIR=$(GUEST_ROOT)/usr/lib/aarch64-linux-gnu/pkgconfig $(PKG_CONFIG)
GUEST_JOBS := $(basename $(notdir $(wildcard tests/guest/jobs/*.sh)))
GUEST_OPTIONS_pmu := -smp 1 -icount shift=1
GUEST_OPTIONS_cpus := -smp 4
GUEST_OPTIONS_system := -smp 2
GUEST_OPTIONS_waits := -smp 3

.PHONY: deps-guest test-guest

deps-guest: deps
	sh mk/install-packages.sh $(GUEST_PACKAGES)

test-guest: $(BUILD)/pconv $(GUEST_JOBS:%=$(GUEST)/%/finished)
	$(PYTEST) tests/guest

$(GUEST)/fetched: tests/guest/fetch.sh mk/deps.mk
	sh $< $(GUEST) $(filter %-dev,$(BUILD_PACKAGES))
	@touch $@

$(GUEST)/arm64/pconv: $(GUEST)/fetched FORCE
	@$(MAKE) --no-print-directory BUILD=$(@D) CC='$(GUEST_CC)' CFLAGS=-O0 SANITIZE= \
		LDFLAGS=-fuse-ld=lld PKG_CONFIG='$(GUEST_PKG_CONFIG)' $@

# Under the path that it has in the guest, for --symfs.
$(GUEST)/symbols/bin/demo: samples/demo.c $(GUEST)/fetched
	@mkdir -p $(@D)
	$(GUEST_CC) -fuse-ld=lld -Wl,--build-id -O1 -g -fno-omit-frame-pointer \
		-fno-optimize-sibling-calls -static -pthread -o $@ $<

$(GUEST)/initramfs: $(GUEST)/arm64/pconv $(GUEST)/symbols/bin/demo FORCE
	sh tests/guest/pack.sh $(GUEST_ROOT) $@ $(filter-out FORCE,$^)

$(GUEST)/%/finished: $(GUEST)/initramfs
	sh tests/guest/boot.sh $(GUEST) $* $(GUEST_OPTIONS_$*)
