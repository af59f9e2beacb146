# make dist-love, dist-android and dist-defold write packages under build/dist, and make release writes them all.
# make test-packages tries each. test-packages-all adds every platform, Android, and the other ways to install the rock.
PACKAGES += zip
DEVELOPER_PACKAGES += luarocks git unzip love clang cmake llvm
DIST := build/dist
LOVE_PACKAGE := $(DIST)/love/prowl
ANDROID := $(DIST)/android
DEFOLD := $(DIST)/defold
LOVE_PLATFORMS ?= $(if $(shell PATH="$(PATH)" command -v zig)$(filter setup-release,$(MAKECMDGOALS)),$(ZIG_PLATFORMS),host)

.PHONY: release dist-love dist-android dist-defold defold-folder \
  test-packages test-packages-all test-rock test-install test-dist-love test-dist-android test-dist-defold

# $(call zip_package,FOLDER,NAME)
zip_package = $(call need_program,zip,zip) && rm -f $(DIST)/$(2)-$(VERSION).zip && \
  cd $(1) && zip -qr9X "$(CURDIR)/$(DIST)/$(2)-$(VERSION).zip" . && echo "Wrote $(1) and $(DIST)/$(2)-$(VERSION).zip"

# In turn, since they share objects.
release: $(AFTER_SETUP_RELEASE)
	@set -e; for package in dist-love dist-android dist-defold dist-playground rock; do \
	  $(MAKE) --no-print-directory $$package LOVE_PLATFORMS="$(ZIG_PLATFORMS)"; done
	@packaging/check-imports $(LOVE_PACKAGE)/native/*/*
	@rm -rf build/release && mkdir build/release && cp $(DIST)/prowl*-$(VERSION)[.-]* build/release
	@cd build/release && sha256sum prowl* >SHA256SUMS && echo "Wrote build/release:" && cat SHA256SUMS
	@cat $(SOURCES)/*/WARNING >&2 2>/dev/null || true

# LÖVE

love_name = $(if $(filter host,$(1)),$(shell luajit -e 'print((jit.os .. "-" .. jit.arch):lower())'),$(1))

dist-love: $(addprefix native/,$(LOVE_PLATFORMS))
	@packaging/love/assemble $(LOVE_PACKAGE) $(VENDOR) \
	  $(foreach name,$(LOVE_PLATFORMS),$(call love_name,$(name))=build/native/$(name)$(PARTS_SUFFIX))
	@$(if $(filter host,$(LOVE_PLATFORMS)),echo "For every desktop: make setup-release dist-love")
	@$(call zip_package,$(DIST)/love,prowl-love)

dist-android: vendor
	@COLD_SOURCES='$(COLD_SOURCES)' packaging/android/assemble $(ANDROID) $(VENDOR)
	@$(call zip_package,$(ANDROID),prowl-love-android)

# Defold

defold-folder: vendor all
	@$(SEARCH_PATHS) COLD_SOURCES='$(COLD_SOURCES)' packaging/defold/assemble $(DEFOLD) $(VENDOR) $(LUA)

dist-defold: defold-folder
	@$(call zip_package,$(DEFOLD),prowl-defold)

# The package is compiled as Defold's build server does it: every source as C++, and the manifest's flags on the
# engine's own main too. DEFOLD_SDK names the folder that holds dmsdk/, which by default is a stand-in.
DEFOLD_SDK ?= packaging/test/defold
DEFOLD_BUILD := build/defold$(VARIANT)$(if $(QUICK),-O0)
DEFOLD_CXX = $(if $(filter wasm,$(PLATFORM)),em++ -O3 -fno-rtti,clang++ $(if $(QUICK),-O0,-O2) -fvisibility=hidden) \
  -std=c++11 -Werror=format -Werror=dangling -Wno-deprecated -Wno-c99-designator -Wno-reorder-init-list -fno-exceptions \
  -fPIC -I$(DEFOLD_SDK) $(LUA_CFLAGS) $(shell sed -n 's/^ *flags: *\[\(.*\)\]/\1/p' $(DEFOLD)/prowl/ext.manifest | tr -d '",')
DEFOLD_SOURCES := $(if $(wildcard $(DEFOLD)),$(shell find $(DEFOLD)/prowl/src -name '*.c' -o -name '*.cpp'))
DEFOLD_OBJECTS := $(DEFOLD_SOURCES:$(DEFOLD)/%=$(DEFOLD_BUILD)/%.o)

$(DEFOLD_BUILD)/prowl/%.o: $(DEFOLD)/prowl/% $(DEFOLD)/prowl/ext.manifest
	@mkdir -p $(@D)
	$(QUIET)$(DEFOLD_CXX) -MMD -MP -c $< -o $@

$(DEFOLD_BUILD)/host.o: packaging/test/defold/host.cpp $(DEFOLD)/prowl/ext.manifest
	@mkdir -p $(@D)
	$(QUIET)$(DEFOLD_CXX) -MMD -MP -c $< -o $@

# The server makes an archive of each extension, from which the linker takes only what is called.
$(DEFOLD_BUILD)/libProwl.a: $(DEFOLD_OBJECTS)
	@rm -f $@
	$(QUIET)$(if $(filter wasm,$(PLATFORM)),emar,$(AR)) qcs $@ $^

$(DEFOLD_BUILD)/host: $(DEFOLD_BUILD)/host.o $(DEFOLD_BUILD)/libProwl.a
	$(QUIET)clang++ $^ -Wl,-Bstatic $(shell $(PKG_CONFIG) --libs lua5.1) -Wl,-Bdynamic -pthread -lm -ldl -o $@

-include $(DEFOLD_OBJECTS:.o=.d) $(DEFOLD_BUILD)/host.d

# make check-defold-sdk DEFOLD_SDK=FOLDER compiles the glue and the binding against the real SDK's headers.
.PHONY: check-defold-sdk
check-defold-sdk: private LUA_CFLAGS =
check-defold-sdk: defold-folder
	@[ -f $(DEFOLD_SDK)/dmsdk/lua/luaconf.h ] || { echo "Give DEFOLD_SDK, the folder that holds dmsdk/." >&2; exit 1; }
	@find $(DEFOLD)/prowl/src/extension.cpp $(DEFOLD)/prowl/src/binding -name '*.c*' | \
	  xargs $(DEFOLD_CXX) -DDM_PLATFORM_LINUX -DDLIB_LOG_DOMAIN='"PROWL"' -fsyntax-only
	@echo "The package compiles against that SDK"

# Checks

tidy/packaging/%: TIDY_FLAGS += -Ipackaging/test/defold
tidy/packaging/%: LUA_CFLAGS = $(shell $(PKG_CONFIG) --cflags lua5.1)

test-packages test-packages-all: $(AFTER_SETUP)
	@set -e; for check in install dist-love dist-defold rock $(if $(filter %-all,$@),dist-android); do echo "Packages: $$check"; \
	  $(MAKE) --no-print-directory test-$$check $(if $(filter %-all,$@),,QUICK=1 LOVE_PLATFORMS=host); done

test-rock:
	@$(call need_program,luarocks,luarocks)
	@packaging/test/rock $(if $(QUICK),--quick)

test-install: static
	@MAKE="$(MAKE)" packaging/test/install $(LUA)

test-dist-love: dist-love
	@$(call need_program,love,love)
	@$(if $(filter host,$(LOVE_PLATFORMS)),,packaging/check-imports $(LOVE_PACKAGE)/native/*/*)
	@packaging/test/love/run $(DIST)/prowl-love-$(VERSION).zip
	@spec/tutorial/run $(DIST)/prowl-love-$(VERSION).zip build/tutorial

# The tutorial's pictures.
.PHONY: tutorial-pictures
tutorial-pictures: test-dist-love
	@QT_QPA_PLATFORM=offscreen tmxrasterizer --no-smoothing --scale 2 data/yard.tmx build/tutorial/tutorial-map.png
	@for file in build/tutorial/*.png; do pngquant --force --strip --output docs/images/$${file##*/} $$file || exit; done

test-dist-android: dist-android
	@packaging/test/android/run $(ANDROID)

test-dist-defold: dist-defold
	@$(call need_program,clang++,clang)
	@$(MAKE) --no-print-directory LUA=lua5.1 $(DEFOLD_BUILD)/host
	@packaging/test/defold/run $(DEFOLD_BUILD) $(DEFOLD)
