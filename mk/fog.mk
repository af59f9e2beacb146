# This check brings its own allocator.
$(CORE_BUILD)/native/fog_memory: CORE_OBJECTS := $(filter-out %/base/memory.o,$(CORE_OBJECTS))
