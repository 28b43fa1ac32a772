# SPDX-License-Identifier: GPL-2.0-only
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
COMPLETIONDIR ?= $(PREFIX)/share/bash-completion/completions

PAGE_NAMES := $(patsubst docs/man/%.scd,%,$(wildcard docs/man/*.1.scd))
PAGES := $(if $(shell command -v scdoc),$(PAGE_NAMES:%=$(BUILD)/man/%))
# NAME:PAGE, for each name that another's page describes.
SHARED_PAGES := st-trace-schedule:ft-trace-overheads st_trace:ft-trace-overheads st_show:st-dump \
	st_job_stats:st-job-stats ft-count-samples:ft-select-samples \
	ft-shuffle-truncate:ft-select-samples
PAGE_LINKS := $(foreach pair,$(SHARED_PAGES), \
	'$(DESTDIR)$(MANDIR)/man1/$(firstword $(subst :, ,$(pair))).1')

all: $(PAGES)

$(BUILD)/man/%: docs/man/%.scd
	@mkdir -p $(@D)
	scdoc <$< >$@

# A drop-in name may already be the original tool's, and is then left alone.
is_our_link = [ "$$(readlink "$(1)")" = preen ]

install: all
	install -D -m 755 $(BUILD)/preen '$(DESTDIR)$(BINDIR)/preen'
	@for link in $(DROP_INS:%='$(DESTDIR)$(BINDIR)/%'); do \
		if [ ! -e "$$link" ] || $(call is_our_link,$$link); then \
			ln -sf preen "$$link" || exit; \
		else \
			echo "Kept $$link, which is another program; remove it to get preen's"; \
		fi; \
	done
	install -D -m 644 completion/preen.bash '$(DESTDIR)$(COMPLETIONDIR)/preen'
ifeq ($(PAGES),)
	@echo 'Left out: the man pages (need scdoc)'
else
	install -d '$(DESTDIR)$(MANDIR)/man1'
	install -m 644 $(PAGES) '$(DESTDIR)$(MANDIR)/man1'
	for pair in $(SHARED_PAGES); do \
		ln -sf "$${pair#*:}.1" '$(DESTDIR)$(MANDIR)/man1/'"$${pair%:*}.1" || exit; \
	done
endif

uninstall:
	@for link in $(DROP_INS:%='$(DESTDIR)$(BINDIR)/%'); do \
		if $(call is_our_link,$$link); then rm "$$link" || exit; fi; \
	done
	rm -f '$(DESTDIR)$(BINDIR)/preen' '$(DESTDIR)$(COMPLETIONDIR)/preen' \
		$(PAGE_NAMES:%='$(DESTDIR)$(MANDIR)/man1/%') $(PAGE_LINKS)

# debhelper cleans and litters the tree that it builds in, so it gets a copy.
deb:
	rm -rf $(BUILD)/deb
	mkdir -p $(BUILD)/deb/preen
	cp -r Makefile *.md bpf completion debian docs include kmod mk userspace $(BUILD)/deb/preen
	cd $(BUILD)/deb/preen && env -u MAKEFLAGS -u BUILD dpkg-buildpackage --build=binary --no-sign
	rm -rf $(BUILD)/deb/preen
	@ls $(BUILD)/deb/*.deb

.PHONY: install uninstall deb
