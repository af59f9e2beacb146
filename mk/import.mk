# The module prowl_import, which reads other programs' files. A static host links IMPORT_OBJECTS and IMPORT_LIBRARIES
# beside the core's, and a C host without Lua links IMPORT_CORE_OBJECTS.
PACKAGES += libdeflate-dev libzstd-dev libexpat1-dev libmeshoptimizer-dev
DEVELOPER_PACKAGES += tiled gltfpack
IMPORT_LIBRARIES ?= -ldeflate -lzstd -lexpat -lmeshoptimizer

IMPORT_MODULE := $(BUILD)/prowl_import.so
IMPORT_CORE_OBJECTS := $(patsubst csrc/%.c,$(CORE_BUILD)/%.o,$(call sources_in,import))
IMPORT_OBJECTS := $(filter-out %/import/zone.o,$(IMPORT_CORE_OBJECTS)) \
  $(patsubst csrc/%.c,$(BUILD)/%.o,$(call sources_in,binding/import))

all: $(if $(call has,import),$(IMPORT_MODULE))

# The module shares no symbols with prowl_core. It takes its own copy of the helpers that it calls, and no more, from
# this archive; what makes or changes a zone or a grid it calls through binding/services.h.
$(BUILD)/helpers.a: $(CORE_OBJECTS) $(BINDING_OBJECTS)
	@rm -f $@
	$(QUIET)$(AR) rcs $@ $^

$(IMPORT_MODULE): $(IMPORT_OBJECTS) $(BUILD)/helpers.a
	$(QUIET)$(CC) $(CFLAGS) $(LIBFLAG) -pthread $^ $(LDFLAGS) $(IMPORT_LIBRARIES) $(LIBRARIES) -lm -o $@

# The programs that link Prowl statically to test it.
$(BUILD)/fuzzer $(BUILD)/failing-lua: $(IMPORT_OBJECTS)
$(BUILD)/fuzzer $(BUILD)/failing-lua: LIBRARIES += $(IMPORT_LIBRARIES)
$(CORE_BUILD)/native/formats_threads: $(IMPORT_CORE_OBJECTS)
$(CORE_BUILD)/native/formats_threads: LIBRARIES += $(IMPORT_CORE_OBJECTS) $(IMPORT_LIBRARIES)

-include $(IMPORT_OBJECTS:.o=.d) $(IMPORT_CORE_OBJECTS:.o=.d)
