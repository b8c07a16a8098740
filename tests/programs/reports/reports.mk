# Programs that make up the data files of jobs whose figures are known, or that are too large to run.
ifeq ($(HAVE_TOOLS),yes)
MADE_UP := $(addprefix obj/tests/programs/reports/made_up_,job run)
check: $(MADE_UP)
$(MADE_UP): %: %.o obj/libtools.a
	$(call step,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@
endif
