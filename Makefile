# SPDX-License-Identifier: GPL-2.0-only
# docs/building.md describes the targets and the variables.
VERSION := 0.2.0
BUILD ?= build
CFLAGS ?= -O2 -g
ifdef CROSS_COMPILE
CC := $(CROSS_COMPILE)gcc
endif

WARNINGS := -Wall -Wextra -Wno-unused-parameter
# Fused multiply-adds would give arm64 and s390x other percentiles than x86.
PREEN_CFLAGS := -std=gnu11 -ffp-contract=off $(WARNINGS) -Iinclude -Iuserspace -I$(BUILD) \
	-D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -D_TIME_BITS=64 -DPREEN_VERSION='"$(VERSION)"'
DROP_INS := ftcat ftsort ft-trace-overheads st-trace-schedule st_trace \
	ftdump ft2csv ft-sort-traces ft-extract-samples ft-combine-samples ft-count-samples \
	ft-select-samples ft-shuffle-truncate ft-compute-stats \
	st-dump st_show st-job-stats st_job_stats st-draw

all: programs
programs: $(BUILD)/preen $(DROP_INS:%=$(BUILD)/%)

include mk/parts.mk
PREEN_CFLAGS += $(PART_FLAGS)

SOURCES := $(filter-out $(LEFT_OUT_SOURCES),$(sort $(wildcard userspace/*/*.c userspace/*/*/*.c)))
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
LIBS := $(PART_LIBS) -ljansson -lm -pthread $(LDLIBS)

$(BUILD)/preen: $(OBJECTS) $(BUILD)/sources
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $(OBJECTS) $(LIBS)
	@$(REPORT_LEFT_OUT)

$(DROP_INS:%=$(BUILD)/%): | $(BUILD)/preen
	ln -sf preen $@

$(BUILD)/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(CC) $(PREEN_CFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

# Changes when a file or a part comes or goes, which no time stamp would show.
$(BUILD)/sources: FORCE
	@mkdir -p $(@D)
	@echo '$(SOURCES)' | cmp -s - $@ || echo '$(SOURCES)' >$@

clean:
	rm -rf $(BUILD)

include mk/install.mk mk/static.mk mk/tests.mk mk/lint.mk

.PHONY: all programs clean FORCE
.DELETE_ON_ERROR:
-include $(OBJECTS:.o=.d)
