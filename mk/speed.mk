# An optimised build is compiled for size, which saves a quarter, except for the sources in which games spend their time.
# Those take a third of a percent of a benchmark that has a peer, or 3% of another, or hold the inner loop of a query.
# They are the ones that HOT matches and COLD does not.
HOT := $(addprefix base/,neighbours path records stream) \
  $(addprefix geometry/,convex_cut overlay_regions overlay_segments predicates splits triangulation) \
  $(addprefix nav/mesh/,bands build cells components cut_cell lattice locate% locator% mesh patch random_point seams step \
    update views walk zone_steps) \
  $(addprefix grid/,astar grid jump queue sight waypoints) nav/path/% crowd/% fog/% sense/% \
  $(addprefix binding/,arguments object points nav/search nav/zone_steps mod/addresses world/plain%) \
  import/% binding/import/%
COLD := $(addprefix nav/path/,charges funnel graph index index_save labelling landmark_builder planner reach search_job \
    sites speedup) \
  $(addprefix sense/,border_regions clearings cover scene sound_legs sound_openings perception/news \
    tactics/candidates tactics/cells tactics/search_save) \
  $(addprefix crowd/,costs destinations doors driven footing formation links orders outlines profiles repair settings \
    sharing sides tracking walls yield) \
  $(addprefix fog/,decode decode_terrain encode floors fog growth raster_memory shadows stalkers teams terrain)

is_hot = $(filter $(HOT),$(filter-out $(COLD),$(1:csrc/%.c=%)))
COLD_SOURCES := $(foreach file,$(wildcard csrc/*/*.c csrc/*/*/*.c),$(if $(call is_hot,$(file)),,$(file)))

# Clang's -Oz is about what GCC's -Os is. Packing x and y into one vector is shorter, though slower.
FOR_SIZE := $(if $(findstring clang,$(CC))$(findstring zig,$(CC)),-Oz,-Os) -ftree-slp-vectorize
PROWL_CFLAGS += $(if $(filter -O2,$(CFLAGS)),$(if $(filter $(COLD_SOURCES),$<),$(FOR_SIZE)))
