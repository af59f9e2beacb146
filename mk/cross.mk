# Builds for other platforms, and running Lua on them: Windows under Wine, ARM64 under QEMU, WebAssembly under Node.
#   make setup-cross                      installs the tools
#   make cross-windows                    builds build/cross/windows/lua, which takes the arguments that lua takes
#   make run-windows SCRIPT="file.lua 3"  builds it, and runs a script there with Prowl on its path
# arm64 and wasm have the same two targets. Every platform's objects are built by a make of its own, with PLATFORM set.
CROSS_PACKAGES += gcc-mingw-w64-x86-64-win32 wine wine64 g++-aarch64-linux-gnu libc6-dev-arm64-cross \
  qemu-user emscripten
CROSS_PLATFORMS := windows arm64 wasm
CROSS := build/cross
MINGW ?= x86_64-w64-mingw32-
AARCH64 ?= aarch64-linux-gnu-

LUAJIT_SOURCE := $(SOURCES)/luajit
LUA51_SOURCE := $(SOURCES)/lua5.1

need_cross = command -v $(1) >/dev/null || { echo "$(1) is missing: run 'make setup-cross'." >&2; exit 1; }

.PHONY: setup-cross test-windows test-arm64 test-wasm test-cross \
  $(CROSS_PLATFORMS:%=cross-%) $(CROSS_PLATFORMS:%=run-%)
setup-cross: setup-release
	@tools/install-packages $(sort $(PACKAGES) $(CROSS_PACKAGES))

# $(call with_lua51,PLATFORM,COMPILER)
with_lua51 = $(call platform_make,$(1),$(2),lua5.1) LUA_CFLAGS="-I$(LUA51_SOURCE)/src -Ipackaging/cross"
# $(call write_runner,PLATFORM,COMMAND,MORE OF package.path,package.cpath)
write_runner = printf '%s\n' '\#!/bin/sh' \
  "exec $(2) -e 'package.path, package.cpath = [[$(CURDIR)/lua/?.lua;./?.lua$(3)]], [[$(4)]]' \"\$$@\"" \
  >$(CROSS)/$(1)/lua && chmod +x $(CROSS)/$(1)/lua

$(CROSS_PLATFORMS:%=run-%): run-%: cross-%
	@$(CROSS)/$*/lua $(or $(SCRIPT),$(error Name a script: make $@ SCRIPT=file.lua))

test-cross: test-windows test-arm64 test-wasm

# Windows: LuaJIT as LÖVE has it, with the modules of the package.

WINDOWS := $(CROSS)/windows
WINE = env WINEPREFIX='$(CURDIR)/$(WINDOWS)/wine' WINEDEBUG=-all WINEDLLOVERRIDES=mscoree,mshtml= wine
WINDOWS_LUA := $(WINDOWS)/luajit/src
BUSTED_FOLDER ?= /usr/share/lua/5.1
BUSTED_PATH = ;$(CURDIR)/packaging/cross/busted/?.lua;$(BUSTED_FOLDER)/?.lua;$(BUSTED_FOLDER)/?/init.lua

$(WINDOWS_LUA)/luajit.exe: | $(LUAJIT_SOURCE) $(AFTER_SETUP_RELEASE)
	@$(call need_cross,$(MINGW)gcc)
	rm -rf $(WINDOWS)/luajit && mkdir -p $(WINDOWS) && cp -R "$(LUAJIT_SOURCE)" $(WINDOWS)/luajit
	MAKEFLAGS= $(MAKE) -s -C $(WINDOWS_LUA) HOST_CC=cc CROSS=$(MINGW) TARGET_SYS=Windows CCWARN=-w >/dev/null

cross-windows: native/windows-x64 $(WINDOWS_LUA)/luajit.exe
	@$(call need_cross,wine)
	@$(call write_runner,windows,$(WINE) '$(CURDIR)/$(WINDOWS_LUA)/luajit.exe',$(BUSTED_PATH),$(CURDIR)/build/native/windows-x64/?.dll;$(CURDIR)/$(WINDOWS)/?.dll)
	@[ -d $(WINDOWS)/wine ] || $(WINE) wineboot --init >/dev/null 2>&1

# busted needs it.
$(WINDOWS)/lfs.dll: $(WINDOWS_LUA)/luajit.exe | $(SOURCES)/lua-filesystem
	$(MINGW)gcc -O2 -w -shared -I$(WINDOWS_LUA) $(SOURCES)/lua-filesystem/src/lfs.c $(WINDOWS_LUA)/lua51.dll -o $@

# Specs that need a Unix shell carry the tag #unix, or #manual.
test-windows: cross-windows $(WINDOWS)/lfs.dll
	@echo "Specs on Windows, under Wine"
	@$(WINDOWS)/lua spec/run.lua --exclude-tags=unix,manual $(BUSTED_FLAGS) $(SPEC) </dev/null

# ARM64: Lua 5.1 with Prowl linked in.

cross-arm64: vendor | $(LUA51_SOURCE)
	@$(call need_cross,$(AARCH64)gcc) && $(call need_cross,qemu-aarch64)
	@$(MAKE) $(call with_lua51,arm64,$(AARCH64)gcc) $(CROSS)/arm64/prowl-lua
	@$(call write_runner,arm64,qemu-aarch64 '$(CURDIR)/$(CROSS)/arm64/prowl-lua')

test-arm64: cross-arm64
	$(CROSS)/arm64/lua packaging/test/tour.lua

# WebAssembly: Lua 5.1 and the Defold package, compiled as Defold compiles it for the web, without threads.

# Debian's Emscripten takes Node's fetch for a browser's.
NODE = node $(shell node --no-experimental-fetch -e 0 2>/dev/null && echo --no-experimental-fetch)

cross-wasm: defold-folder | $(LUA51_SOURCE)
	@$(call need_cross,emcc) && $(call need_cross,node)
	@$(MAKE) $(call with_lua51,wasm,emcc) $(CROSS)/wasm/prowl-lua.js $(CROSS)/wasm/host.js
	@$(call write_runner,wasm,$(NODE) '$(CURDIR)/$(CROSS)/wasm/prowl-lua.js')

test-wasm: cross-wasm
	$(CROSS)/wasm/lua packaging/test/tour.lua
	$(NODE) $(CROSS)/wasm/host.js packaging/test/defold/engine.lua $(DEFOLD)

ifdef PLATFORM
PROWL_OBJECTS := $(CORE_OBJECTS) $(BINDING_OBJECTS) $(JSON_OBJECTS) \
  $(if $(call has,import),$(IMPORT_OBJECTS) $(DECODER_OBJECTS) $(BAKE_OBJECTS) $(RECAST_OBJECTS))
LUA51_OBJECTS := $(patsubst $(LUA51_SOURCE)/src/%.c,$(BUILD)/lua/%.o, \
  $(filter-out %/linit.c %/luac.c %/print.c %/lua.c,$(wildcard $(LUA51_SOURCE)/src/*.c)))
INTERPRETER_OBJECTS := $(LUA51_OBJECTS) $(BUILD)/lua/lua.o $(BUILD)/lua/libraries.o

$(BUILD)/lua/libraries.o: packaging/cross/libraries.c
	@mkdir -p $(@D)
	$(QUIET)$(CC) -O2 $(LUA_CFLAGS) -Icsrc/include $(if $(call has,import),,-DNO_IMPORT) -c $< -o $@

$(BUILD)/lua/%.o: $(LUA51_SOURCE)/src/%.c
	@mkdir -p $(@D)
	$(QUIET)$(CC) -O2 -w -ffp-contract=off $(LUA_CFLAGS) -c $< -o $@

WASM_LINK = @mkdir -p $(@D) && em++ -O1 $^ -sNODERAWFS=1 -sALLOW_MEMORY_GROWTH=1 -sEXIT_RUNTIME=1 -o $@
$(CROSS)/wasm/host.js: $(DEFOLD_BUILD)/host.o $(LUA51_OBJECTS) $(BUILD)/lua/linit.o $(DEFOLD_BUILD)/libProwl.a
	$(WASM_LINK)
$(CROSS)/wasm/prowl-lua.js: $(INTERPRETER_OBJECTS) $(DEFOLD_BUILD)/libProwl.a
	$(WASM_LINK)

$(CROSS)/arm64/prowl-lua: $(PROWL_OBJECTS) $(INTERPRETER_OBJECTS)
	@mkdir -p $(@D)
	$(QUIET)$(CC) -static -pthread $^ -lm -o $@
endif
