# Debian and Ubuntu packages, and the demo.

BUILD_PACKAGES := gcc make pkg-config libc6-dev libsqlite3-dev libzstd-dev zlib1g-dev \
	libdeflate-dev liblzma-dev libdw-dev libelf-dev libiberty-dev libtraceevent-dev \
	libpfm4-dev libseccomp-dev libxxhash-dev libbpf-dev clang scdoc
TEST_PACKAGES := libcmocka-dev python3-pytest python3-pytest-xdist sqlite3 zstd g++ binutils
LINT_PACKAGES := clang-format clang-tidy shellcheck flake8 mypy eslint node-typescript
# Tests that need one of these skip without it. The names are Debian's.
OPTIONAL_PACKAGES := linux-perf lld llvm dwz xz-utils debuginfod openssl libc6-dbg strace nodejs rustc \
	git zsh groff-base dpkg-dev libdevel-nytprof-perl golang-go chromium chromium-driver \
	firefox-esr python3-selenium mold
BENCH_PACKAGES := linux-perf time chromium python3-pyside2.qtsql libqt5sql5-sqlite \
	openjdk-17-jdk-headless openjdk-17-dbg

.PHONY: deps deps-ci deps-bench demo

deps:
	sh mk/install-packages.sh $(BUILD_PACKAGES) $(TEST_PACKAGES)

deps-ci: deps-guest
	sh mk/install-packages.sh $(LINT_PACKAGES) $(OPTIONAL_PACKAGES)

deps-bench: deps
	sh mk/install-packages.sh $(BENCH_PACKAGES)

# `make -j deps demo` must install before it compiles.
ifneq ($(filter deps deps-ci deps-bench,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

demo: $(BUILD)/pconv
	@sh mk/demo.sh $(BUILD)
