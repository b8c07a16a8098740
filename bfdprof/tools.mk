# The offline programs. bfdprof/NAME_main.c is the main file of bin/NAME; every other source here
# goes into an archive from which each program takes what it uses.
ifeq ($(HAVE_TOOLS),yes)
TOOL_MAINS := $(call objects,bfdprof/*_main.c)
TOOLS := $(TOOL_MAINS:obj/bfdprof/%_main.o=bin/%)
TOOL_OBJECTS += $(filter-out $(TOOL_MAINS),$(call objects,bfdprof/*.c bfdprof/*/*.c))
TOOL_LIBS += $(BINUTILS_LIBS) $(JANSSON_LIBS) $(HWLOC_LIBS) $(ZYDIS_LIBS) $(LIBIPT_LIBS)
INSTALLED += $(TOOLS)

obj/libtools.a: obj/flavour/memtrace.o $$(PURE_OBJECTS) $$(TOOL_OBJECTS)
	$(call step,AR) rm -f $@ && $(AR) qcsT $@ $^
$(TOOLS): bin/%: obj/bfdprof/%_main.o obj/libtools.a
	$(call step,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) obj/libtools.a \
		-Wl,--as-needed $(TOOL_LIBS) -o $@
# Nothing refers to the subcommands by name (command.h).
bin/memtrace: $$(TOOL_OBJECTS)
endif
