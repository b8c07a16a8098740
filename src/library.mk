# The four libraries hold the same objects and differ only in their defaults (base/flavour.h).
FLAVOURS := memtrace mpitrace mpihpm hpmprof
ABI := 1

INSTALLED += $(FLAVOURS:%=lib/lib%.so) $(FLAVOURS:%=lib/lib%.so.$(ABI)) lib/libmemtrace.a \
	$(patsubst $(srcdir)/src/%,%,$(wildcard $(srcdir)/src/include/*.h))

obj/flavour/%.o: $(srcdir)/src/base/flavour.c config.h
	$(call step,CC) $(COMPILE) -DMT_FLAVOUR=MT_FLAVOUR_$*

# -z now: lazy binding would run the dynamic loader inside a signal handler.
lib/lib%.so.$(ABI): obj/flavour/%.o $$(LIBRARY_OBJECTS) $(srcdir)/src/exports.map
	$(call step,LD) $(CC) -shared -pthread -Wl,-soname,$(@F) -Wl,-z,now,-z,defs,-z,nodelete \
		-Wl,--version-script=$(srcdir)/src/exports.map $(CFLAGS) $(LDFLAGS) \
		$(filter %.o,$^) $(LIBRARY_LIBS) -o $@
lib/lib%.so: lib/lib%.so.$(ABI)
	$(call step,LN) ln -sf $(<F) $@

# One member, so that the linker cannot drop modules that nothing refers to by name.
lib/libmemtrace.a: obj/flavour/memtrace.o $$(LIBRARY_OBJECTS)
	$(call step,AR) $(CC) -r -nostdlib $^ -o obj/memtrace.o && \
		$$($(CC) -print-prog-name=objcopy) --localize-hidden obj/memtrace.o && \
		rm -f $@ && $(AR) rcs $@ obj/memtrace.o

include/%.h: $(srcdir)/src/include/%.h
	$(call step,CP) cp $< $@
