ifeq ($(HAVE_ZYDIS),yes)
obj/tests/unit/test_tracer: $(call objects,tests/unit/tracer/*.c)

# The differential test on many more programs than `make check` has time for.
PROGRAMS ?= 100000
STEPPED_EVERY ?= 100
.PHONY: check-tracer
check-tracer: obj/tests/unit/test_tracer
	$< $(PROGRAMS) $(STEPPED_EVERY)
endif
