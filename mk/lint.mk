# SPDX-License-Identifier: GPL-2.0-only
# For scripts/lint: $(LINT)/FILE.ok is made once FILE has passed, so only changes are checked again.
LINT := $(BUILD)/lint
FORMAT := clang-format --dry-run --Werror
# The analyzer follows fewer paths through each function than by default, which would take minutes.
TIDY := clang-tidy --quiet $(addprefix --extra-arg=,-fno-caret-diagnostics \
	-Xclang -analyzer-config -Xclang max-nodes=20000)

define passed
@mkdir -p $(@D) && touch $@
endef

$(LINT)/%.h.ok: %.h .clang-format
	$(FORMAT) $<
	$(passed)

$(LINT)/%.c.ok: %.c .clang-format .clang-tidy | $(GENERATED)
	@mkdir -p $(@D)
	$(FORMAT) $<
	$(CC) $(TEST_CFLAGS) -O2 -Werror -MMD -MP -MT $@ -MF $(@:.ok=.d) -S -o /dev/null $<
	$(TIDY) $< -- $(TEST_CFLAGS)
	$(passed)

$(LINT)/bpf/%.c.ok: bpf/%.c .clang-format .clang-tidy $(wildcard bpf/*.h include/preen/*.h)
	$(FORMAT) $<
	$(CLANG) $(BPF_CFLAGS) $(WARNINGS) -Werror -fsyntax-only $<
	$(TIDY) $< -- $(BPF_CFLAGS)
	$(passed)

# Kernel code is checked a module at a time.
define check_module
$(LINT)/$(1)/%.c.ok: $(1)/%.c .clang-format $(LINT)/$(1).module
	$$(FORMAT) $$<
	$$(passed)

$(LINT)/$(1).module: .clang-tidy $(wildcard $(1)/*.[ch] include/preen/*.h)
	scripts/lint-module $(1) $(TIDY)
	$$(passed)
endef
$(foreach module,kmod tests/vm/driver,$(eval $(call check_module,$(module))))

$(LINT)/%.ok: % .shellcheckrc
	shellcheck --format=gcc $<
	$(passed)

-include $(patsubst %,$(LINT)/%.d,$(SOURCES) $(TEST_SOURCES))
