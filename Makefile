# `make setup demo` and `make setup test` are the two commands to know; docs/development.md has the rest.

BUILD ?= build
PREFIX ?= /usr/local
# With conda-forge's toolchain, for glibc 2.28. Packages use it, and so does `setup` as a fallback.
PORTABLE ?= $(shell test -e $(CONDA)/default && echo yes)
CONDA := $(abspath .deps/conda)
LLVM_CONFIG ?= $(if $(PORTABLE),$(CONDA)/bin/llvm-config,llvm-config-22)
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O1
PYTHON ?= .deps/venv/bin/python
# The tests and benchmarks use this compiler; name a prebuilt one to skip building.
PYK2CUBIN ?= $(BUILD)/pyk2cubin

SOURCES := $(sort $(shell find cmd codegen compiler frontend typeinfer -name '*.c'))
# C++ only adapts the libraries for JSON, TOML and the names of characters.
ADAPTERS := $(sort $(shell find compiler frontend -name '*.cpp'))
EMBEDDED := $(sort $(shell find runtime -name pyk2cubin -prune -o \( -name '*.h' -o -name '*.hpp' -o -name '*.py' \) -print))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o) $(ADAPTERS:%.cpp=$(BUILD)/%.o) $(BUILD)/embedded.o \
	$(EXTRA_SOURCES:%.c=$(BUILD)/%.o)
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
FUZZERS := source signature npy
GENERATORS := $(patsubst tests/%/__main__.py,%,$(wildcard tests/random_*/__main__.py))
# For each libFuzzer target, and for each generator.
MINUTES ?= 20
PROGRAMS ?= 5000

# These are expanded only when a recipe runs, which is after `setup` has installed LLVM.
LANGUAGE = -std=c11 -D_GNU_SOURCE $(INCLUDES)
INCLUDES = -I. -isystem $(LLVM_INCLUDE) -isystem $(LLVM_INCLUDE)/polly
WARNINGS = -Wall -Wextra -Werror
LLVM_INCLUDE = $(eval LLVM_INCLUDE := $(shell $(LLVM_CONFIG) --includedir))$(LLVM_INCLUDE)
LLVM_LIBS = -L$(shell $(LLVM_CONFIG) --libdir) $(shell $(LLVM_CONFIG) --link-static --libs \
	nvptx x86codegen aarch64codegen passes linker bitreader)
# Static, and not position-independent: both shorten start-up, which is much of a small compile.
LINK = -B$(shell $(LLVM_CONFIG) --bindir) -fuse-ld=lld -no-pie -Wl,--gc-sections -static-libgcc -pthread \
	-Wl,--export-dynamic-symbol=fatal_start_thread
LIBS = $(OWN_LIBS) -Wl,-Bstatic -lstdc++ -lz -lzstd -Wl,-Bdynamic -ldl -lrt -lm
# Polly's build of isl needs no GMP. conda-forge has these three only as shared libraries, which then
# go into lib/pyk2cubin, beside the folder of the compiler.
OWN_LIBS = $(if $(PORTABLE),$(BUNDLED),$(shell $(LLVM_CONFIG) --libdir)/libPollyISL.a -l:libutf8proc.a -l:libffi.a)
BUNDLED = $(CONDA)/lib/libisl.so.23 $(CONDA)/lib/libutf8proc.so.3 $(CONDA)/lib/libffi.so.8
ifeq ($(origin CC),default)
CC = $(if $(PORTABLE),$(CONDA)/bin/gcc,cc)
CXX = $(if $(PORTABLE),$(CONDA)/bin/g++,g++)
endif

# Beside $(BUILD), since the compiler finds runtime/ and .deps/ from its own place.
SANITIZED := $(BUILD)-sanitized
PACKAGED := build-portable
FUZZING := $(BUILD)-fuzz
CLANG ?= clang-22
SANITIZE = -O1 -gline-tables-only -fsanitize=address,undefined -fno-sanitize-recover=all \
	-Wno-missing-field-initializers
FUZZ = -fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth \
	-fsanitize-address-use-after-return=never \
	-DFUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
# The counters are in mapped files, so a process that is killed counts too.
COVERAGE = -fprofile-instr-generate=$(abspath $(SANITIZED))/profiles/%8m.profraw -fprofile-continuous \
	-fcoverage-mapping -fprofile-update=atomic

.PHONY: all setup demo test test-gpu test-install bench lint format install uninstall clean \
	portable portable-compiler dist deb wheel \
	sanitized test-sanitized test-sanitized-quick fuzzers fuzz $(FUZZERS:%=fuzz-%) $(GENERATORS:random_%=fuzz-%)
.DELETE_ON_ERROR:

all: $(BUILD)/pyk2cubin

setup:
	@OWN_LLVM="$(filter-out file,$(origin LLVM_CONFIG))" tools/setup.sh $(filter lint format test% fuzz% sanitized,$(MAKECMDGOALS))

# When `setup` is among the goals, everything else waits for it, also under -j.
AFTER_SETUP := $(filter setup,$(MAKECMDGOALS))

$(BUILD)/pyk2cubin: $(OBJECTS)
	@echo "  LINK $@"
	@$(CC) $(CFLAGS) $(LDFLAGS) $(LINK) -o $@ $^ $(LLVM_LIBS) $(LIBS)
	@$(if $(PORTABLE),install -D -m 644 -t $(@D)/../lib/pyk2cubin $(BUNDLED))
	@$(if $(PORTABLE),$(CONDA)/bin/patchelf --set-rpath '$$ORIGIN/../lib/pyk2cubin' $@)

$(BUILD)/%.o: %.c | $(AFTER_SETUP)
	@echo "  CC   $<"
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(WARNINGS) $(CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/%.o: %.cpp | $(AFTER_SETUP)
	@echo "  CXX  $<"
	@mkdir -p $(@D)
	@$(CXX) -std=c++17 $(INCLUDES) $(WARNINGS) $(CXXFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/embedded.o: tools/embed.sh $(EMBEDDED) | $(AFTER_SETUP)
	@mkdir -p $(@D)
	@tools/embed.sh $(EMBEDDED) | $(CC) $(LANGUAGE) -x c -c - -o $@

$(BUILD)/tests/unit/%: tests/unit/%.c $(filter $(BUILD)/compiler/% $(BUILD)/tests/%,$(OBJECTS)) \
		$(BUILD)/embedded.o
	@mkdir -p $(@D)
	@$(CC) $(LANGUAGE) $(CFLAGS) $(LDFLAGS) -MMD -MP -o $@ $(filter %.c %.o,$^) -L$(shell $(LLVM_CONFIG) --libdir) $(OWN_LIBS) -lcmocka -lstdc++ -pthread -lm

WRAPPED := file_read is_file is_folder spend arena_within # by tests/fuzz/harness.c

$(FUZZERS:%=$(BUILD)/fuzz-%): $(BUILD)/fuzz-%: $(BUILD)/tests/fuzz/%.o \
		$(filter-out $(BUILD)/cmd/main.o,$(OBJECTS))
	@echo "  LINK $@"
	@$(CC) $(CFLAGS) -fsanitize=fuzzer $(LINK) $(WRAPPED:%=-Wl,--wrap=%) \
		-o $@ $^ $(LLVM_LIBS) $(LIBS)

$(BUILD)/fuzz-source: $(BUILD)/tests/fuzz/mutator.o
$(BUILD)/tests/fuzz/mutator.o: override CFLAGS += -fno-sanitize=fuzzer-no-link

demo: $(PYK2CUBIN)
	@$(MAKE) --no-print-directory -C examples/saxpy run CC="$(CC)" PYK2CUBIN=$(abspath $(PYK2CUBIN)) BUILD=$(abspath $(BUILD))/demo

test: $(PYK2CUBIN) $(UNIT_TESTS)
	@$(PYTHON) tests/run.py $(addprefix --stubs ,$(STUBS)) $(PYK2CUBIN) $(addprefix --unit ,$(UNIT_TESTS)) $(ONLY)

SANITIZED_UNIT_TESTS := $(UNIT_TESTS:$(BUILD)/%=$(SANITIZED)/%)

# A program warns if it finds the profiles of an earlier build.
sanitized: | $(AFTER_SETUP)
	@rm -rf $(SANITIZED)/profiles
	@$(MAKE) --no-print-directory BUILD=$(SANITIZED) CC="$(CLANG)" CFLAGS="$(SANITIZE) $(COVERAGE)" \
		EXTRA_SOURCES=tests/sanitizer_options.c $(SANITIZED)/pyk2cubin $(SANITIZED_UNIT_TESTS)

# What the sanitizers watch is the compiler, so this leaves out most of what only runs its output.
test-sanitized-quick: sanitized
	@$(PYTHON) tests/run.py --no-launches $(SANITIZED)/pyk2cubin \
		$(addprefix --unit ,$(SANITIZED_UNIT_TESTS)) errors/ unit/ kernels/ tools/frontend/

# Only a run of every test says anything about coverage.
test-sanitized: sanitized
	@$(PYTHON) tests/run.py $(addprefix --stubs ,$(STUBS)) $(SANITIZED)/pyk2cubin \
		$(addprefix --unit ,$(SANITIZED_UNIT_TESTS)) $(ONLY)
	@$(if $(ONLY),,$(PYTHON) tools/line_coverage.py --llvm $(shell $(LLVM_CONFIG) --bindir) \
		$(SANITIZED)/profiles $(SANITIZED)/pyk2cubin $(SANITIZED_UNIT_TESTS))

fuzzers: | $(AFTER_SETUP)
	@$(MAKE) --no-print-directory BUILD=$(FUZZING) CC="$(CLANG)" \
		CFLAGS="$(SANITIZE) $(FUZZ)" \
		EXTRA_SOURCES="tests/sanitizer_options.c tests/fuzz/harness.c" \
		$(FUZZERS:%=$(FUZZING)/fuzz-%)

$(FUZZERS:%=fuzz-%): fuzz-%: fuzzers
	@$(PYTHON) tests/fuzz/run.py $* $(FUZZING) --minutes $(MINUTES) $(addprefix --corpus ,$(CORPUS))

# One after another, since each wants the cores, and on past a failure.
fuzz: $(PYK2CUBIN) fuzzers
	@status=0; for target in $(FUZZERS:%=fuzz-%) $(GENERATORS:random_%=fuzz-%); do \
		$(MAKE) --no-print-directory $$target || status=1; done; exit $$status

$(GENERATORS:random_%=fuzz-%): fuzz-%: $(PYK2CUBIN)
	@PYTHONPATH=tests $(PYTHON) -m random_$* $(PYK2CUBIN) --count $(PROGRAMS)

test-gpu: $(PYK2CUBIN)
	@$(PYTHON) tests/run.py --target cuda $(PYK2CUBIN) $(ONLY)

# Builds a fresh clone, so it takes minutes.
test-install: $(PYK2CUBIN) portable
	@$(PYTHON) tests/install.py $(PYK2CUBIN) $(ONLY)

install: $(PYK2CUBIN)
	@tools/package.sh install $(PYK2CUBIN) "$(DESTDIR)$(PREFIX)"
	@[ -n "$(DESTDIR)" ] || tools/package.sh toolkit $(PYK2CUBIN) "$(PREFIX)"

uninstall:
	@tools/package.sh uninstall $(PYK2CUBIN) "$(DESTDIR)$(PREFIX)"

portable: | $(AFTER_SETUP)
	@tools/setup.sh portable
	@$(MAKE) --no-print-directory portable-compiler

portable-compiler:
	@$(MAKE) --no-print-directory PORTABLE=yes BUILD=$(PACKAGED) CC=$(CONDA)/bin/gcc CXX=$(CONDA)/bin/g++ \
		LLVM_CONFIG=$(CONDA)/bin/llvm-config CFLAGS=-O2 $(PACKAGED)/pyk2cubin

dist deb: portable
	@tools/package.sh $@ $(PACKAGED)/pyk2cubin $(BUILD)

wheel: portable
	@$(PYTHON) tools/packaging/backend.py $(PACKAGED)/pyk2cubin $(BUILD)

bench: $(PYK2CUBIN)
	@$(PYTHON) bench/run.py $(PYK2CUBIN) $(ONLY)

FILES = $(shell find cmd codegen compiler frontend typeinfer runtime tests examples bench tools \
	-name build -prune -o \( -name '*.[ch]' -o -name '*.[ch]pp' -o -name '*.py' \) -print)

lint: $(PYK2CUBIN)
	@PYTHON=$(PYTHON) tools/lint.sh $(PYK2CUBIN) $(BUILD)/lint "$(LANGUAGE)" $(FILES)

format: | $(AFTER_SETUP)
	@clang-format-22 -i $(filter %.c %.h %.cpp %.hpp,$(FILES))
	@$(PYTHON) -m ruff format --quiet

clean:
	rm -rf $(BUILD) $(SANITIZED) $(FUZZING) $(PACKAGED) lib

-include $(OBJECTS:.o=.d) $(UNIT_TESTS:=.d) $(wildcard $(BUILD)/tests/fuzz/*.d)
