# make test runs the specs on all three Luas, or on the one that LUA names. SPEC picks files or folders.
SPEC ?= spec
BUSTED_FLAGS ?=
TESTED_LUAS := $(if $(filter file,$(origin LUA)),$(LUAS),$(LUA))

# Checks that Lua cannot reach: each spec/native/*.c is a program that links the core and exits 0.
NATIVE_NAMES ?= *
NATIVE_TESTS := $(patsubst spec/native/%.c,$(CORE_BUILD)/native/%,$(wildcard spec/native/$(NATIVE_NAMES).c))

.PHONY: test specs test-native sanitize sanitize-threads
ifeq ($(VARIANT),)
test: $(AFTER_SETUP)
	@$(MAKE) --no-print-directory VARIANT=-checked test
else
test: $(if $(filter spec,$(SPEC)),test-native) $(addprefix specs-on/,$(TESTED_LUAS))
endif

# The Luas share the core's objects, so those are built first, and under -j the rest runs side by side.
specs-on/%: $(CORE_OBJECTS) $(AFTER_SETUP)
	@$(MAKE) --no-print-directory LUA=$* specs

specs: all
	@$(call need_program,$(LUA),$(LUA_NAME))
	@$(LUA) -e 'require "busted.runner"' 2>/dev/null || $(call missing,busted for $(LUA_NAME),lua-busted)
	@echo "Specs on $(LUA_NAME)$(VARIANT)"
	@$(TEST_ENVIRONMENT) $(RUN_LUA) spec/run.lua $(BUSTED_FLAGS) $(SPEC)

test-native: $(NATIVE_TESTS)
	@set -e; for program in $^; do echo $$program; $$program; done

$(CORE_BUILD)/native/%: spec/native/%.c $(wildcard spec/native/*.h) $(CORE_OBJECTS)
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(CFLAGS) $(CPPFLAGS) $(PROWL_CFLAGS) $< $(CORE_OBJECTS) $(LDFLAGS) $(LIBRARIES) -lm -o $@

SANITIZE_CFLAGS := -O1 -g -fno-omit-frame-pointer -fsanitize=address,undefined,float-cast-overflow \
  -fno-sanitize-recover=all
# The sanitizers guess where a loaded module's thread-local storage lies, and can crash on the baker's.
export ASAN_OPTIONS ?= intercept_tls_get_addr=0
export TSAN_OPTIONS ?= intercept_tls_get_addr=0:halt_on_error=1
# The interpreter is not built with the sanitizers, so their runtime is loaded ahead of it.
preload = LD_PRELOAD=$(shell gcc -print-file-name=$(1))

sanitize:
	@$(MAKE) --no-print-directory test LUA=$(LUA) CC=gcc VARIANT=-asan TEST_ENVIRONMENT="$(call preload,libasan.so)" \
	  CFLAGS="$(SANITIZE_CFLAGS)"

# The specs that start threads carry the tag #threads.
sanitize-threads:
	@$(MAKE) --no-print-directory specs LUA=$(LUA) CC=gcc VARIANT=-tsan CFLAGS="-O1 -g -fsanitize=thread" \
	  TEST_ENVIRONMENT="$(call preload,libtsan.so)" BUSTED_FLAGS="--tags=threads"
	@$(MAKE) --no-print-directory test-native CC=gcc VARIANT=-tsan \
	  CFLAGS="-O1 -g -fsanitize=thread" NATIVE_NAMES='*_threads'
