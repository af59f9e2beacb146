# make dist-love and make dist-defold write packages under build/dist, and make test-packages tries every package.
# make test-packages-all adds the other ways to install the rock, and optimises the Defold host as Defold does.
PACKAGES += zip dpkg-dev
DEVELOPER_PACKAGES += luarocks git unzip love clang
DIST := build/dist
LOVE_PACKAGE := $(DIST)/love/prowl
DEFOLD := $(DIST)/defold
LOVE_PLATFORMS ?= host $(if $(shell command -v $(MINGW)gcc),windows)
# make sizes fails until the module meets its target. Meanwhile test-packages keeps it from growing past the ceiling.
CORE_BYTES_TARGET := 500000
CORE_BYTES_CEILING := 800000

.PHONY: dist-love love-host love-windows dist-defold defold-folder sizes \
  test-packages test-packages-all test-rock test-install test-dist-love test-dist-defold

# $(call zip_package,FOLDER,NAME)
zip_package = $(call need_program,zip,zip) && rm -f $(DIST)/$(2)-$(VERSION).zip && \
  cd $(1) && zip -qr9X ../$(2)-$(VERSION).zip . && echo "Wrote $(1) and $(DIST)/$(2)-$(VERSION).zip"

# LÖVE

LOVE_MODULE := build/luajit-lean/standalone/prowl_core.so

# What a game does not run at each frame is compiled for size. A Lua error never passes through the core, so only the
# binding needs tables for unwinding; Windows wants them everywhere.
SELDOM_RUN := formats/% level/% building/% vendor/% %save.o %restore.o %encode.o %decode.o %makers.o %settings.o \
  %editors.o %zone_files.o %zone_new.o %zone_bake.o %zone_shapes.o %text_map.o %legend.o
ifneq ($(filter -lean -windows,$(VARIANT)),)
PROWL_CFLAGS += $(if $(filter $(SELDOM_RUN),$(@:$(CORE_BUILD)/%=%)),-Os) \
  $(if $(PLATFORM),,-ffunction-sections -fdata-sections $(if $(filter $(CORE_BUILD)/%,$@),-fno-asynchronous-unwind-tables))
endif
LOVE_NATIVE_host = $(shell luajit -e 'print((jit.os .. "-" .. jit.arch):lower())')=$(LOVE_MODULE)
LOVE_NATIVE_windows = windows-x64=$(WINDOWS)/prowl_core.dll

love-host: vendor
	@$(MAKE) --no-print-directory LUA=luajit VARIANT=-lean CFLAGS=-O2 LIBRARY_CFLAGS="-isystem $(VENDOR)" $(LOVE_MODULE)
love-windows: windows-module

$(BUILD)/standalone/prowl_core.so: $(CORE_OBJECTS) $(BINDING_OBJECTS) $(CORE_BUILD)/vendor/cJSON.o
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LIBFLAG) -pthread $^ $(LDFLAGS) $(if $(filter -shared,$(LIBFLAG)),-Xlinker --gc-sections) -lm -o $@
	strip -x $@

dist-love: $(addprefix love-,$(LOVE_PLATFORMS))
	@packaging/love/assemble $(LOVE_PACKAGE) $(VENDOR) $(foreach name,$(LOVE_PLATFORMS),$(LOVE_NATIVE_$(name)))
	@$(if $(filter windows,$(LOVE_PLATFORMS)),,echo "Windows is left out; it needs MinGW, from 'make setup-cross'.")
	@$(call zip_package,$(DIST)/love,prowl-love)

# Defold

defold-folder: vendor all
	@$(SEARCH_PATHS) packaging/defold/assemble $(DEFOLD) $(VENDOR) $(LUA)

dist-defold: defold-folder
	@$(call zip_package,$(DEFOLD),prowl-defold)

# The package is compiled with the commands of Defold's build server and the flags in its own manifests, against a
# stand-in for the SDK.
DEFOLD_BUILD := build/defold$(VARIANT)$(if $(QUICK),-O0)
DEFOLD_CXX = $(if $(filter wasm,$(PLATFORM)),em++ -O3 -fno-rtti,clang++ $(if $(QUICK),-O0,-O2) -fvisibility=hidden) \
  -Wall -Werror=format -fno-exceptions -fPIC -MMD -MP -Ipackaging/test/defold $(LUA_CFLAGS)
manifest_flags = $(shell sed -n 's/^ *flags: *\[\(.*\)\]/\1/p' $(DEFOLD)/$(1)/ext.manifest | tr -d '",')
DEFOLD_CORE_OBJECTS := $(patsubst $(DEFOLD)/%.c,$(DEFOLD_BUILD)/%.o,$(wildcard $(DEFOLD)/prowl_core/src/*/*.c))
DEFOLD_HOST_OBJECTS := $(DEFOLD_BUILD)/extension.o $(DEFOLD_BUILD)/host.o

$(DEFOLD_BUILD)/prowl_core/%.o: $(DEFOLD)/prowl_core/%.c $(DEFOLD)/prowl_core/ext.manifest
	@mkdir -p $(@D)
	$(DEFOLD_CXX) $(call manifest_flags,prowl_core) -c $< -o $@

$(DEFOLD_BUILD)/extension.o: $(DEFOLD)/prowl/src/extension.cpp
$(DEFOLD_BUILD)/host.o: packaging/test/defold/host.cpp
$(DEFOLD_HOST_OBJECTS):
	@mkdir -p $(@D)
	$(DEFOLD_CXX) -I$(DEFOLD)/prowl_core/include -c $(filter %.cpp,$^) -o $@

# The server makes an archive of each extension, from which the linker takes only what is called.
$(DEFOLD_BUILD)/libProwlCore.a: $(DEFOLD_CORE_OBJECTS)
	rm -f $@
	$(if $(filter wasm,$(PLATFORM)),emar,$(AR)) qcs $@ $^

$(DEFOLD_BUILD)/host: $(DEFOLD_HOST_OBJECTS) $(DEFOLD_BUILD)/libProwlCore.a
	clang++ $^ -Wl,-Bstatic $(shell $(PKG_CONFIG) --libs lua5.1) -Wl,-Bdynamic -pthread -lm -ldl -o $@

WASM_LINK = mkdir -p $(@D) && em++ -O1 $^ -sNODERAWFS=1 -sALLOW_MEMORY_GROWTH=1 -sEXIT_RUNTIME=1 -o $@
$(CROSS)/wasm/host.js: $(DEFOLD_HOST_OBJECTS) $(LUA51_OBJECTS) $(BUILD)/lua/linit.o $(DEFOLD_BUILD)/libProwlCore.a
	$(WASM_LINK)
$(CROSS)/wasm/prowl-lua.js: $(INTERPRETER_OBJECTS) $(DEFOLD_BUILD)/libProwlCore.a
	$(WASM_LINK)

-include $(DEFOLD_CORE_OBJECTS:.o=.d) $(DEFOLD_HOST_OBJECTS:.o=.d)

# Checks

tidy/packaging/%: TIDY_FLAGS += -Ipackaging/test/defold
tidy/packaging/%: LUA_CFLAGS = $(shell $(PKG_CONFIG) --cflags lua5.1)

sizes: dist-love dist-defold
	@packaging/sizes $(CORE_BYTES_TARGET) $(LOVE_PACKAGE)/native/*/* $(DIST)/*-$(VERSION).zip

# In turn, since they share objects.
test-packages test-packages-all: $(AFTER_SETUP)
	@set -e; for check in install dist-love dist-defold rock; do \
	  echo "Packages: $$check"; $(MAKE) --no-print-directory test-$$check QUICK=$(if $(filter %-all,$@),,1); done

test-rock:
	@$(call need_program,luarocks,luarocks)
	@packaging/test/rock $(if $(QUICK),--quick)

test-install: static
	@MAKE="$(MAKE)" packaging/test/install $(LUA)

test-dist-love:
	@$(call need_program,love,love)
	@$(MAKE) --no-print-directory dist-love LOVE_PLATFORMS=host >/dev/null
	@packaging/sizes $(CORE_BYTES_CEILING) $(LOVE_PACKAGE)/native/*/*
	@packaging/test/love/run $(DIST)/prowl-love-$(VERSION).zip

test-dist-defold: dist-defold
	@$(call need_program,clang++,clang)
	@$(MAKE) --no-print-directory LUA=lua5.1 $(DEFOLD_BUILD)/host
	@packaging/test/defold/run $(DEFOLD_BUILD) $(DEFOLD)
