# The event trace numbers the routines, and their list is generated.
obj/src/output/trace/mpi_events.o: obj/generated/mpi.stamp
