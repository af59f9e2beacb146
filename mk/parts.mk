# make test-parts builds several mixes of parts, and tries each. make sizes holds the packages' modules to their targets.
MIXES := paths nav grid nav+grid sense crowd sense+crowd fog import
RUNTIME_BYTES := 500000
NAVIGATION_WEB_BYTES := 80000

.PHONY: test-parts try-parts sizes web-sizes
test-parts: $(AFTER_SETUP)
	@$(MAKE) -s --no-print-directory VARIANT=-checked all
	@set -e; for mix in $(MIXES); do \
	  $(MAKE) -s --no-print-directory VARIANT=-checked PARTS="$$(echo $$mix | tr + ' ')" try-parts; done

try-parts: all
	@if nm -u $(MODULE) | grep -i prowl_; then echo "The mix '$(BUILT_PARTS)' needs those." >&2; exit 1; fi
	@LUA_PATH='lua/?.lua;./?.lua' LUA_CPATH='$(BINDING_BUILD)/?.so' $(LUA) spec/parts/names.lua >$(BUILD)/names
	@LUA_PATH='lua/?.lua;./?.lua' LUA_CPATH='$(BUILD)/?.so' $(LUA) spec/parts/run.lua $(BUILD)/names $(BUILT_PARTS)

sizes: native/host setup-playground | $(LUA51_SOURCE)
	@$(MAKE) $(call with_lua51,small,emcc) CFLAGS="-Oz -flto" PARTS=paths web-sizes
	@$(MAKE) $(call with_lua51,small,emcc) CFLAGS="-Oz -flto" PARTS=nav web-sizes
	@packaging/sizes $(RUNTIME_BYTES) $(NAVIGATION_WEB_BYTES)

# Lua alone, and Lua with Prowl.
ifeq ($(PLATFORM),small)
web-sizes: build/sizes/lua.js build/sizes/prowl$(PARTS_SUFFIX).js
build/sizes/lua.js: $(LUA51_OBJECTS) $(BUILD)/lua/lua.o $(BUILD)/lua/linit.o
build/sizes/prowl$(PARTS_SUFFIX).js: $(INTERPRETER_OBJECTS) $(PROWL_OBJECTS)
build/sizes/lua.js build/sizes/prowl$(PARTS_SUFFIX).js:
	@mkdir -p $(@D)
	@emcc -Oz -flto $^ -sNODERAWFS=1 -sALLOW_MEMORY_GROWTH=1 -sEXIT_RUNTIME=1 -o $@
endif
