# The MPI layer, and the two folders that build on it. None of it needs an MPI to compile or link.
MPI_WRAPPERS := $(patsubst %,obj/generated/%_interpose.c,c fortran frequent entries)
MPI_HEADERS := $(patsubst %,obj/generated/%.h,routine_list pmpi stub_list built_with)
MPI_OBJECTS := $(call objects,src/mpi/*/*.[cS] src/output/text/mpi/*.c ctx/*.c nvtx/*.c)
LIBRARY_OBJECTS += $(MPI_OBJECTS) $(MPI_WRAPPERS:.c=.o)

obj/generated/mpi.stamp: $(wildcard $(addprefix $(srcdir)/src/mpi/,front/generator/*.py */*.rules \
		abi/routines.table abi/types.h)) config.h
	$(call step,GEN) $(PYTHON) -B $(srcdir)/src/mpi/front/generator/generate.py --mpicc '$(MPICC)' \
		$(@D) && touch $@
$(MPI_WRAPPERS) $(MPI_HEADERS): obj/generated/mpi.stamp ;
$(MPI_OBJECTS) $(MPI_WRAPPERS:.c=.o): | $(MPI_HEADERS)

# Most wrappers are a few calls in a row: more optimisation or debug information only slows the build.
WRAPPER_FLAGS = -O1 -g0
obj/generated/frequent_interpose.o: WRAPPER_FLAGS =
$(MPI_WRAPPERS:.c=.o): %.o: %.c config.h
	$(call step,CC) $(COMPILE) $(WRAPPER_FLAGS)

INSTALLED += include/memtrace.f90 $(if $(filter yes,$(HAVE_FORTRAN)),include/memtrace.mod)
include/memtrace.f90: $(srcdir)/src/include/memtrace.f90
	$(call step,CP) cp $< $@
# Every compiler writes a module to the current folder; their flags for another one differ.
include/memtrace.mod: include/memtrace.f90
	$(call step,FC) cd $(@D) && $(MPIFC) -c $(<F) -o ../obj/memtrace_module.o && touch $(@F)
