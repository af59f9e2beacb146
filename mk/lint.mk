# make lint runs every check and make format applies the formatters. FILES narrows either to some files or folders.
DEVELOPER_PACKAGES += clang-format clang-tidy lua-check
FILES ?= $(wildcard csrc lua spec bench examples tools packaging playground/host.c playground/lua playground/examples)
export PATH := $(PATH):$(CURDIR)/build/tools/bin

find_files = $(sort $(shell find $(FILES) -type f \( $(1) \) -not -path 'spec/fixtures/*'))
C_FILES = $(call find_files,-name '*.c' -o -name '*.h' -o -name '*.cpp')
LUA_FILES = $(call find_files,-name '*.lua')
TIDY_CXXFLAGS = -std=c++17 -Icsrc -Icsrc/include -isystem /usr/include/recastnavigation
# The analyzer's default depth would take over half of CI's time. For a deeper look: make lint-c ANALYZER_NODES=225000
ANALYZER_NODES ?= 25000
TIDY_COMMON = $(LUA_CFLAGS:-I%=-isystem %) $(TIDY_FLAGS) -fno-caret-diagnostics \
  -Xclang -analyzer-config -Xclang max-nodes=$(ANALYZER_NODES)

.PHONY: lint lint-layers lint-format lint-lua lint-types lint-c format
lint: lint-layers lint-format lint-lua lint-types lint-c

need_linter = command -v $(1) >/dev/null || { echo "$(1) is missing: run 'make setup-developer'." >&2; exit 1; }

format:
	$(if $(C_FILES),@clang-format -i $(C_FILES))
	$(if $(LUA_FILES),@stylua $(LUA_FILES))

lint-layers: $(AFTER_SETUP)
	@$(LUA) tools/check_layers.lua

lint-format: $(AFTER_SETUP)
	@$(call need_linter,clang-format) && $(call need_linter,stylua)
	$(if $(C_FILES),@clang-format --dry-run --Werror $(C_FILES))
	$(if $(LUA_FILES),@stylua --check $(LUA_FILES))

lint-lua: $(AFTER_SETUP)
	@$(call need_linter,luacheck)
	$(if $(LUA_FILES),@luacheck --quiet --no-color $(LUA_FILES))

# .luarc.json leaves out the specs.
lint-types: $(AFTER_SETUP)
	@$(call need_linter,lua-language-server)
	@mkdir -p build/luals
	@lua-language-server --check . --checklevel Warning --logpath $(CURDIR)/build/luals \
	  --metapath $(CURDIR)/build/luals/meta \
	  >build/luals/report 2>&1 || { cat build/luals/report; exit 1; }

# One target a file, so that make -j shares them out.
lint-c: $(AFTER_SETUP)
	@$(call need_linter,clang-tidy)
	@$(MAKE) --no-print-directory --keep-going need-lua $(addprefix tidy/,$(filter %.c %.cpp,$(C_FILES)))

tidy/%.c:
	@clang-tidy --quiet $*.c -- $(PROWL_CFLAGS) $(TIDY_COMMON)

tidy/%.cpp:
	@clang-tidy --quiet $*.cpp -- $(TIDY_CXXFLAGS) $(TIDY_COMMON)
