# make [LUA=lua5.4|luajit|lua5.1] builds the native module under build/. docs/architecture.md lists the other targets.
LUA ?= lua5.4
LUAS := lua5.4 luajit lua5.1
# A build with other flags or another compiler takes a folder of its own: make VARIANT=-O0 CFLAGS=-O0 test
VARIANT ?=
# The specs run on -checked, which has the assertions on.
CFLAGS ?= $(if $(filter -checked,$(VARIANT)),-O1,-O2) -g
PKG_CONFIG ?= pkg-config

# make PARTS="nav crowd" builds only those parts, and those that they need, in a folder of its own.
ALL_PARTS := paths nav grid sense crowd fog import
PARTS ?= $(ALL_PARTS)
$(if $(filter-out $(ALL_PARTS),$(PARTS))$(if $(strip $(PARTS)),,none),$(error PARTS takes some of: $(ALL_PARTS)))
NEEDS_nav := paths
NEEDS_sense := paths nav
NEEDS_crowd := paths nav
NEEDS_fog := paths nav grid sense
NEEDS_import := paths nav grid
BUILT_PARTS := $(filter $(PARTS) $(foreach part,$(PARTS),$(NEEDS_$(part))),$(ALL_PARTS))
has = $(if $(filter-out $(BUILT_PARTS),$(1)),,yes)
PARTS_SUFFIX := $(if $(call has,$(ALL_PARTS)),,$(subst $() ,,$(addprefix -,$(filter-out $(if $(call has,nav),paths),$(BUILT_PARTS)))))
# Worlds need senses and crowds, and bring the sandbox for mods.
RUNTIME_PARTS := $(filter-out import,$(BUILT_PARTS)) $(if $(call has,sense crowd),world mod)
macros_of = $(addprefix PROWL_WITH_,$(shell echo $(1) | tr a-z A-Z))
LACKING_MACROS := $(call macros_of,$(filter-out $(RUNTIME_PARTS) import,$(ALL_PARTS) world mod))
PART_DEFINES = -DPROWL_SOME_PARTS $(patsubst %,-D%=1,$(call macros_of,$(RUNTIME_PARTS))) $(LACKING_MACROS:%=-D%=0)
# Only the few sources that ask about a lacking part differ from the whole build's.
MIX_SOURCES := $(if $(LACKING_MACROS),$(shell grep -rlw --include='*.c' $(LACKING_MACROS:%=-e %) csrc))
PART_FOLDERS := $(sort $(RUNTIME_PARTS:paths=nav))

LUA_NAME := $(notdir $(LUA))
CORE_BUILD := build/core$(VARIANT)
BINDING_BUILD := build/$(LUA_NAME)$(VARIANT)
BUILD := $(BINDING_BUILD)$(PARTS_SUFFIX)
MODULE := $(BUILD)/prowl_core.so

LUA_CFLAGS ?= $(shell $(PKG_CONFIG) --cflags $(LUA_NAME) 2>/dev/null)
LIBRARY_CFLAGS ?= $(shell $(PKG_CONFIG) --cflags libcjson cglm 2>/dev/null)
LIBRARIES ?= $(or $(shell $(PKG_CONFIG) --libs libcjson 2>/dev/null),-lcjson)
LIBFLAG ?= $(if $(filter Darwin,$(shell uname -s)),-bundle -undefined dynamic_lookup,-shared)
DROP_UNREACHED := $(if $(filter Darwin,$(shell uname -s)),-Xlinker -dead_strip,-Xlinker --gc-sections)

WARNINGS := -Wall -Wextra -Wpedantic -Wshadow -Wvla -Wstrict-prototypes -Wmissing-prototypes \
  -Wno-missing-field-initializers $(if $(WERROR),-Werror)
# Fused multiply-add would break the exact predicates and make results differ between platforms.
# Packing x and y into one vector stalls on the stores before it, and costs a crowd a few percent.
PROWL_CFLAGS = -std=c11 -ffp-contract=off -fno-math-errno -fno-tree-slp-vectorize -fPIC -fvisibility=hidden \
  -ffunction-sections -fdata-sections $(if $(filter emcc,$(CC)),,-pthread) $(WARNINGS) -Icsrc -Icsrc/include $(LIBRARY_CFLAGS) \
  $(if $(filter -checked -asan -tsan -fuzz,$(VARIANT)),-DPROWL_ASSERTS)

sources_in = $(wildcard $(1:%=csrc/%/*.c) $(1:%=csrc/%/*/*.c))
BINDING_SOURCES := $(wildcard csrc/binding/*.c) $(call sources_in,$(addprefix binding/,$(PART_FOLDERS)))
CORE_SOURCES := $(filter-out $(if $(call has,nav),,csrc/grid/zone%), \
  $(call sources_in,base $(if $(call has,paths),geometry) $(PART_FOLDERS)))
objects_of = $(foreach file,$(1),$(file:csrc/%.c=$(if $(filter $(file),$(MIX_SOURCES)),$(BUILD)/mix,$(2))/%.o))
CORE_OBJECTS := $(call objects_of,$(CORE_SOURCES),$(CORE_BUILD))
BINDING_OBJECTS := $(call objects_of,$(BINDING_SOURCES),$(BINDING_BUILD))

# make V=1 shows the commands.
QUIET := $(if $(V),,@)
# For a make within make, unless the user chose a number of jobs.
ALL_CORES = $(if $(findstring -j,$(MAKEFLAGS)),,-j$(shell getconf _NPROCESSORS_ONLN))

.PHONY: all env demo clean
.DELETE_ON_ERROR:
all: $(MODULE)

$(MODULE): $(CORE_OBJECTS) $(BINDING_OBJECTS)
	$(QUIET)$(CC) $(CFLAGS) $(LIBFLAG) $(DROP_UNREACHED) -pthread $^ $(LDFLAGS) $(LIBRARIES) -lm -o $@

$(CORE_BUILD)/%.o: csrc/%.c | need-core
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(CFLAGS) $(CPPFLAGS) $(PROWL_CFLAGS) -MMD -MP -c $< -o $@

define compile_binding
@mkdir -p $(@D)
$(QUIET)$(CC) $(CFLAGS) $(CPPFLAGS) $(PROWL_CFLAGS) $(LUA_CFLAGS) $(1) -MMD -MP -c $< -o $@
endef

$(BINDING_BUILD)/binding/%.o: csrc/binding/%.c | need-lua
	$(compile_binding)
$(BUILD)/binding/%.o: csrc/binding/%.c | need-lua
	$(compile_binding)
$(BUILD)/mix/%.o: csrc/%.c | need-lua
	$(call compile_binding,$(PART_DEFINES))

SEARCH_PATHS = LUA_PATH='$(CURDIR)/lua/?.lua;;' LUA_CPATH='$(CURDIR)/$(BUILD)/?.so;;'
RUN_LUA = $(SEARCH_PATHS) $(LUA)

env:
	@printf '%s\n' "export LUA_PATH='$(CURDIR)/lua/?.lua;;'" "export LUA_CPATH='$(CURDIR)/$(BUILD)/?.so;;'"

demo: $(filter setup,$(MAKECMDGOALS))
	@[ -f $(MODULE) ] || echo "Building Prowl, which takes about a minute"
	@$(MAKE) -s --no-print-directory $(ALL_CORES) all
	@$(RUN_LUA) examples/demo.lua build/demo.svg

clean:
	rm -rf build

# The first ones set what the others use.
FIRST_MAKEFILES := $(addprefix mk/,setup.mk import.mk bake.mk install.mk native.mk packages.mk cross.mk)
include $(FIRST_MAKEFILES) $(filter-out $(FIRST_MAKEFILES),$(wildcard mk/*.mk))
-include $(CORE_OBJECTS:.o=.d) $(BINDING_OBJECTS:.o=.d)
