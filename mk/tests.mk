# SPDX-License-Identifier: GPL-2.0-only
# Unit tests, fuzz targets and the tools that tests and benchmarks run, all found by wildcard.
UNIT_SOURCES := $(wildcard tests/unit/*_test.c)
FUZZ_SOURCES := $(wildcard tests/fuzz/*_fuzz.c)
TOOL_SOURCES := $(wildcard tests/tools/*.c)
SUPPORT_SOURCES := $(wildcard tests/support/*.c)
LIBRARY_SOURCES := $(filter-out userspace/cli/main.c,$(SOURCES))

UNIT_TESTS := $(UNIT_SOURCES:tests/%.c=$(BUILD)/%)
FUZZERS := $(FUZZ_SOURCES:tests/%.c=$(BUILD)/%)
TOOLS := $(TOOL_SOURCES:tests/%.c=$(BUILD)/%)

TEST_CFLAGS := $(PREEN_CFLAGS) -Itests
SANITIZE := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined -fno-sanitize-recover=all

unit-tests: $(UNIT_TESTS)
fuzzers: $(FUZZERS)
tools: $(TOOLS)

# The program under ThreadSanitizer, in $(BUILD)/tsan.
tsan:
	$(MAKE) --no-print-directory BUILD='$(BUILD)/tsan' WITHOUT='bpf elf' REPORT_LEFT_OUT= \
		CFLAGS='-O1 -g -fsanitize=thread -include tests/support/tsan_stdio.h' programs

run-%_test: $(BUILD)/unit/%_test
	$<

# Unit tests and fuzz targets link every object, so that commands and exports register themselves.
# Support code comes from an archive, so that only those who use cmocka need it.
$(UNIT_TESTS): $(BUILD)/%: $(BUILD)/asan/tests/%.o $(LIBRARY_SOURCES:%.c=$(BUILD)/asan/%.o) \
		$(BUILD)/asan/support.a
	@mkdir -p $(@D)
	$(CC) $(SANITIZE) $(LDFLAGS) -o $@ $^ -lcmocka $(LIBS)

$(FUZZERS): $(BUILD)/%: $(BUILD)/cover/tests/%.o $(LIBRARY_SOURCES:%.c=$(BUILD)/cover/%.o) \
		$(BUILD)/cover/support.a
	@mkdir -p $(@D)
	$(CLANG) $(SANITIZE) -fsanitize=fuzzer $(LDFLAGS) -o $@ $^ -lcmocka $(LIBS)

$(TOOLS): $(BUILD)/%: $(BUILD)/tests/%.o $(BUILD)/support.a $(BUILD)/preen.a
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed $(LIBS)

$(BUILD)/preen.a: $(LIBRARY_SOURCES:%.c=$(BUILD)/%.o) $(BUILD)/sources
$(BUILD)/support.a: $(SUPPORT_SOURCES:%.c=$(BUILD)/%.o)
$(BUILD)/asan/support.a: $(SUPPORT_SOURCES:%.c=$(BUILD)/asan/%.o)
$(BUILD)/cover/support.a: $(SUPPORT_SOURCES:%.c=$(BUILD)/cover/%.o)
$(BUILD)/%.a:
	@mkdir -p $(@D) && rm -f $@
	$(AR) qcs $@ $(filter %.o,$^)

$(BUILD)/tests/%.o: PREEN_CFLAGS := $(TEST_CFLAGS)

$(BUILD)/asan/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(TEST_CFLAGS) $(CPPFLAGS) $(SANITIZE) -MMD -MP -c -o $@ $<

$(BUILD)/cover/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CLANG) $(TEST_CFLAGS) $(CPPFLAGS) $(SANITIZE) -fsanitize=fuzzer-no-link -MMD -MP -c -o $@ $<

TEST_SOURCES := $(UNIT_SOURCES) $(FUZZ_SOURCES) $(TOOL_SOURCES) $(SUPPORT_SOURCES)

.PHONY: unit-tests fuzzers tools tsan
-include $(TEST_SOURCES:%.c=$(BUILD)/%.d)
-include $(foreach kind,asan cover,$(patsubst %.c,$(BUILD)/$(kind)/%.d,$(SOURCES) $(TEST_SOURCES)))
