local V = require "spec.monkey.values"
local common = require "spec.monkey.common"

local boolean, maybe, one_of, options = V.boolean, V.maybe, V.one_of, V.options
local record, legend = V.record, common.legend

local loading = options { dimensions = 2, scale = one_of(1, 0.5), weld = 0.01, inset = 0.2, step = 0.3 }
local editor_zone = options { scale = 0.1, radius = 0.2, flip_y = boolean }
local editor_grid = options { cell_size = 2, flip_y = boolean }
local mesh_file = one_of("data/keep.obj", "spec/fixtures/formats/ell.glb", "spec/fixtures/formats/tiles-32.bin")
local function grid_text(monkey) return table.concat(V.rows(monkey), "\n") end

return {
  ["prowl.zone.load"] = { mesh_file, loading },
  ["prowl.zone.decode"] = { V.save "Zone", maybe(loading) },
  ["prowl.zone.bake"] = {
    V.mesh,
    record({ cell_size = 0.5, tile_size = 32 }, { threads = V.threads, progress = V.callback(true, true, false) }),
  },
  ["prowl.zone.from_tiled"] = { "data/cellar.tmj", editor_zone },
  ["prowl.zone.from_ldtk"] = { "data/cellar.ldtk", editor_zone },
  ["prowl.tiled.zone"] = { "data/cellar.tmj", editor_zone },
  ["prowl.tiled.grid"] = { "data/cellar.tmj", editor_grid },
  ["prowl.tiled.objects"] = { "data/cellar.tmj", maybe "Things" },
  ["prowl.ldtk.zone"] = { "data/cellar.ldtk", editor_zone },
  ["prowl.ldtk.grid"] = { "data/cellar.ldtk", editor_grid },
  ["prowl.ldtk.entities"] = { "data/cellar.ldtk", maybe "Cellar" },
  ["prowl.level.load"] = { one_of("data/manor.tmx", "data/cellar.ldtk"), options { scale = 0.1, fog = boolean } },
  ["Zone:add_geometry"] = { V.mesh, options { id = V.id, background = boolean } },
  ["Level:stream"] = { { 0, 0 }, maybe(V.length) },
  ["Geometry:remove"] = { options { background = boolean } },
  ["Zone:get_geometry"] = { V.id },
  ["Zone:update_geometry"] = { maybe(boolean) },
  ["prowl.grid.decode"] = { grid_text, legend },
  ["prowl.grid.load"] = { "spec/monkey/room.txt", legend },
  ["prowl.grid.from_tiled"] = { "data/cellar.tmj", editor_grid },
  ["prowl.grid.from_ldtk"] = { "data/cellar.ldtk", editor_grid },
}
