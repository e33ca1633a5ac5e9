# Debian and Ubuntu packages, and the demo.

BUILD_PACKAGES := gcc make pkg-config libc6-dev libsqlite3-dev libzstd-dev zlib1g-dev \
	libdeflate-dev liblzma-dev libdw-dev libelf-dev libiberty-dev libtraceevent-dev \
	libpfm4-dev libxxhash-dev scdoc
TEST_PACKAGES := libcmocka-dev python3-pytest sqlite3 zstd xxhash g++ binutils
# Tests that need one of these skip without it. perf's package differs by distribution.
CI_PACKAGES := clang lld libclang-rt-dev clang-format clang-tidy shellcheck flake8 mypy git \
	linux-perf dwz xz-utils debuginfod libc6-dbg nodejs rustc
BENCH_PACKAGES := linux-perf time python3-pyside2.qtsql libqt5sql5-sqlite

.PHONY: deps deps-ci deps-bench demo

deps:
	sh mk/install-packages.sh $(BUILD_PACKAGES) $(TEST_PACKAGES)

deps-ci: deps
	sh mk/install-packages.sh $(CI_PACKAGES)

deps-bench: deps
	sh mk/install-packages.sh $(BENCH_PACKAGES)

# `make -j deps demo` must install before it compiles.
ifneq ($(filter deps deps-ci deps-bench,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

demo: $(BUILD)/pconv
	@sh mk/demo.sh $(BUILD)
