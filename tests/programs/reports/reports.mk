# A program that makes up the data file of a job too large to run in a test.
ifeq ($(HAVE_TOOLS),yes)
check: obj/tests/programs/reports/made_up_job
obj/tests/programs/reports/made_up_job: obj/tests/programs/reports/made_up_job.o obj/libtools.a
	$(call step,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) $^ $(TOOL_LIBS) -o $@
endif
