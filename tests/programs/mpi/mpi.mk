ifeq ($(HAVE_NVTX),yes)
check check-mpi check-mpi-layer: obj/tests/programs/mpi/nvtx_recorder.so
obj/tests/programs/mpi/nvtx_recorder.so: $(srcdir)/tests/programs/mpi/nvtx_recorder.c config.h
	$(call step,CC) $(CC) $(MT_CPPFLAGS) $(MT_CFLAGS) -fvisibility=default -shared \
		-Wl,-soname,libcuda.so.1 $< -o $@
endif

# These try the one library of this build under other MPIs than MPICC's: Debian's MPICH, and
# conda-forge's. `make check-mpis MPIS=intel TESTS=mpi_counts` runs only a part.
MPIS = openmpi mpich mpich-abi mvapich intel
.PHONY: check-mpich check-mpis check-mpi5 check-mpi-layer
check-mpich: all
	@$(MAKE) -s check-mpi MPICC=mpicc.mpich MPICXX=mpicxx.mpich MPIFC=mpif90.mpich MPIRUN=mpirun.mpich
check-mpis check-mpi5: all
	@$(srcdir)/tests/programs/mpi/check-conda $(CURDIR) $(MPIS)
# check-conda calls this, with the MPI's commands in TEST_MPI and its own tests in MORE_TESTS.
check-mpi-layer:
	@$(TEST_ENV) $(TEST_MPI) $(srcdir)/tests/run \
		$(call only,$(wildcard $(srcdir)/tests/e2e/mpi_*.bats) $(addprefix $(srcdir)/,$(MORE_TESTS)))

# The entry stubs of other CPUs, under an emulator.
CPUS = aarch64 powerpc64le
.PHONY: check-stubs
check-stubs: all
	@$(srcdir)/tests/programs/mpi/entries/check-stubs $(CURDIR) $(CPUS)

obj/tests/bench/merge: obj/tests/bench/merge.o obj/libtools.a
	$(call step,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@
