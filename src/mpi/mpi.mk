# The MPI layer, and the two folders that build on it. Only these are compiled with MPICC.
MPI_GENERATED := $(patsubst %,obj/generated/%_interpose.c,c fortran polls)
MPI_OBJECTS := $(call objects,src/mpi/*/*.c src/output/text/mpi/*.c ctx/*.c nvtx/*.c)
LIBRARY_OBJECTS += $(MPI_OBJECTS) $(MPI_GENERATED:.c=.o)
MPI_COMPILE = $(MPICC) $(MT_CPPFLAGS) $(MT_CFLAGS) -MMD -MP -c $< -o $@

obj/generated/routine_list.h: $(wildcard $(srcdir)/src/mpi/front/generator/*.py) \
		$(srcdir)/src/mpi/tally/wrappers.rules $(srcdir)/src/mpi/abi/api.h config.h
	$(call step,GEN) $(PYTHON) -B $(srcdir)/src/mpi/front/generator/generate.py --mpicc '$(MPICC)' \
		$(if $(filter yes,$(HAVE_FORTRAN)),--mpifc '$(MPIFC)') $(@D)
$(MPI_GENERATED): obj/generated/routine_list.h ;

$(MPI_OBJECTS): obj/%.o: $(srcdir)/%.c obj/generated/routine_list.h
	$(call step,CC) $(MPI_COMPILE)
# A wrapper is a few calls in a row: more optimisation or debug information only slows the build.
# The wrappers of polls hold their hot path.
WRAPPER_FLAGS = -O1 -g0
obj/generated/polls_interpose.o: WRAPPER_FLAGS = -fno-plt
$(MPI_GENERATED:.c=.o): %.o: %.c obj/generated/routine_list.h
	$(call step,CC) $(MPI_COMPILE) $(WRAPPER_FLAGS) -Wno-deprecated-declarations

INSTALLED += include/memtrace.f90 $(if $(filter yes,$(HAVE_FORTRAN)),include/memtrace.mod)
include/memtrace.f90: $(srcdir)/src/include/memtrace.f90
	$(call step,CP) cp $< $@
# Every compiler writes a module to the current folder; their flags for another one differ.
include/memtrace.mod: include/memtrace.f90
	$(call step,FC) cd $(@D) && $(MPIFC) -c $(<F) -o ../obj/memtrace_module.o && touch $(@F)
