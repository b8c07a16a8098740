# Which sources run inside the application, and which of them the offline programs link too. The
# folders that depend on an optional library have a *.mk file of their own.

# The pure layers, which know nothing of a running application.
PURE_OBJECTS := $(filter-out obj/src/base/flavour.o, $(call objects,src/base/*.c src/profile/*.c \
	src/model/*.c src/model/*/*.c src/arch/x86_64/model/*.c src/compat/mitos/names.c \
	$(patsubst %,src/output/text/%.c,figures grid locality_text reuse_profile shared_caches_text)))
LIBRARY_OBJECTS += $(PURE_OBJECTS) $(filter-out $(PURE_OBJECTS),$(call objects,src/runtime/*/*.c \
	src/sampling/*.c src/sampling/timer/*.c src/sampling/sharing/*.c src/output/*/*.c \
	src/compat/*/*.c))

ifeq ($(HAVE_ZYDIS),yes)
LIBRARY_OBJECTS += $(call objects,src/arch/x86_64/tracer/*.[cS] src/sampling/software/*.c)
LIBRARY_LIBS += $(ZYDIS_LIBS)
# The LRU stack's words belong in general registers, where popcnt can count them.
obj/src/model/%.o obj/src/arch/x86_64/model/%.o: MT_CFLAGS += -mpopcnt -fno-tree-slp-vectorize
endif

# Their loops are written to be unrolled and vectorised.
$(call objects,src/model/exact/near.c src/model/exact/chains.c src/arch/x86_64/model/*.c): \
	MT_CFLAGS += -O3
