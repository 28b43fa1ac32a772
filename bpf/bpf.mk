# SPDX-License-Identifier: GPL-2.0-only
# The eBPF programs, embedded in preen as a skeleton.
BPF_MACHINE := $(shell $(CC) -dumpmachine)
BPF_ORDER := $(if $(shell $(CC) -dM -E -x c /dev/null | grep '__BYTE_ORDER__.*BIG'),eb,el)
BPF_CFLAGS := -target bpf$(BPF_ORDER) -mcpu=v3 -O2 -g -Iinclude -ffile-prefix-map=$(CURDIR)=. \
	-idirafter /usr/include/$(shell $(CC) -print-multiarch) \
	-DSTORES_ARE_ORDERED=$(if $(filter x86_64% s390x%,$(BPF_MACHINE)),1,0)

GENERATED += $(BUILD)/bpf/probes.skel.h

$(BUILD)/bpf/probes.full.o: bpf/probes.bpf.c $(wildcard bpf/*.h include/preen/*.h)
	@mkdir -p $(@D)
	$(CLANG) $(BPF_CFLAGS) $(WARNINGS) -c -o $@ $<

# Linking keeps the BTF and leaves the DWARF behind.
$(BUILD)/bpf/probes.o: $(BUILD)/bpf/probes.full.o
	$(BPFTOOL) gen object $@ $<

$(BUILD)/bpf/probes.skel.h: $(BUILD)/bpf/probes.o
	{ echo '/* NOLINTBEGIN */' && $(BPFTOOL) gen skeleton $< name probes && \
		echo '/* NOLINTEND */'; } >$@
