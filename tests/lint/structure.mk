# The checks of the tree as a whole, which `make lint` includes unless it is given FILES.
.PHONY: lint-structure lint-layers lint-signal-safety
lint-structure: lint-signal-safety lint-layers
lint-layers: all
	@$(srcdir)/tests/lint/layers $(srcdir) obj
lint-signal-safety: lib/libmemtrace.so
	@[ "$$(uname -m)" != x86_64 ] || $(srcdir)/tests/lint/signal_safety $<
lint: $(if $(FILES),,lint-structure)
