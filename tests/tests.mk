# Each tests/unit/test_*.c is a cmocka program, linked with whichever objects it refers to.
UNIT_TESTS := $(basename $(call objects,tests/unit/test_*.c))

INTERNAL_OBJECTS = $(sort $(filter-out %_interpose.o,$(LIBRARY_OBJECTS) $(TOOL_OBJECTS)))
obj/libinternal.a: obj/flavour/memtrace.o $$(INTERNAL_OBJECTS)
	$(call step,AR) rm -f $@ && $(AR) qcsT $@ $^
$(UNIT_TESTS): %: %.o obj/libinternal.a
	$(call step,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) obj/libinternal.a \
		-lcmocka $(LIBRARY_LIBS) $(TOOL_LIBS) -o $@

TEST_ENV = SRCDIR='$(srcdir)' BUILD='$(CURDIR)' CC='$(CC)' MPICC='$(MPICC)' MPICXX='$(MPICXX)' \
	MPIFC='$(MPIFC)' MPIRUN='$(MPIRUN)'
# `make check TESTS='regions test_table'` runs only those files.
only = $(if $(TESTS),$(filter $(foreach t,$(TESTS),%/$t %/$t.bats),$1),$1)
E2E_TESTS := $(sort $(wildcard $(srcdir)/tests/e2e/*.bats))

MPI_TESTS := $(wildcard $(addprefix $(srcdir)/tests/e2e/,mpi_*.bats main_job.bats guest_jobs.bats))

.PHONY: unit-tests check check-mpi check-unit
unit-tests: $(UNIT_TESTS)
check: all $(call only,$(UNIT_TESTS))
	@$(TEST_ENV) $(srcdir)/tests/run $(call only,$(UNIT_TESTS) $(E2E_TESTS))
# What an MPI other than the first adds to that.
check-mpi: all
	@$(TEST_ENV) $(srcdir)/tests/run $(MPI_TESTS)
check-unit: $(call only,$(UNIT_TESTS))
	@$(TEST_ENV) $(srcdir)/tests/run $^

MPI_INCLUDES = $(patsubst -I%,-isystem %,$(filter -I%,$(shell $(MPICC) -show)))
.PHONY: lint
lint: all
	@cd $(srcdir) && tests/lint/run '$(MT_CPPFLAGS) $(MPI_INCLUDES) $(LINT_FLAGS) -std=c11' $(FILES)
