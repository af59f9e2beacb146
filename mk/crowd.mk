# This check brings its own allocator, which fails on demand.
$(CORE_BUILD)/native/crowd_memory: CORE_OBJECTS := $(filter-out %/base/memory.o,$(CORE_OBJECTS))
