# The four libraries hold the same objects and differ only in their defaults (base/flavour.h).
FLAVOURS := memtrace mpitrace mpihpm hpmprof
ABI := 1

# The pure layers, which the offline programs and the unit tests link too.
PURE_OBJECTS := $(filter-out obj/src/base/flavour.o, \
	$(call objects,src/base/*.c src/profile/*.c src/reuse/*.c))
LIBRARY_OBJECTS += $(PURE_OBJECTS) $(call objects,src/core/*.c src/core/*/*.c src/sources/*.c)
ifeq ($(HAVE_ZYDIS),yes)
LIBRARY_OBJECTS += $(call objects,src/sources/x86/*.c src/sources/x86/*.S src/sources/soft/*.c)
LIBRARY_LIBS += $(ZYDIS_LIBS)
# The stack's words belong in general registers, where popcnt can count them.
obj/src/reuse/%.o: MT_CFLAGS += -mpopcnt -fno-tree-slp-vectorize
endif

# Their loops are written to be unrolled and vectorised.
$(call objects,src/reuse/near.c src/reuse/chains*.c): MT_CFLAGS += -O3

INSTALLED += $(FLAVOURS:%=lib/lib%.so) $(FLAVOURS:%=lib/lib%.so.$(ABI)) lib/libmemtrace.a \
	$(patsubst $(srcdir)/src/%,%,$(wildcard $(srcdir)/src/include/*.h))

obj/flavour/%.o: $(srcdir)/src/base/flavour.c config.h
	$(call step,CC) $(COMPILE) -DMT_FLAVOUR=MT_FLAVOUR_$*

# -z now: lazy binding would run the dynamic loader inside a signal handler.
lib/lib%.so.$(ABI): obj/flavour/%.o $$(LIBRARY_OBJECTS) $(srcdir)/src/exports.map
	$(call step,LD) $(MPICC) -shared -pthread -Wl,-soname,$(@F) -Wl,-z,now,-z,defs,-z,nodelete \
		-Wl,--version-script=$(srcdir)/src/exports.map $(CFLAGS) $(LDFLAGS) \
		$(filter %.o,$^) $(LIBRARY_LIBS) -o $@
lib/lib%.so: lib/lib%.so.$(ABI)
	$(call step,LN) ln -sf $(<F) $@

# One member, so that the linker cannot drop modules that nothing refers to by name.
lib/libmemtrace.a: obj/flavour/memtrace.o $$(LIBRARY_OBJECTS)
	$(call step,AR) $(CC) -r -nostdlib $^ -o obj/memtrace.o && \
		objcopy --localize-hidden obj/memtrace.o && rm -f $@ && $(AR) rcs $@ obj/memtrace.o

include/%.h: $(srcdir)/src/include/%.h
	$(call step,CP) cp $< $@
