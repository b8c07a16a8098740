# All but the two modules know nothing of the application, so `memtrace doctor` links them too.
HARDWARE_OBJECTS := $(call objects,src/sampling/hardware/*.c)
ifneq ($(HAVE_LIBIPT),yes)
HARDWARE_OBJECTS := $(filter-out %/ptw.o %/pt_module.o,$(HARDWARE_OBJECTS))
endif
LIBRARY_OBJECTS += $(HARDWARE_OBJECTS)
LIBRARY_LIBS += $(LIBIPT_LIBS)
TOOL_OBJECTS += $(filter-out %_module.o,$(HARDWARE_OBJECTS)) obj/src/sampling/perf.o
