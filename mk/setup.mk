# Installing the system's packages, and naming the one that is missing. Other files in mk/ add to PACKAGES.
PACKAGES += build-essential pkg-config libcjson-dev libcglm-dev lua-busted \
  lua5.4 liblua5.4-dev luajit libluajit-5.1-dev lua5.1 liblua5.1-0-dev
# What only the checks and the benchmarks need.
DEVELOPER_PACKAGES +=

LUA_PACKAGE_lua5.4 := liblua5.4-dev
LUA_PACKAGE_luajit := libluajit-5.1-dev
LUA_PACKAGE_lua5.1 := liblua5.1-0-dev

# $(call missing,WHAT,PACKAGE)
missing = { echo "$(1) is missing: install the package $(2), or run 'make setup'." >&2; exit 1; }
# $(call need_program,PROGRAM,PACKAGE)
need_program = command -v $(1) >/dev/null || $(call missing,$(1),$(2))
# $(call need_header,HEADER,FLAGS,PACKAGE)
need_header = $(CC) $(CPPFLAGS) $(2) -E -include $(1) -x c /dev/null >/dev/null 2>&1 || $(call missing,$(1),$(3))

.PHONY: setup setup-developer need-core need-lua
setup:
	@tools/install-packages $(sort $(PACKAGES))

setup-developer:
	@tools/install-packages $(sort $(PACKAGES) $(DEVELOPER_PACKAGES))
	@tools/install-conda build/tools stylua=2.5.2 lua-language-server=3.17.1

# Where setup is asked for with other targets, it comes first, under -j too.
AFTER_SETUP := $(filter setup setup-developer,$(MAKECMDGOALS))

need-core: $(AFTER_SETUP)
	@$(call need_program,$(firstword $(CC)),build-essential)
	@$(call need_header,cjson/cJSON.h,$(LIBRARY_CFLAGS),libcjson-dev)
	@$(call need_header,cglm/version.h,$(LIBRARY_CFLAGS),libcglm-dev)

need-lua: need-core
	@[ -n "$(LUA_CFLAGS)" ] || $(call need_program,$(PKG_CONFIG),pkg-config)
	@$(call need_header,lauxlib.h,$(LUA_CFLAGS),$(or $(LUA_PACKAGE_$(LUA_NAME)),with the headers of $(LUA_NAME)))
