VERSION = 0.3.0
PREFIX = /usr/local
BUILD = build
CFLAGS ?= -O3 -g
BLAS_LIBRARY = libopenblas.so.0
PEERS = $(BUILD)/peers
FUZZ_SECONDS = 300

# For clang: whole-number constants are enums, and a loop that it cannot vectorise is still right.
WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wno-enum-float-conversion -Wno-pass-failed
# Fused multiply-adds would make the draws depend on which clone of a loop runs; only ctbn-expm has them.
CONTRACT = off
BASE_FLAGS = -std=c11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -DBLAS_LIBRARY='"$(BLAS_LIBRARY)"' \
	-Ilib -fopenmp -ftree-vectorize -fno-math-errno -fno-trapping-math -ffp-contract=$(CONTRACT) $(WARNINGS)
LINK = $(CC) -fopenmp $(CFLAGS) $(LDFLAGS) -o $@ $^ -lcsv -lpcre2-8 -lutf8proc -ldl -lm $(TOOL_LIBS) $(LDLIBS)
SANITIZE = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all

TOOLS = $(patsubst cmd/%/main.c,%,$(wildcard cmd/*/main.c))
UNITS = $(patsubst tests/unit/%.c,$(BUILD)/unit/%,$(wildcard tests/unit/*.c))
FUZZERS = model expression market trajectory evidence matrix points import tree dates
C_FILES := $(sort $(shell find lib cmd tests -name '*.[ch]'))
SHELL_FILES = .ci/run $(wildcard share/*.sh share/*.bash tests/*.bats tests/*.bash tests/*/*.sh)
SHARED = $(shell find share -type f ! -path '*/out/*' ! -path '*/__pycache__/*' ! -path '*/pictures/*' ! -name deps.sh)
objects = $(patsubst %.c,$(BUILD)/%.o,$(filter-out $2,$(filter $1/%.c,$(C_FILES))))
# A tool includes its own files from its own folder; a test may take from any tool.
includes = $(addprefix -I,$(if $(filter tests/%,$1),$(wildcard cmd/*),cmd/$(word 2,$(subst /, ,$1))))

.PHONY: all deps demo test test-long test-sanitized test-peers bench lint fuzz install uninstall dist clean
.DELETE_ON_ERROR:
.SECONDEXPANSION:

all: $(TOOLS:%=$(BUILD)/bin/%)

deps:
	share/deps.sh install

# Everything that compiles waits for this, and it waits for deps when that was asked for.
$(BUILD)/checked: | $(filter deps,$(MAKECMDGOALS))
	@CC='$(CC)' CPPFLAGS='$(CPPFLAGS)' LDFLAGS='$(LDFLAGS)' BLAS_LIBRARY='$(BLAS_LIBRARY)' share/deps.sh check
	@mkdir -p $(BUILD)/bin $(BUILD)/unit
	@touch $@

$(BUILD)/bin/ctbn-expm $(BUILD)/fuzzer: TOOL_LIBS = -lamd
$(BUILD)/bin/ctbn-fit: TOOL_LIBS = -lnlopt
$(BUILD)/cmd/ctbn-expm/%.o: CONTRACT = fast
$(BUILD)/%.o: %.c Makefile | $(BUILD)/checked
	@mkdir -p $(@D)
	$(CC) $(BASE_FLAGS) $(call includes,$<) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/libctbn.a: $(call objects,lib)
	rm -f $@
	$(AR) rcs $@ $^

$(TOOLS:%=$(BUILD)/bin/%): $(BUILD)/bin/%: $$(call objects,cmd/$$*) $(BUILD)/libctbn.a
	$(LINK)

$(UNITS): $(BUILD)/unit/%: $(BUILD)/tests/unit/%.o $(call objects,cmd/rsample,%/main.c) \
	    $(BUILD)/cmd/ctbn-expm/matrix/cgroup.o $(BUILD)/libctbn.a
	$(LINK)

-include $(wildcard $(patsubst %.c,$(BUILD)/%.d,$(filter %.c,$(C_FILES))))

demo test test-long test-peers bench: export PATH := $(abspath $(BUILD))/bin:$(PATH)
demo test test-long test-peers bench: all

demo:
	ctbn-amalgamate share/models/weather.ctbn | ctbn-expm
	ctbn-sample -n 5 --seed 1 share/models/weather.ctbn | ctbn-posterior
	rsample --kde share/examples/rejection/demo-data.txt --bw-factor 0.48 --proposal normal:0,1.1 -n 200 | ctbn-plot

test: $(UNITS)
	BUILD='$(abspath $(BUILD))' bats --filter-tags '!long' tests

test-long:
	BUILD='$(abspath $(BUILD))' bats --filter-tags long tests

test-sanitized:
	SANITIZED=1 ASAN_OPTIONS=exitcode=99:allocator_may_return_null=1 UBSAN_OPTIONS=exitcode=99 \
	    $(MAKE) test BUILD=$(BUILD)/sanitized CFLAGS='$(SANITIZE)'

$(PEERS)/bin/python:
	micromamba create -y -q -p $(abspath $(PEERS)) -c conda-forge pyagrum scipy mpmath r-msm

test-peers: $(PEERS)/bin/python
	PYTHONPATH=share $(PEERS)/bin/python -B -m unittest discover -v -s tests/peers

bench: $(PEERS)/bin/python
	PYTHONPATH=tests/peers $(PEERS)/bin/python -B tests/bench/bench.py $(ONLY)

lint: $(patsubst %,%.tidy,$(filter %.c,$(C_FILES)))
	clang-format --dry-run -Werror $(C_FILES)
	@awk -f tests/layers.awk $(C_FILES) | tsort >/dev/null
	shellcheck -x $(SHELL_FILES)
	mandoc -Tlint -Wwarning man/*.[157]

%.tidy: %
	@clang-tidy --quiet $< -- $(BASE_FLAGS) $(call includes,$<) 2>/dev/null

# Each parser is fuzzed in a process that survives its errors: see tests/fuzz/fuzz.c. The pointer
# check is off as clang counts NULL + 0, the end of an empty array, as an overflow.
fuzz:
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link -fno-sanitize=pointer-overflow' $(FUZZERS:%=fuzz-%)

$(BUILD)/fuzzer: $(BUILD)/tests/fuzz/fuzz.o $(call objects,cmd/ctbn-expm,%/main.c) \
	    $(call objects,cmd/rsample,%/main.c %/output.c) $(call objects,cmd/ctbn-import,%/main.c) \
	    $(BUILD)/cmd/ctbn-tidy/dates.o $(BUILD)/libctbn.a
	$(LINK) -fsanitize=fuzzer -Wl,--wrap=fail,--wrap=fail_at,--wrap=pattern_anchored,--wrap=pattern_search,--wrap=pattern_match

fuzz-%: $(BUILD)/fuzzer
	mkdir -p $(BUILD)/corpus/$*
	PARSER=$* $< -max_total_time=$(FUZZ_SECONDS) -max_len=2000 -timeout=20 -detect_leaks=0 -close_fd_mask=1 -verbosity=0 -print_funcs=0 \
	    -print_final_stats=1 -artifact_prefix=$(BUILD)/$*- $(BUILD)/corpus/$* tests/fuzz/seeds/$*

# Not every shell expands the ~ in PREFIX=~/.local.
home = $(if $(filter ~ ~/%,$(firstword $1)),$(subst @~,$(HOME),@$1),$1)
TOP = $(call home,$(DESTDIR))$(call home,$(PREFIX))
DATA = $(TOP)/share
install: all
	install -D -t '$(TOP)/bin' $(TOOLS:%=$(BUILD)/bin/%)
	for n in 1 5 7; do install -D -m 644 -t '$(DATA)'/man/man$$n man/*.$$n || exit; done
	for f in $(SHARED:share/%=%); do install -D -m 644 share/$$f '$(DATA)'/ctbn/$$f || exit; done
	for t in $(TOOLS); do install -D -m 644 share/completion.bash '$(DATA)'/bash-completion/completions/$$t || exit; done

uninstall:
	for t in $(TOOLS); do rm -f '$(TOP)'/bin/$$t '$(DATA)'/bash-completion/completions/$$t; done
	for p in $(notdir $(wildcard man/*.[157])); do rm -f '$(DATA)'/man/man$${p##*.}/$$p; done
	for f in $(SHARED:share/%=%); do rm -f '$(DATA)'/ctbn/$$f; done
	[ ! -d '$(DATA)/ctbn' ] || find '$(DATA)/ctbn' -type d -empty -delete

dist:
	mkdir -p $(BUILD)
	tar czf $(BUILD)/ctbn-$(VERSION).tar.gz --sort=name --owner=0 --group=0 --exclude=out --exclude=__pycache__ \
	    --transform 's,^,ctbn-$(VERSION)/,' Makefile README.md cmd lib man share tests .ci .clang-format .clang-tidy .ruff.toml

clean:
	rm -rf $(BUILD)
