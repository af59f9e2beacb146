-- Searching and editing a grid.
local prowl = require "prowl"
local support = require "spec.allocation.support"

local function look(grid, result) return support.describe(result) .. support.describe_grid(grid) end
local cases, add = support.cases(support.grid, look)

local function searched()
  local grid = support.grid()
  grid:find_cells(1, 1, 12, 4)
  grid:find_cells(6, 3, 8, 3, { size = 2 })
  return grid
end

local function edited()
  local grid = searched()
  grid:set_blocked(5, 3, true)
  grid:set_blocked(5, 1, false)
  grid:set_blocked(9, 1, true)
  grid:set_cost(3, 1, 4)
  return grid
end

local function find(options)
  return function(grid) return grid:find_path(0.5, 3.5, 11.5, 3.5, options) end
end

add("grid jump search", find())
add("grid A*", find { method = "astar", smooth = true })
add(
  "grid search for a large unit",
  function(grid) return grid:find_cells(6, 3, 11, 1, { size = 2, partial = true }) end
)
add("grid search after edits", find { partial = true }, { make = edited })
add("grid job", function(grid)
  local job = grid:start_search(1, 4, 12, 4)
  job:step(3)
  return job:result()
end)
add("grid:set_cost", function(grid) return grid:set_cost(4, 2, 9) or true end, { make = searched })
add("grid:field", function(grid) return { grid:field({ 11.5, 3.5 }, { smooth = true }):direction(0.5, 3.5) } end)
add(
  "a grid's field, asked again",
  function(field) return { field:distance(0.5, 3.5), field:direction_away(6, 2.5) } end,
  {
    make = function() return support.grid():field { 11.5, 3.5 } end,
    look = function(field, result) return support.describe(result, field:next_cell(4, 3)) end,
  }
)

local function hexagons()
  local rows = { "..#...", ".,#.~.", "......" }
  return prowl.grid.from_rows(rows, { orientation = "hexagonal", see_through = "~", costs = { [","] = 3 } })
end

add(
  "a search among hexagons",
  function(grid) return grid:find_cells(1, 1, 6, 1, { smooth = true }) end,
  { make = hexagons }
)
add(
  "a zone that follows a grid",
  function(grid) return { prowl.zone.from_grid(grid, { radius = 0.1, follow = true }):contains(1.5, 0.5) } end,
  { make = hexagons }
)
add("a zone that catches up with its grid", function(made) return { made.zone:can_walk(0.5, 0.5, 4.5, 0.5) } end, {
  make = function()
    local grid = hexagons()
    local zone = prowl.zone.from_grid(grid, { radius = 0.1, follow = true })
    grid:set_blocked(3, 1, false)
    grid:set_cost(5, 3, 2)
    return { zone = zone }
  end,
  look = function(_, result) return support.describe(result) end,
})
add("a fog on hexagons", function(grid) return { prowl.fog.new({ grid = grid }):size() } end, { make = hexagons })
add(
  "a fog that grows",
  function(fog) return fog:update(0) or { fog:state_at(-20, 1), fog:state_at(1, 3), fog:size() } end,
  {
    make = function()
      local zone = prowl.zone.from_shapes { walkable = { { x = 0, y = 0, width = 4, height = 4 } }, radius = 0.25 }
      local fog = prowl.fog.new { zone = zone }
      local scout = fog:add_explorer { position = { 1, 3 }, radius = 1 }
      fog:update(0)
      scout:set_position(-20, 1)
      zone:add_ground { x = -30, y = 0, width = 30, height = 2 }
      return fog
    end,
    look = function(_, result) return support.describe(result) end,
  }
)

return cases
