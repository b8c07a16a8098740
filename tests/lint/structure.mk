# The checks of the tree as a whole, which `make lint` includes unless it is given FILES.
.PHONY: lint-structure lint-layers lint-signal-safety lint-links
lint-structure: lint-signal-safety lint-layers lint-links
lint-links:
	@$(srcdir)/tests/lint/links $(srcdir)
lint-layers: all
	@$(srcdir)/tests/lint/layers $(srcdir) obj
lint-signal-safety: lib/libmemtrace.so
	@[ "$$(uname -m)" != x86_64 ] || $(srcdir)/tests/lint/signal_safety $<
lint: $(if $(FILES),,lint-structure)
