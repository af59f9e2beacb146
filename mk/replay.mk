# make test-replay plays one replay on several builds, and test-replay-all on every one. Each must give the hash in
# spec/replay/hash.txt, which make pin-replay writes. make monkey [SEEDS="1 20"] and make soak are longer runs.
DEVELOPER_PACKAGES += clang luarocks
SEEDS ?= 1 20
PROBE := $(BUILD)/probe.so
REPLAY := spec/replay/run.lua

.PHONY: replay pin-replay test-replay test-replay-all replay-rock monkey soak two-states sanitize-two-states
replay: all
	@$(RUN_LUA) $(REPLAY) "$(strip $(LUA_NAME), $(CC) $(CFLAGS) $(CPPFLAGS))" 1 4

pin-replay: all
	@$(RUN_LUA) $(REPLAY) --pin

# $(call replay_build,NAME,COMPILER,FLAGS)
replay_build = $(MAKE) --no-print-directory replay VARIANT=-replay-$(1) CC=$(2) CFLAGS="$(3)"

# With the usual build, these two cover both compilers, both levels, every x86 back end and the lack of threads.
test-replay: $(AFTER_SETUP)
	@$(call need_program,clang,clang)
	@set -e; for lua in $(LUAS); do $(MAKE) --no-print-directory LUA=$$lua replay; done
	+@$(call replay_build,plain,gcc,-O0 -DPROWL_NO_SIMD -DPROWL_NO_THREADS)
	+@$(call replay_build,sse2,clang,-O2 -DPROWL_NO_AVX2)

# It needs make setup-cross. The native build may use fused multiply-add, should anything let it.
test-replay-all: test-replay
	+@$(call replay_build,clang,clang,-O0)
	+@$(call replay_build,native,gcc,-O3 -march=native)
	@set -e; for build in rock $(CROSS_PLATFORMS); do $(MAKE) --no-print-directory replay-$$build; done

.PHONY: $(CROSS_PLATFORMS:%=replay-%)
replay-windows replay-arm64 replay-wasm: replay-%: cross-%
	@$(CROSS)/$*/lua $(REPLAY) $* 1 4 </dev/null

REPLAY_TREE := $(CURDIR)/build/replay-tree
replay-rock:
	@$(call need_program,luarocks,luarocks)
	@rm -rf "$(REPLAY_TREE)"
	@MAKEFLAGS= luarocks --lua-version=$(LUA_VERSION) --tree "$(REPLAY_TREE)" make --deps-mode=none >/dev/null
	@LUA_PATH='$(REPLAY_TREE)/share/lua/$(LUA_VERSION)/?.lua' LUA_CPATH='$(REPLAY_TREE)/lib/lua/$(LUA_VERSION)/?.so' \
	  $(LUA) $(REPLAY) LuaRocks 1 4

specs bench: $(PROBE)
$(PROBE): spec/monkey/probe.c | need-lua
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(CFLAGS) $(CPPFLAGS) $(PROWL_CFLAGS) $(LUA_CFLAGS) $(LIBFLAG) $< $(LDFLAGS) -o $@

monkey: all $(PROBE)
	@$(TEST_ENVIRONMENT) $(RUN_LUA) spec/monkey/run.lua $(SEEDS)

soak: all $(PROBE)
	@$(RUN_LUA) spec/replay/soak.lua

$(BUILD)/two_states: spec/replay/two_states.c | need-lua
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(CFLAGS) $(CPPFLAGS) $(PROWL_CFLAGS) $(LUA_CFLAGS) $< $(LDFLAGS) $(shell $(PKG_CONFIG) --libs $(LUA_NAME)) -o $@

two-states: all $(PROBE) $(BUILD)/two_states
	@$(SEARCH_PATHS) $(BUILD)/two_states $(REPLAY) "one of two states" 2
	@$(SEARCH_PATHS) $(BUILD)/two_states spec/monkey/run.lua 1

sanitize-threads: sanitize-two-states
sanitize-two-states:
	@$(MAKE) --no-print-directory two-states LUA=$(LUA) CC=gcc VARIANT=-tsan \
	  CFLAGS="-O1 -g -fsanitize=thread"
