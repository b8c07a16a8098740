# The checks of the tree as a whole, which `make lint` includes unless it is given FILES.
.PHONY: lint-structure
lint-structure: lib/libmemtrace.so
	@$(srcdir)/tests/lint/layers
	@cd $(srcdir) && flake8 tests/lint/signal_safety
	@[ "$$(uname -m)" != x86_64 ] || $(srcdir)/tests/lint/signal_safety $<
lint: $(if $(FILES),,lint-structure)
