# `make demo` profiles tests/demo/heat.c and shows the report. Its files stay in demo/.
.PHONY: demo
demo: all
	@$(TEST_ENV) $(srcdir)/tests/demo/run $(STEPS)
