# The event trace numbers the routines, and their list is generated.
obj/src/output/trace/mpi_events.o: obj/generated/mpi.stamp

obj/tests/bench/waits: obj/tests/bench/waits.o obj/libtools.a
	$(call step,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@
