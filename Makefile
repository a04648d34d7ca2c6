VERSION = 0.1.0
PREFIX = /usr/local
BUILD = build
CFLAGS ?= -O3 -g

WARNINGS = -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes \
	-Wmissing-prototypes -Wvla -Wno-missing-field-initializers
BASE_CFLAGS = -std=c11 -D_GNU_SOURCE -DVERSION='"$(VERSION)"' -DBLAS_LIBRARY='"libopenblas.so.0"' -Ilib -fopenmp -fno-math-errno \
	-fno-trapping-math -ffp-contract=$(CONTRACT) $(WARNINGS)
CONTRACT = off
LIBS = -lcsv -lpcre2-8 -lm

TOOLS = $(patsubst cmd/%/main.c,%,$(wildcard cmd/*/main.c))
objects = $(patsubst %.c,$(BUILD)/%.o,$(wildcard $1/*.c))
all: $(TOOLS:%=$(BUILD)/bin/%)
$(BUILD)/cmd/ctbn-expm/%.o: CONTRACT = fast
$(BUILD)/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(BASE_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<
$(BUILD)/libctbn.a: $(call objects,lib)
	rm -f $@
	$(AR) rcs $@ $^
.SECONDEXPANSION:
$(TOOLS:%=$(BUILD)/bin/%): $(BUILD)/bin/%: $$(call objects,cmd/$$*) $(BUILD)/libctbn.a
	@mkdir -p $(@D)
	$(CC) -fopenmp $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LIBS) $(LDLIBS)
-include $(wildcard $(BUILD)/*/*.d $(BUILD)/*/*/*.d)
