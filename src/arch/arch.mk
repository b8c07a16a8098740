# The CPU that the compiler builds for, as its folder here is named: x86_64, aarch64 and so on.
CPU := $(firstword $(subst -, ,$(shell $(CC) -dumpmachine)))
LIBRARY_OBJECTS += obj/src/arch/$(if $(filter x86_64,$(CPU)),x86_64,other)/signal_frame.o
