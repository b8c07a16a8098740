ifeq ($(HAVE_NVTX),yes)
check check-mpi: obj/tests/programs/mpi/nvtx_recorder.so
obj/tests/programs/mpi/nvtx_recorder.so: $(srcdir)/tests/programs/mpi/nvtx_recorder.c config.h
	$(call step,CC) $(CC) $(MT_CPPFLAGS) $(MT_CFLAGS) -fvisibility=default -shared \
		-Wl,-soname,libcuda.so.1 $< -o $@
endif

# The tests of the MPI layer, against conda-forge's Open MPI 5 and MPICH 5.
.PHONY: check-mpi5
check-mpi5:
	@CC='$(CC)' $(srcdir)/tests/programs/mpi/check-conda $(CURDIR)/mpi5 openmpi=5 mpich=5

obj/tests/bench/merge: obj/tests/bench/merge.o obj/libtools.a
	$(call step,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@
