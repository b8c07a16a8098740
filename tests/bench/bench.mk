# `make bench` runs every benchmark; `make bench BENCHMARKS=overhead` only that one.
BENCHMARKS = $(sort $(basename $(notdir $(wildcard $(srcdir)/tests/bench/*.sh))))

.PHONY: bench
bench: all
	@for name in $(BENCHMARKS); do \
		echo; $(TEST_ENV) PEERS='$(PEERS)' $(srcdir)/tests/bench/$$name.sh || exit; done
