# SPDX-License-Identifier: GPL-2.0-only
VERSION := 0.1.0
BUILD ?= build
CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Wno-unused-parameter
PREEN_CPPFLAGS := -Iinclude -Iuserspace -I$(BUILD) -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 \
	-DPREEN_VERSION='"$(VERSION)"'
LDLIBS := -ljansson -luring -lbpf -lelf -lsqlite3 -lm -pthread

SOURCES := $(wildcard userspace/*/*.c userspace/*/*/*.c)
OBJECTS := $(SOURCES:%.c=$(BUILD)/%.o)
DROP_INS := ftcat ftsort ft-trace-overheads st-trace-schedule st_trace

all: $(BUILD)/preen $(DROP_INS:%=$(BUILD)/%)

$(BUILD)/preen: $(OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(DROP_INS:%=$(BUILD)/%):
	@mkdir -p $(@D)
	ln -sf preen $@

$(BUILD)/%.o: %.c
	@mkdir -p $(@D)
	$(CC) -std=gnu11 $(WARNINGS) $(PREEN_CPPFLAGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

clean:
	rm -rf $(BUILD)

.PHONY: all clean
-include $(OBJECTS:.o=.d)
