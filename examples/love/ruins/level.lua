-- The ruins, as a plan of square cells. The navigation mesh and the picture are both made from its slabs.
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

level.width, level.depth, level.COLUMN_RADIUS = CELL * #PLAN[1], CELL * #PLAN, 0.6
level.start = { 13.5, 0, 21 }
level.crystals = { { 38, 3, 6 }, { 21, 0, 8 }, { 37, 0, 23 }, { 6, 0, 25 }, { 4.5, 3, 4.5 } }
level.beats = { { { 22, 0, 27 }, { 22, 0, 3 } }, { { 39, 3, 12 }, { 31, 3, 12 }, { 31, 3, 4 } } }

---@class example.Slab
---@field symbol string
---@field corners number[][] of its top, counterclockwise from above
---@field x number its middle
---@field z number

---@type example.Slab[]
level.slabs = {}
for row, line in ipairs(PLAN) do
  for column = 1, #line do
    local cell, east, south = line:sub(column, column), column * CELL, row * CELL
    local west, north = east - CELL, south - CELL
    for symbol in (cell == "=" and ".=" or cell):gmatch "." do
      local far, near = unpack(TOPS[symbol])
      local corners = { { west, far, north }, { west, near, south }, { east, near, south }, { east, far, north } }
      table.insert(level.slabs, { symbol = symbol, corners = corners, x = west + CELL / 2, z = north + CELL / 2 })
    end
  end
end

---Prowl welds the loose squares into one mesh, and keeps the bridge apart from the ground under it.
---@return prowl.Zone
function level.zone()
  local vertices, faces, columns = {}, {}, {}
  for _, slab in ipairs(level.slabs) do
    if TOPS[slab.symbol][3] then
      local last = #vertices
      table.move(slab.corners, 1, 4, last + 1, vertices)
      table.insert(faces, { last + 1, last + 2, last + 3, last + 4 })
    end
    if slab.symbol == "o" then table.insert(columns, { x = slab.x, z = slab.z, radius = level.COLUMN_RADIUS }) end
  end
  local zone = assert(prowl.zone.new { vertices = vertices, faces = faces, inset = 0 })
  for _, column in ipairs(columns) do
    zone:add_obstacle(column)
  end
  return zone
end

---Whether a point is inside stone, for working out shadows.
---@param x number
---@param y number
---@param z number
---@return boolean
function level.is_solid(x, y, z)
  local column, row = math.floor(x / CELL) + 1, math.floor(z / CELL) + 1
  local symbol = column >= 1 and PLAN[row] and PLAN[row]:sub(column, column)
  local top = TOPS[symbol]
  if symbol == "o" then return y < 3 and (x % CELL - 1) ^ 2 + (z % CELL - 1) ^ 2 < level.COLUMN_RADIUS ^ 2 end
  return top ~= nil and y < top[1] + (top[2] - top[1]) * (z % CELL) / CELL and (symbol ~= "=" or y > 2.5)
end

return level
