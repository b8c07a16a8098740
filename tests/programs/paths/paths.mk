# The unwinder beside glibc's, for tests/e2e/call_paths.bats and for timing it.
obj/tests/programs/paths/compare.so: obj/tests/programs/paths/compare.o obj/libinternal.a
	$(call step,LD) $(CC) -shared -Wl,-z,now $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@
check: obj/tests/programs/paths/compare.so
