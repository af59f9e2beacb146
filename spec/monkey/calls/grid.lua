local V = require "spec.monkey.values"
local common = require "spec.monkey.common"

local boolean, integer, object, one_of = V.boolean, V.integer, V.object, V.one_of
local options, cell, length, at = V.options, V.cell, V.length, V.loose_point
local merge, path, budget, goals = common.merge, common.path, common.budget, common.goals
local legend = common.legend

local STEPS =
  { diagonal = one_of("no_corners", "never", "one_corner", "always"), size = integer(1, 2), smooth = boolean }
local grid_search = options(merge(STEPS, { method = one_of("auto", "astar", "jump"), partial = boolean, into = path }))

local layout = one_of(
  options { cell_size = 2, origin = { -1, -1 } },
  options { orientation = one_of("orthogonal", "isometric", "staggered"), cell_width = 2, flip_y = boolean },
  options { orientation = "hexagonal", cell_height = 2, side_length = one_of(0, 1), stagger_axis = one_of("x", "y") }
)

return {
  ["prowl.grid.new"] = { integer(12, 40), integer(12, 40), layout },
  ["Grid:corners"] = { cell, cell },
  ["Grid:neighbours"] = { cell, cell },
  ["Grid:distance"] = { cell, cell, cell, cell },
  ["Grid:can_see"] = { cell, cell, cell, cell },
  ["Grid:visible_cells"] = { cell, cell, length },
  ["prowl.grid.from_rows"] = { V.rows, legend },
  ["Grid:is_blocked"] = { cell, cell },
  ["Grid:is_see_through"] = { cell, cell },
  ["Grid:cost"] = { cell, cell },
  ["Grid:to_world"] = { cell, cell },
  ["Grid:to_cell"] = { at },
  ["Grid:set_blocked"] = { cell, cell, boolean },
  ["Grid:set_see_through"] = { cell, cell, boolean },
  ["Grid:set_cost"] = { cell, cell, one_of(1, length) },
  ["Grid:find_cells"] = { cell, cell, cell, cell, grid_search },
  ["Grid:start_search"] = { cell, cell, cell, cell, grid_search },
  ["Grid:find_path"] = { at, at, grid_search },
  ["Grid:reachable"] = { at, at, grid_search },
  ["Grid:field"] = { goals, options(merge(STEPS, { max_distance = 20, into = object "GridField" })) },
  ["GridSearch:step"] = { budget },
  ["GridSearch:cell"] = { cell, cell },
  ["GridField:step"] = { budget },
  ["GridField:distance"] = { at },
  ["GridField:direction"] = { at },
  ["GridField:direction_away"] = { at },
  ["GridField:next_cell"] = { cell, cell },
  ["GridField:next_cell_away"] = { cell, cell },
}
