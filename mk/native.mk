# The modules that packages ship: stripped, and with their libraries inside. make native/PLATFORM writes them to
# build/native/PLATFORM. `host` is built with $(CC), and the other platforms with Zig, from make setup-release.
PACKAGES += dpkg-dev
TARGET_linux-x64 := x86_64-linux-gnu.2.17
TARGET_linux-arm64 := aarch64-linux-gnu.2.17
TARGET_osx-x64 := x86_64-macos.10.11
TARGET_osx-arm64 := aarch64-macos.11.0
TARGET_windows-x64 := x86_64-windows-gnu
ZIG_PLATFORMS := linux-x64 linux-arm64 osx-x64 osx-arm64 windows-x64
export PATH := $(PATH):$(CURDIR)/build/zig/bin

# Other people's sources come from Debian's source packages, unless this folder already holds them.
SOURCES ?= build/sources
VENDORED := cjson libdeflate libzstd expat meshoptimizer recastnavigation
VENDOR := build/vendor
VENDOR_CFLAGS := $(addprefix -isystem $(VENDOR),/ /deflate /zstd /expat /meshopt)

.PHONY: vendor native-modules setup-release
setup-release: setup
	@tools/install-conda build/zig zig=0.15.2
AFTER_SETUP_RELEASE := $(AFTER_SETUP) $(filter setup-release setup-cross,$(MAKECMDGOALS))

$(addprefix $(SOURCES)/,$(VENDORED) luajit lua5.1 lua5.4 lua-filesystem): | $(AFTER_SETUP_RELEASE)
	@tools/fetch-source $(notdir $@) $@

vendor: $(VENDOR)/prowl_vendor.h
$(VENDOR)/prowl_vendor.h: packaging/vendor | $(addprefix $(SOURCES)/,$(VENDORED))
	@packaging/vendor $(VENDOR) $(SOURCES) && touch $@

# $(call platform_make,PLATFORM,COMPILER,LUA): the arguments of a make that builds that platform's objects.
platform_make = -s --no-print-directory $(ALL_CORES) PLATFORM=$(1) VARIANT=-$(1) CC="$(2)" LUA=$(3) CFLAGS=-O2 \
  LIBRARY_CFLAGS="$(VENDOR_CFLAGS)" RECAST_CFLAGS="-isystem $(VENDOR)/recast"

native/host: vendor
	@$(MAKE) $(call platform_make,host,$(CC),luajit) native-modules

$(ZIG_PLATFORMS:%=native/%): native/%: vendor $(AFTER_SETUP_RELEASE)
	@command -v zig >/dev/null || { echo "Zig is missing: run 'make setup-release'." >&2; exit 1; }
	@$(MAKE) $(call platform_make,$*,zig cc -target $(TARGET_$*),luajit) AR="zig ar" native-modules

ifdef PLATFORM
NATIVE := build/native/$(PLATFORM)$(PARTS_SUFFIX)
SYSTEM := $(if $(filter host,$(PLATFORM)),$(if $(filter Darwin,$(shell uname -s)),osx,linux),$(firstword $(subst -, ,$(PLATFORM))))
EXTENSION := $(if $(filter windows,$(SYSTEM)),dll,so)

# A Lua error never passes through the core, so only the binding needs tables for unwinding; Windows wants them everywhere.
PROWL_CFLAGS += -g0 $(if $(filter windows,$(SYSTEM))$(filter csrc/binding/%,$<),,-fno-asynchronous-unwind-tables -fno-unwind-tables)

vendor_objects = $(patsubst $(VENDOR)/%,build/vendor-$(PLATFORM)/%.o,$(wildcard $(1:%=$(VENDOR)/%/*.c) $(1:%=$(VENDOR)/%/*.cpp)))
JSON_OBJECTS := $(call vendor_objects,cjson)
DECODER_OBJECTS := $(call vendor_objects,deflate zstd expat meshopt)
RECAST_OBJECTS := $(call vendor_objects,recast)
BAKE_CXXFLAGS += -g0 -ffunction-sections

build/vendor-$(PLATFORM)/%.o: $(VENDOR)/% $(VENDOR)/prowl_vendor.h
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(if $(findstring recast,$<),-O2,-Os) -g0 -w -DNDEBUG -fPIC -fvisibility=hidden -ffunction-sections -fdata-sections -ffp-contract=off \
	  -fno-exceptions $(if $(filter %.cpp,$<),-fno-rtti) -c $< -o $@

LINK_linux := -pthread -Wl,--gc-sections -lm $(if $(filter host,$(PLATFORM)),,-ldl)
LINK_osx := -undefined dynamic_lookup -Wl,-dead_strip
LINK_windows := -Wl,--gc-sections $(BUILD)/lua51.lib

NATIVE_MODULES := $(patsubst %,$(NATIVE)/prowl_%.$(EXTENSION),core $(if $(call has,import),import bake))
native-modules: $(NATIVE_MODULES)
	@:

$(NATIVE)/prowl_core.$(EXTENSION): $(CORE_OBJECTS) $(BINDING_OBJECTS) $(JSON_OBJECTS)
$(NATIVE)/prowl_import.$(EXTENSION): $(IMPORT_OBJECTS) $(DECODER_OBJECTS) $(JSON_OBJECTS) $(BUILD)/helpers.a
$(NATIVE)/prowl_bake.$(EXTENSION): $(BAKE_OBJECTS) $(RECAST_OBJECTS)
$(NATIVE_MODULES): | $(filter %.lib,$(LINK_$(SYSTEM)))
	@mkdir -p $(@D)
	$(QUIET)$(CC) -O2 -shared -s $^ $(LINK_$(SYSTEM)) -o $@
	@rm -f $(@D)/*.lib $(@D)/*.pdb

# LÖVE's Lua is lua51.dll. Linking needs only the names of its functions.
$(BUILD)/lua51.lib:
	@mkdir -p $(@D)
	@{ printf 'LIBRARY lua51.dll\nEXPORTS\n'; echo '#include <lauxlib.h>' | $(CC) $(LUA_CFLAGS) -E -x c - | \
	  grep -oE '\bluaL?_[a-z]+[0-9a-z_]*' | sort -u; } >$(@:.lib=.def)
	@zig dlltool -m i386:x86-64 -d $(@:.lib=.def) -l $@
endif
