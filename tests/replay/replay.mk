# The replay (docs/internals/estimator.md). `make replay ARGS='...'` prints its scores, and
# test_replay fails when they drop.
REPLAY_OBJECTS := $(filter-out %_main.o,$(call objects,tests/replay/*.c))

obj/tests/unit/test_replay: $(REPLAY_OBJECTS)
obj/tests/replay/replay: obj/tests/replay/replay_main.o $(REPLAY_OBJECTS) \
		obj/src/sampling/timer/schedule.o obj/libinternal.a
	$(call step,LD) $(CC) -pthread $(CFLAGS) $(LDFLAGS) $^ $(LIBRARY_LIBS) -o $@

.PHONY: replay
replay: obj/tests/replay/replay
	@$< $(ARGS)
