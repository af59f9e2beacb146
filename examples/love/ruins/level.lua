-- The ruins, as a plan of square cells. The navigation mesh and the picture are both made from its slabs.
local faces = require "shared.faces"
local prowl = require "prowl"

local level = { CELL = 2 }

-- .  ground     # wall     o  column     T  terrace     =  bridge, with ground beneath     a b c  ramp, rising north
local PLAN = {
  "......................",
  ".TTTTTT.......TTTTTTT.",
  ".TTTTTT.......TTTTTTT.",
  ".TTTTTT=======TTTTTTT.",
  ".TTTTTT=======TTTTTTT.",
  ".TTTTTT.......TTTTTTT.",
  "....cc........TTTTTTT.",
  "....bb................",
  "....aa...o..o.........",
  "................##.##.",
  ".##......o..o...#...#.",
  ".#..................#.",
  ".#..##...o..o...#...#.",
  ".#...#..........#####.",
  "......................",
}
-- The height of a cell's top at its north and south edges, and whether it can be walked on.
local TOPS = {
  ["."] = { 0, 0, true },
  ["#"] = { 2.2, 2.2, false },
  o = { 0, 0, true },
  T = { 3, 3, true },
  ["="] = { 3, 3, true },
  a = { 1, 0, true },
  b = { 2, 1, true },
  c = { 3, 2, true },
}
local CELL = level.CELL
local FOOTING, DECK = -1.5, 0.4 -- the height of the island's underside, and the bridge's thickness

level.width, level.depth, level.COLUMN_RADIUS = CELL * #PLAN[1], CELL * #PLAN, 0.6
level.start = { 13.5, 0, 21 }
level.crystals = { { 38, 3, 6 }, { 21, 0, 8 }, { 37, 0, 23 }, { 6, 0, 25 }, { 4.5, 3, 4.5 } }
level.beats = { { { 22, 0, 27 }, { 22, 0, 3 } }, { { 39, 3, 12 }, { 31, 3, 12 }, { 31, 3, 4 } } }

---@class example.Slab
---@field symbol string
---@field corners number[][] of its top, counterclockwise from above
---@field x number its middle
---@field z number
---@field bottom number

---@type example.Slab[]
level.slabs = {}
for row, line in ipairs(PLAN) do
  for column = 1, #line do
    local cell, east, south = line:sub(column, column), column * CELL, row * CELL
    local west, north = east - CELL, south - CELL
    for symbol in (cell == "=" and ".=" or cell):gmatch "." do
      local far, near = unpack(TOPS[symbol])
      local corners = { { west, far, north }, { west, near, south }, { east, near, south }, { east, far, north } }
      local x, z, bottom = west + CELL / 2, north + CELL / 2, symbol == "=" and far - DECK or FOOTING
      table.insert(level.slabs, { symbol = symbol, corners = corners, x = x, z = z, bottom = bottom })
    end
  end
end

---Prowl welds the loose squares into one mesh, and keeps the bridge apart from the ground under it.
---The stonework is what blocks sight, so the bridge hides what is under it.
---@return prowl.Zone
function level.zone()
  local ground, stone, columns = {}, {}, {}
  for _, slab in ipairs(level.slabs) do
    if TOPS[slab.symbol][3] then table.insert(ground, slab.corners) end
    faces.add_block(stone, slab.corners, slab.bottom)
    if slab.symbol == "o" then
      table.insert(columns, { x = slab.x, z = slab.z, radius = level.COLUMN_RADIUS, bottom = 0, top = 3 })
    end
  end
  local mesh = faces.geometry(ground)
  local zone = assert(prowl.zone.new { vertices = mesh.vertices, faces = mesh.faces, inset = 0 })
  assert(zone:set_occluders(faces.geometry(stone)))
  for _, column in ipairs(columns) do
    zone:add_obstacle(column)
  end
  return zone
end

return level
