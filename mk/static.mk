# SPDX-License-Identifier: GPL-2.0-only
# A self-contained binary for old boards, in $(BUILD)/static or $(BUILD)/static-TRIPLET.
STATIC_BUILD := $(BUILD)/static$(if $(CROSS_COMPILE),-$(notdir $(CROSS_COMPILE:-=)))

static:
	@cppflags='$(CPPFLAGS)' ldflags='$(LDFLAGS) -static'; \
	if ! $(call links,jansson.h,json_dumps,-static -ljansson) 2>/dev/null; then \
		jansson=$$(scripts/cross-jansson '$(CC)') || exit; \
		cppflags="$$cppflags -I$$jansson/include" ldflags="$$ldflags -L$$jansson/lib"; \
	fi; \
	$(MAKE) --no-print-directory BUILD='$(STATIC_BUILD)' WITHOUT='$(PARTS)' REPORT_LEFT_OUT= \
		CPPFLAGS="$$cppflags" LDFLAGS="$$ldflags" programs
	@echo 'Built $(STATIC_BUILD)/preen'

.PHONY: static
