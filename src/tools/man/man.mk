# Documentation that the programs write of themselves: the manual pages, and the page of settings.
ifeq ($(HAVE_TOOLS),yes)
INSTALLED += share/man/man1

share/man/man1: $(srcdir)/src/tools/man/write_pages.py $$(TOOLS)
	$(call step,GEN) rm -rf $@ && mkdir $@ && $(PYTHON) $< $(VERSION) $@ $(TOOLS) || \
		{ rm -rf $@; exit 1; }

.PHONY: docs
docs: bin/memtrace
	bin/memtrace settings --markdown >$(srcdir)/docs/user/settings.md
endif
