# In an optimised build, sources in which no benchmark spends its time are compiled for size, which saves a third of
# them. They make, configure, decide once or describe. Most of the binding is such, since its time goes in Lua's calls.
COMPACT := $(addprefix base/,base64 json number text threads) nav/build/% nav/save/% \
  $(addprefix nav/mesh/,attach clearance doors ground ground_bridges ground_edits names occluders scratch slivers) \
  $(addprefix nav/path/,index index_save labelling speedup) $(addprefix grid/,job zone zone_follow) \
  $(addprefix sense/,border_regions clearings perception/landmarks tactics/search_save) \
  $(addprefix crowd/,destinations doors formation links orders outlines profiles settings sharing sides) \
  $(addprefix fog/,decode_terrain growth teams) binding/%
BUSY_BINDING := $(addprefix binding/,arguments members object path points results grid/grid nav/search nav/zone_steps \
  mod/addresses world/perception world/plain% world/world import/%)

PROWL_CFLAGS += $(if $(filter -O2,$(CFLAGS)),$(if $(filter $(COMPACT),$(filter-out $(BUSY_BINDING),$(<:csrc/%.c=%))),-Os))
