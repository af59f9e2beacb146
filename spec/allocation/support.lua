-- Small subjects, since each is made again for every allocation, and their descriptions.
local prowl = require "prowl"

local support = {}

-- Any values as one string. A Path gives its points.
function support.describe(...)
  local parts = {}
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    if type(value) == "userdata" and value.is_partial then value = value:coordinates() end
    if type(value) == "table" then value = support.describe((table.unpack or unpack)(value)) end
    parts[i] = tostring(value)
  end
  return table.concat(parts, " ")
end

support.CRATE = { x = 2, y = 5, width = 1, height = 1 }

support.PLAN = {
  walkable = { { x = 0, y = 0, width = 12, height = 8 } },
  obstacles = { { 5, 1, 7, 1, 6, 6 } },
  areas = { mud = { { x = 9, y = 0, width = 3, height = 3 } } },
}

local YARD = assert(prowl.zone.from_shapes(support.PLAN)):encode()

function support.yard() return assert(prowl.zone.decode(YARD)) end

function support.describe_zone(zone)
  local info = zone:info()
  return zone:encode() .. support.describe(info.polygons, info.groups, info.area, zone:find_path(1, 3, 11, 4))
end

function support.grid()
  return assert(prowl.grid.from_rows { "....#.......", ".##.#..###..", ".#.......#..", ".#.##....#.." })
end

function support.describe_grid(grid)
  local cells, columns, rows = {}, grid:size()
  for i = 0, math.min(columns * rows, 100) - 1 do
    local column, row = i % columns + 1, math.floor(i / columns) + 1
    cells[i + 1] = (grid:is_blocked(column, row) and "#" or ".") .. grid:cost(column, row)
  end
  return table.concat(cells) .. support.describe(grid:find_cells(1, 1, columns, rows))
end

-- A list of cases, and a function that adds one with the usual `make` and `look` unless `extra` has its own.
function support.cases(make, look, cases)
  cases = cases or {}
  return cases,
    function(name, act, extra)
      local case = { name = name, act = act, make = make, look = look }
      for key, value in pairs(extra or {}) do
        case[key] = value
      end
      cases[#cases + 1] = case
    end
end

return support
