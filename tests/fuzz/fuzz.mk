# `make fuzz` runs each tests/fuzz/fuzz_*.c under libFuzzer, ASan and UBSan for FUZZ_SECONDS. Its
# corpus grows in obj/fuzz/corpus/, and an input that fails is left in obj/fuzz/.
FUZZ_CC = clang
FUZZ_SECONDS = 10
# clang's check of pointer arithmetic also refuses `items + count` of an empty list, which is NULL + 0.
# gcc's allows that, and the unit tests run under it.
FUZZ_FLAGS = -std=c11 -g -O1 -pthread -fsanitize=address,undefined -fno-sanitize=pointer-overflow \
	-fno-sanitize-recover=all
FUZZERS := $(patsubst $(srcdir)/tests/fuzz/fuzz_%.c,%,$(wildcard $(srcdir)/tests/fuzz/fuzz_*.c))

FUZZ_SANDBOX := $(addprefix -Xlinker --wrap=mt_,search $(addprefix pages_,get resize zero put map))

fuzz_sources = $(wildcard $(patsubst obj/%.o,$(srcdir)/%.c,$(sort $(PURE_OBJECTS) $(TOOL_OBJECTS))))
FUZZ_OBJECTS = $(patsubst $(srcdir)/%.c,obj/fuzz/%.o,$(fuzz_sources)) \
	obj/fuzz/tests/fuzz/sandbox.o obj/flavour/memtrace.o $(filter %/assets.o,$(TOOL_OBJECTS))

obj/fuzz/%.o: $(srcdir)/%.c config.h
	$(call step,CC) $(FUZZ_CC) $(MT_CPPFLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer-no-link \
		-MMD -MP -c $< -o $@
$(FUZZERS:%=obj/fuzz/fuzz_%): obj/fuzz/%: obj/fuzz/tests/fuzz/%.o $$(FUZZ_OBJECTS)
	$(call step,LD) $(FUZZ_CC) $(FUZZ_FLAGS) -fsanitize=fuzzer $(FUZZ_SANDBOX) $(LDFLAGS) \
		$^ $(TOOL_LIBS) -o $@
obj/fuzz/seeds: obj/tests/fuzz/seeds.o obj/libtools.a
	$(call step,LD) $(CC) $(CFLAGS) $(LDFLAGS) $^ -lm -o $@

.PHONY: fuzz $(FUZZERS:%=fuzz-%)
fuzz: $(FUZZERS:%=fuzz-%)
$(FUZZERS:%=fuzz-%): fuzz-%: obj/fuzz/fuzz_% obj/fuzz/seeds
	@mkdir -p obj/fuzz/corpus/$* && cd obj/fuzz/corpus/$* && ../../seeds $*
	@$< -max_total_time=$(FUZZ_SECONDS) -timeout=20 -close_fd_mask=3 -artifact_prefix=obj/fuzz/$*- \
		obj/fuzz/corpus/$* 2>obj/fuzz/$*.log || { tail -n 60 obj/fuzz/$*.log; exit 1; }
	@echo "$*: $$(tail -n 1 obj/fuzz/$*.log)"
