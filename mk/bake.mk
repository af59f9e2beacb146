# The optional module prowl_bake, which links Recast. make builds it where Recast is found; make bake insists.
PACKAGES += librecast-dev
RECAST_CFLAGS ?= -isystem /usr/include/recastnavigation -isystem /usr/local/include/recastnavigation
RECAST_LIBRARIES ?= -lRecast -lstdc++

BAKE_MODULE := $(BUILD)/prowl_bake.so
BAKE_OBJECTS := $(BUILD)/import/bake/recast.o $(BUILD)/binding/bake/module.o
# The C compiler drives C++ too, so that both modules have one target and one set of sanitizers.
BAKE_CXXFLAGS = -x c++ -std=c++11 -ffp-contract=off -fno-exceptions -fno-rtti -fPIC -fvisibility=hidden \
  $(filter-out %-prototypes,$(WARNINGS)) -Icsrc -Icsrc/include $(RECAST_CFLAGS)
have_recast = mkdir -p $(BUILD) && echo 'int main() { return !rcAllocPolyMesh(); }' | \
  $(CC) $(CPPFLAGS) $(BAKE_CXXFLAGS) -include Recast.h - $(LDFLAGS) $(RECAST_LIBRARIES) -o $(BUILD)/has-recast 2>/dev/null

.PHONY: bake bake-if-possible
# The search waits for its recipe, since make setup may only just have installed Recast.
all: $(if $(wildcard $(BAKE_MODULE)),$(BAKE_MODULE),bake-if-possible)

bake-if-possible: need-lua
	@if $(have_recast); then $(MAKE) --no-print-directory $(BAKE_MODULE); fi

bake: all
	@[ -f $(BAKE_MODULE) ] || $(call missing,Recast,librecast-dev)

$(BAKE_MODULE): $(BAKE_OBJECTS)
	$(QUIET)$(CC) $(CFLAGS) $(LIBFLAG) $^ $(LDFLAGS) $(RECAST_LIBRARIES) -o $@

$(BUILD)/import/bake/%.o: csrc/import/bake/%.cpp
	@mkdir -p $(@D)
	$(QUIET)$(CC) $(CFLAGS) $(CPPFLAGS) $(BAKE_CXXFLAGS) -MMD -MP -c $< -o $@

-include $(BAKE_OBJECTS:.o=.d)
