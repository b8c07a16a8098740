# Real applications, which take too long for `make check`.
.PHONY: check-apps
check-apps: all
	@$(TEST_ENV) $(srcdir)/tests/run $(srcdir)/tests/e2e/apps/apps.bats
