# SPDX-License-Identifier: GPL-2.0-only
# The optional parts. Each is a set of files, linked if its probe builds and WITHOUT omits its name.
PARTS := uring bpf elf sql archive tracecmd
CLANG ?= clang
# Ubuntu's /usr/sbin/bpftool works only if the tools of the running kernel are installed.
BPFTOOL ?= $(firstword $(wildcard /usr/lib/linux-tools/*/bpftool /usr/sbin/bpftool) bpftool)

# $(call links,HEADER,SYMBOL,LIBRARIES) is a command that succeeds if a user of SYMBOL builds.
links = echo 'int main(void) { return *(volatile char *)$(2); }' | \
	$(CC) $(CPPFLAGS) $(LDFLAGS) -D_GNU_SOURCE -include $(1) -x c -o /dev/null - $(3)

uring_title := the io_uring engine (needs liburing 2.3)
uring_sources := userspace/record/engine_uring.c
uring_libs := -luring
uring_probe = $(call links,liburing.h,io_uring_get_events,$(uring_libs))

bpf_title := the eBPF source (needs libbpf 1.0, clang and bpftool)
bpf_sources := userspace/record/bpf/%
bpf_libs := -lbpf
bpf_probe = $(call links,bpf/libbpf.h,libbpf_bpf_prog_type_str,$(bpf_libs)) && \
	command -v '$(CLANG)' && '$(BPFTOOL)' version

elf_title := list --elf (needs libelf)
elf_sources := $(wildcard userspace/*/elf_*.c userspace/*/*_elf.c)
elf_libs := -lelf
elf_probe = $(call links,gelf.h,elf_getshdrstrndx,$(elf_libs))

sql_title := the sql command (needs SQLite 3.38)
sql_sources := userspace/sql/% userspace/cli/sql.c
sql_libs := -lsqlite3
sql_probe = $(call links,sqlite3.h,sqlite3_vtab_rhs_value,$(sql_libs))

archive_title := packed inputs (needs libarchive 3.4 and zlib)
archive_sources := userspace/input/%libarchive.c
# libarchive itself is loaded at run time, which a static binary cannot do.
archive_libs := -ldl -lz
archive_probe = $(call links,archive.h,archive_read_support_filter_zstd,-larchive $(archive_libs))

tracecmd_title := reading trace.dat (needs libtracecmd 1.3, libtraceevent and pkg-config)
tracecmd_sources := userspace/input/formats/ftrace_%
# It too is loaded at run time.
tracecmd_libs := -ldl
# Its header finds those of the other two libraries only by their own directories.
tracecmd_flags := $(patsubst -I%,-isystem %,$(shell pkg-config --cflags-only-I libtracecmd 2>/dev/null))
tracecmd_probe = $(call links,trace-cmd.h,tracecmd_iterate_events,$(tracecmd_flags) -ltracecmd \
	$(tracecmd_libs) -Xlinker --require-defined=tracecmd_get_cpustats)

FOUND := $(foreach part,$(filter-out $(WITHOUT),$(PARTS)), \
	$(shell { $($(part)_probe); } >/dev/null 2>&1 && echo $(part)))
LEFT_OUT := $(filter-out $(FOUND),$(PARTS))
LEFT_OUT_SOURCES := $(foreach part,$(LEFT_OUT),$($(part)_sources))
PART_FLAGS := $(foreach part,$(FOUND),$($(part)_flags))
PART_LIBS := $(foreach part,$(FOUND),$($(part)_libs))
REPORT_LEFT_OUT := $(foreach part,$(LEFT_OUT),echo 'Left out: $($(part)_title)';)

ifneq ($(filter bpf,$(FOUND)),)
-include bpf/bpf.mk
endif
