ifeq ($(HAVE_ZYDIS),yes)
obj/tests/unit/test_tracer: $(call objects,tests/unit/tracer/*.c)
endif
