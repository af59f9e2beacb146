# make install [PREFIX=/usr/local] [DESTDIR=] [LUA=lua5.4], make uninstall, and the targets that the rockspec calls.
PACKAGES += lua-argparse
PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
LUA_VERSION ?= $(or $(shell $(LUA) -e 'print((_VERSION:match "%d+%.%d+"))'),$(error $(LUA) is missing))
LUADIR ?= $(PREFIX)/share/lua/$(LUA_VERSION)
CMODDIR ?= $(PREFIX)/lib/lua/$(LUA_VERSION)

VERSION := $(shell sed -n 's/.*PROWL_VERSION "\(.*\)"/\1/p' csrc/include/prowl/types.h)
STATIC_LIBRARY := $(BUILD)/libprowl.a
STATIC_BINDING := $(BUILD)/libprowl-$(LUA_NAME).a

.PHONY: static install install-lua install-command install-c uninstall rock rock-build rock-install
static: $(STATIC_LIBRARY) $(STATIC_BINDING)

# q, since files in different folders share names. The baker is there if `all` found Recast.
$(STATIC_LIBRARY): $(CORE_OBJECTS) $(if $(call has,import),$(IMPORT_CORE_OBJECTS)) | all
	@rm -f $@
	$(QUIET)$(AR) qcs $@ $^ $$(ls $(BUILD)/import/bake/recast.o 2>/dev/null)

$(STATIC_BINDING): $(BINDING_OBJECTS) $(if $(call has,import),$(filter $(BUILD)/%,$(IMPORT_OBJECTS)))
	@rm -f $@
	$(QUIET)$(AR) qcs $@ $^

install: install-lua install-command install-c

# Modules that an older version installed go first. `install` replaces a library without disturbing a running program.
install-lua: all
	rm -rf "$(DESTDIR)$(LUADIR)/prowl"
	rm -f "$(DESTDIR)$(CMODDIR)/prowl_bake.so" "$(DESTDIR)$(CMODDIR)/prowl_import.so"
	for folder in $$(cd lua && find . -type d); do install -d "$(DESTDIR)$(LUADIR)/$$folder" && \
	  install -m 644 lua/$$folder/*.lua "$(DESTDIR)$(LUADIR)/$$folder" || exit 1; done
	install -d "$(DESTDIR)$(CMODDIR)"
	install -m 755 $(BUILD)/prowl_*.so "$(DESTDIR)$(CMODDIR)"

install-command:
	install -d "$(DESTDIR)$(BINDIR)"
	sed -e '1s|.*|#!/usr/bin/env $(LUA)|' \
	  -e 's|= nil, nil$$|= [[$(LUADIR)]], [[$(CMODDIR)]]|' bin/prowl >"$(DESTDIR)$(BINDIR)/prowl"
	chmod 755 "$(DESTDIR)$(BINDIR)/prowl"

# $(call pkg_config_file,NAME,DESCRIPTION,REQUIRES,LIBS)
pkg_config_file = printf '%s\n' 'libdir=$(LIBDIR)' 'includedir=$(INCLUDEDIR)' '' 'Name: $(1)' 'Description: $(2)' \
  'Version: $(VERSION)' 'Requires: $(3)' 'Cflags: -I"$${includedir}"' 'Libs: -L"$${libdir}" -l$(1) $(4)' \
  >"$(DESTDIR)$(LIBDIR)/pkgconfig/$(1).pc"

install-c: static
	install -d "$(DESTDIR)$(INCLUDEDIR)/prowl" "$(DESTDIR)$(LIBDIR)/pkgconfig"
	install -m 644 csrc/include/prowl/*.h "$(DESTDIR)$(INCLUDEDIR)/prowl"
	install -m 644 $(STATIC_LIBRARY) $(STATIC_BINDING) "$(DESTDIR)$(LIBDIR)"
	$(call pkg_config_file,prowl,Navigation meshes and game AI,libcjson,$(if $(call has,import),$(IMPORT_LIBRARIES)) -pthread -lm)
	$(call pkg_config_file,prowl-$(LUA_NAME),The Lua binding of Prowl,prowl $(LUA_NAME),)

uninstall:
	rm -rf "$(DESTDIR)$(LUADIR)/prowl" "$(DESTDIR)$(INCLUDEDIR)/prowl"
	rm -f "$(DESTDIR)$(LUADIR)/prowl.lua" "$(DESTDIR)$(BINDIR)/prowl"
	rm -f $(foreach name,core import bake,"$(DESTDIR)$(CMODDIR)/prowl_$(name).so")
	rm -f $(foreach name,prowl prowl-$(LUA_NAME), \
	  "$(DESTDIR)$(LIBDIR)/lib$(name).a" "$(DESTDIR)$(LIBDIR)/pkgconfig/$(name).pc")

ROCK_JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
# One name, such as lua, may be another Lua at the next build, so a rock starts from nothing and leaves nothing.
FORGET_ROCK = rm -rf build/*-rock

rock-build:
	$(FORGET_ROCK)
	$(MAKE) --no-print-directory -j$(ROCK_JOBS) VARIANT=-rock V=1 all

rock-install:
	$(MAKE) --no-print-directory VARIANT=-rock DESTDIR= install-lua
	$(FORGET_ROCK)

# A source rock of what is committed at ROCK_URL, and the rockspec that fetches it from there, at ROCK_TAG if given.
ROCK_URL ?= git+file://$(CURDIR)
COMMA := ,
ROCK := prowl-$(VERSION)-1
rock:
	@$(call need_program,luarocks,luarocks)
	@mkdir -p build/dist
	@sed -e '/^-- .luarocks make/d' -e 's/^version = .*/version = "$(VERSION)-1"/' \
	  -e 's|^source = .*|source = { url = "$(ROCK_URL)"$(if $(ROCK_TAG),$(COMMA) tag = "$(ROCK_TAG)") }|' \
	  prowl-dev-1.rockspec >build/dist/$(ROCK).rockspec
	@cd build/dist && rm -f $(ROCK).src.rock && luarocks pack $(ROCK).rockspec
