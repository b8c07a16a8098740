# Systems other than the one that we build on (docs/internals/other-systems.md).

# Quick, for CI: every file that is meant for all CPUs passes an AArch64 compiler.
# Headers that the cross compiler lacks, as PAPI's, are the same on both CPUs.
AARCH64_CC ?= aarch64-linux-gnu-gcc
SYSTEM_SOURCES = $(wildcard $(patsubst obj/%.o,$(srcdir)/%.c,$(sort $(LIBRARY_OBJECTS) $(TOOL_OBJECTS))))
# places.c includes a list of system calls that was generated for the CPU of this build.
X86_SOURCES = $(addprefix $(srcdir)/src/,arch/x86_64/% sampling/software/% sampling/hardware/pt% \
	sampling/timer/places.c)
syntax_stamps = $(patsubst $(srcdir)/%.c,obj/syntax/$1/%.ok,$2)

obj/syntax/config.h: config.h
	@mkdir -p $(@D); grep -vE 'HAVE_(ZYDIS|LIBIPT) ' $< >$@
obj/syntax/aarch64/%.ok: $(srcdir)/%.c obj/syntax/config.h | $$(MPI_HEADERS)
	@mkdir -p $(@D); $(AARCH64_CC) $(subst $(CURDIR)/config.h,$(CURDIR)/obj/syntax/config.h,$(MT_CPPFLAGS)) \
		-idirafter /usr/include -idirafter /usr/include/$(shell $(CC) -dumpmachine) \
		-std=c11 -Wall -Wextra -Werror -fsyntax-only -MMD -MP -MF $(@:.ok=.d) -MT $@ $< && touch $@

.PHONY: lint-aarch64 check-aarch64 check-slurm check-binaries
lint-aarch64: $$(call syntax_stamps,aarch64,$$(filter-out $$(X86_SOURCES),$$(SYSTEM_SOURCES)) \
	$(srcdir)/src/arch/other/signal_frame.c)

# Each of these takes minutes.
check-aarch64: all
	@$(TEST_ENV) $(srcdir)/tests/systems/build-aarch64 aarch64
	@$(TEST_ENV) ARM='$(CURDIR)/aarch64' $(srcdir)/tests/run $(srcdir)/tests/systems/aarch64.bats
check-slurm: all
	@$(TEST_ENV) $(srcdir)/tests/systems/with-slurm $(srcdir)/tests/run $(srcdir)/tests/systems/slurm.bats
check-binaries: binary-dist
	@$(TEST_ENV) PORTABLE='$(CURDIR)/portable' BINARIES='$(CURDIR)/memtrace-$(VERSION)-linux-x86_64.tar.gz' \
		$(srcdir)/tests/run $(srcdir)/tests/systems/binaries.bats
