# make playground builds the page in build/playground, and serves it. make test-playground drives it in Chromium.
PLAYGROUND := build/playground
PLAYGROUND_PACKAGES := emscripten $(if $(shell command -v npm),,npm)
PORT ?= 8080
NODE_MODULES := playground/node_modules/.package-lock.json
# Debian's Emscripten looks for its optimiser's modules here.
export NODE_PATH := $(NODE_PATH):/usr/share/nodejs

.PHONY: playground playground-page dist-playground test-playground setup-playground lint-playground
playground: playground-page
	@node playground/serve.js $(PLAYGROUND) $(PORT)

DEVELOPER_PACKAGES += $(PLAYGROUND_PACKAGES)

setup-playground: $(AFTER_SETUP_RELEASE)
	@tools/install-packages $(sort $(PACKAGES) $(PLAYGROUND_PACKAGES))

$(NODE_MODULES): playground/package-lock.json | setup-playground
	@cd playground && npm ci --silent

playground-page: setup-playground $(NODE_MODULES)
	@[ -f $(PLAYGROUND)/prowl.wasm ] || echo "Building the playground, which takes a few minutes"
	@$(MAKE) -s --no-print-directory vendor $(SOURCES)/lua5.4
	@$(MAKE) $(call platform_make,web,emcc,lua5.4) LUA_CFLAGS="-I$(SOURCES)/lua5.4/src -Ipackaging/cross" \
	  $(PLAYGROUND)/prowl.js
	@cd playground && npx esbuild src/main.js src/worker.js --bundle --minify --format=esm --loader:.lua=text \
	  --log-level=warning --outdir=../$(PLAYGROUND) && cp index.html style.css icon.svg ../$(PLAYGROUND)
	@for file in $(VENDOR)/licenses/* $(SOURCES)/lua5.4/debian/copyright \
	  playground/node_modules/codemirror/LICENSE; do echo "== $$file" | sed 's|build/[a-z]*/||'; cat $$file; done >$(PLAYGROUND)/licenses.txt

dist-playground: playground-page
	@mkdir -p $(DIST) && $(call zip_package,$(PLAYGROUND),prowl-playground)

test-playground: playground-page
	@[ -n "$$CHROMIUM" ] || tools/install-packages chromium
	@node --test playground/test.js

tidy/playground/host.c: TIDY_FLAGS += -target wasm32-unknown-emscripten --sysroot=$$(em-config CACHE)/sysroot \
  -Wno-unused-command-line-argument -isystem /usr/include/$(shell $(CC) -print-multiarch)

lint: lint-playground
lint-playground: $(NODE_MODULES)
	@cd playground && npx prettier --log-level warn --check . && npx tsc

ifeq ($(PLATFORM),web)
WEB_LUA := $(patsubst $(SOURCES)/%.c,$(BUILD)/%.o,$(filter-out %/lua.c %/luac.c %/onelua.c,$(wildcard $(SOURCES)/lua5.4/src/*.c)))
WEB_FILES := $(filter-out lua/prowl/types/% lua/prowl/cli% lua/prowl/love%,$(shell find lua -name '*.lua')) \
  $(wildcard playground/lua/*.lua) data/manor.tmx

$(BUILD)/lua5.4/%.o: $(SOURCES)/lua5.4/%.c
	@mkdir -p $(@D)
	$(QUIET)$(CC) -O2 -w -ffp-contract=off -Ipackaging/cross -c $< -o $@

$(BUILD)/playground.o: playground/host.c
	@mkdir -p $(@D)
	$(QUIET)$(CC) -O2 -Icsrc/include $(LUA_CFLAGS) -c $< -o $@

$(PLAYGROUND)/prowl.js: $(BUILD)/playground.o $(PROWL_OBJECTS) $(WEB_LUA) $(WEB_FILES)
	@rm -rf $(BUILD)/files && mkdir -p $(BUILD)/files $(@D)
	@cp --parents $(filter lua/%,$^) $(BUILD)/files && cp playground/lua/* $(BUILD)/files/lua && cp data/manor.tmx $(BUILD)/files
	$(QUIET)emcc -O2 $(filter %.o,$^) --embed-file $(BUILD)/files@/ -sMODULARIZE=1 -sEXPORT_NAME=createProwl \
	  -sENVIRONMENT=worker -sALLOW_MEMORY_GROWTH=1 -sMAXIMUM_MEMORY=1GB -sEXPORTED_FUNCTIONS=_host_call,_malloc,_free \
	  -sEXPORTED_RUNTIME_METHODS=ccall,allocateUTF8,FS -o $@
endif
