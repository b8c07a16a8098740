# The names of the system calls, from the C library's headers.
obj/system_calls.def: config.h
	$(call step,GEN) echo '#include <sys/syscall.h>' | $(CC) $(CPPFLAGS) -dM -E - | \
		sed -n 's/^#define SYS_\([a-z0-9_]*\) .*/SYSTEM_CALL(\1)/p' | sort > $@
obj/src/sampling/timer/places.o: obj/system_calls.def
