# The peer of bench/sense.lua times Prowl's rays from C beside Embree's, so it links the core.
DEVELOPER_PACKAGES += libembree-dev

build/peers/embree_rays: bench/peers/embree_rays.cpp bench/peers/common.h $(CORE_OBJECTS)
	@[ -d /usr/include/embree3 ] || [ -d /usr/include/embree4 ] || $(call missing,Embree,libembree-dev)
	@mkdir -p $(@D)
	$(CXX) -O2 -std=c++17 -Wall -Icsrc/include $< $(CORE_OBJECTS) -o $@ -pthread $(LIBRARIES) \
	  -lembree$(if $(wildcard /usr/include/embree4),4,3)
