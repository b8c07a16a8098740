# `make demo` profiles tests/e2e/demo/heat.c and shows the report. Its files stay in demo/.
.PHONY: demo
demo: all
	@$(TEST_ENV) $(srcdir)/tests/e2e/demo/run $(STEPS)
