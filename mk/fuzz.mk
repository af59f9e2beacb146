# make fuzz runs each libFuzzer target under ASan and UBSan for FUZZ_SECONDS of processor time. FUZZ picks targets.
# What it learns stays in build/fuzz/TARGET/corpus, and an input that fails is written beside that folder.
DEVELOPER_PACKAGES += clang libclang-rt-dev llvm
FUZZ ?= $(basename $(notdir $(wildcard spec/fuzz/targets/*.lua)))
FUZZ_SECONDS ?= 300
FUZZ_FLAGS ?=
FUZZ_CFLAGS = $(SANITIZE_CFLAGS) -fsanitize=fuzzer-no-link
FUZZER := build/lua5.4-fuzz/fuzzer
LUA_LIBRARIES ?= $(shell $(PKG_CONFIG) --libs $(LUA_NAME))

.PHONY: fuzz fuzzer test-fuzz test-allocation fail-allocations test-collector drop-objects
fuzz: $(addprefix fuzz/,$(FUZZ))

fuzzer:
	@$(call need_program,clang,clang)
	@$(MAKE) --no-print-directory LUA=lua5.4 CC=clang VARIANT=-fuzz CFLAGS="$(FUZZ_CFLAGS)" $(FUZZER)

$(BUILD)/fuzzer: spec/fuzz/fuzzer.c $(CORE_OBJECTS) $(BINDING_OBJECTS)
	$(QUIET)$(CC) $(CFLAGS) -fsanitize=fuzzer $(PROWL_CFLAGS) $(LUA_CFLAGS) $^ $(LIBRARIES) $(LUA_LIBRARIES) -lm -o $@

# Plans are slow to build, so left alone libFuzzer would take an hour to try one of more than a few shapes.
fuzz/shapes: FUZZ_FLAGS += -len_control=0 -max_len=80

fuzz/%: all fuzzer
	@mkdir -p build/fuzz/$*/corpus
	@$(RUN_LUA) spec/fuzz/sow.lua $* build/fuzz/$*
	@PROWL_FUZZ=$* PROWL_FUZZ_SECONDS=$(FUZZ_SECONDS) $(FUZZER) -dict=build/fuzz/$*/dictionary -detect_leaks=0 \
	  -artifact_prefix=build/fuzz/$*/ -print_final_stats=1 -report_slow_units=1000 $(FUZZ_FLAGS) build/fuzz/$*/corpus \
	  >build/fuzz/$*/log 2>&1 || { tail -n 60 build/fuzz/$*/log; exit 1; }
	@echo "$*: $(FUZZ_SECONDS) s," $$(grep -o 'executed_units: .*' build/fuzz/$*/log) \
	  $$(grep -o 'cov: [0-9]* ft: [0-9]*' build/fuzz/$*/log | tail -n 1)

# Replays the seeds and the findings. make test and make sanitize include it.
test-fuzz:
	@$(MAKE) --no-print-directory sanitize SPEC=spec/fuzz

# make test-allocation fails each allocation in turn, with the objects of make sanitize. ALLOCATION picks by name.
ALLOCATION ?=

test-allocation:
	@$(MAKE) --no-print-directory fail-allocations LUA=$(LUA) CC=gcc VARIANT=-asan CFLAGS="$(SANITIZE_CFLAGS)"

fail-allocations: all $(BUILD)/failing-lua
	@$(SEARCH_PATHS) $(BUILD)/failing-lua spec/allocation/run.lua '$(ALLOCATION)'

# make test-collector shows, on each Lua, that large objects which are made and dropped do not pile up.
test-collector:
	@set -e; for lua in $(TESTED_LUAS); do $(MAKE) --no-print-directory LUA=$$lua drop-objects; done

drop-objects: $(BUILD)/failing-lua
	@$(SEARCH_PATHS) $< spec/allocation/collector.lua '$(ALLOCATION)'

$(BUILD)/failing-lua: spec/allocation/host.c $(CORE_OBJECTS) $(BINDING_OBJECTS)
	$(QUIET)$(CC) $(CFLAGS) $(PROWL_CFLAGS) $(LUA_CFLAGS) $^ -Wl,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free \
	  $(LIBRARIES) $(LUA_LIBRARIES) -ldl -lm -o $@
