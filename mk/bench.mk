# make bench runs every bench/*.lua beside its peer; BENCH=paths picks one. It fails where a figure is short.
DEVELOPER_PACKAGES += librecast-dev libtcod-dev
BENCH ?= $(basename $(notdir $(wildcard bench/*.lua)))
PEERS := $(patsubst bench/peers/%.cpp,build/peers/%,$(wildcard bench/peers/*.cpp))

.PHONY: bench need-peers
bench: all $(PEERS)
	@short=0; for name in $(BENCH); do echo "== $$name"; $(RUN_LUA) bench/$$name.lua || short=1; done; exit $$short

need-peers: $(AFTER_SETUP)
	@[ -f /usr/include/recastnavigation/DetourNavMesh.h ] || $(call missing,Detour,librecast-dev)
	@[ -f /usr/include/libtcod/path.h ] || $(call missing,libtcod,libtcod-dev)

build/peers/%: bench/peers/%.cpp $(wildcard bench/peers/*.h) | need-peers
	@mkdir -p $(@D)
	$(CXX) -O2 -std=c++17 -Wall -isystem /usr/include/recastnavigation $< -o $@ \
	  -Wl,--as-needed -lDetourCrowd -lDetour -lRecast -ltcod
