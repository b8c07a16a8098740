# The offline programs. NAME_main.c, here or in bfdprof/, is the main file of bin/NAME; every other
# source goes into an archive from which each program takes what it uses.
ifeq ($(HAVE_TOOLS),yes)
TOOL_MAINS := $(call objects,bfdprof/*_main.c src/tools/*_main.c)
TOOLS := $(patsubst %_main.o,bin/%,$(notdir $(TOOL_MAINS)))
TOOL_OBJECTS += $(call objects,bfdprof/*/*.c src/tools/*/*.c src/tools/*/*/*.c \
	src/arch/x86_64/inst/*.c)
TOOL_LIBS += $(BINUTILS_LIBS) $(JANSSON_LIBS) $(HWLOC_LIBS) $(ZYDIS_LIBS) $(LIBIPT_LIBS)
INSTALLED += $(TOOLS)
percent := %

obj/libtools.a: obj/flavour/memtrace.o $$(PURE_OBJECTS) $$(TOOL_OBJECTS)
	$(call step,AR) rm -f $@ && $(AR) qcsT $@ $^
$(TOOLS): bin/%: $$(filter $$(percent)/$$*_main.o,$(TOOL_MAINS)) obj/libtools.a
	$(call step,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) $(filter %.o,$^) obj/libtools.a \
		-Wl,--as-needed $(TOOL_LIBS) -o $@
# Nothing refers to the subcommands by name (command.h).
bin/memtrace: $$(TOOL_OBJECTS)
endif
