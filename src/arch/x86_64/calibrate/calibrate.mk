TOOL_OBJECTS += $(call objects,src/arch/x86_64/calibrate/*.c) obj/src/arch/x86_64/tracer/processor.o
# Its loops are timed, so they must not depend on the user's choice of optimisation.
obj/src/arch/x86_64/calibrate/kernels.o: MT_CFLAGS += -O2 -fno-sanitize=all
