-- The house, as a plan for each floor. The ground, the occluders and the picture are all made from its blocks.
local faces = require "shared.faces"
local prowl = require "prowl"

local level = { STOREY = 3, SLAB = 0.3 }

-- .  boards    ,  marble    ~  rug    #  wall    s  shelves    c  chest or table    r  railing
-- D  door      ^  stairs, rising north          L  lamp       and a space is open to the floor below
local PLANS = {
  {
    "################################",
    "#.sss.s#,,,,,,,,,,,,,,,,#cc...c#",
    "#......#,,,,,,,,,,,,,,,,#......#",
    "#......D,,,,,,,,,,,,,,,,D...L..#",
    "#..L...D,,,,,,,,,,,,,,,,D......#",
    "#......#^^,,,,~~~~,,,,,,#..cc..#",
    "#.ss...#^^,,#,~~~~,#,,,,#..cc..#",
    "#......#^^,,,,~~~~,,,,,,#..cc..#",
    "#......#^^,,,,~~~~L,,cc,#......#",
    "#.ss...#^^,,,,~~~~,,,,,,###DD###",
    "#......#^^,,#,~~~~,#,,,,#......#",
    "#......#^^,,,,~~~~,,,,,,#.....c#",
    "###DD###,,,,,,~~~~,,,,,,#......#",
    "#......#,,,cc,~~~~,cc,,,D......#",
    "#......#,,,,,,~~~~,,,,L,D......#",
    "#c.....D,,,,####~~####,,#..ss..#",
    "#c.....D,,,,#........#,,#......#",
    "#cc....#,,,,#........#,,#c....c#",
    "################################",
  },
  {
    "################################",
    "#cc....#.....sss..sss...#.....c#",
    "#......D................#......#",
    "#......D...........L....D......#",
    "#..~~~.#................D......#",
    "#..~~~.#  rrrrrrrrrrr...#..cc..#",
    "#..~L~.#            r...#......#",
    "#......#            r...#......#",
    "#s.....#            r..c###DD###",
    "#s.....#            r..c#......#",
    "###DD###            r...#.L....#",
    "#......#            r...#......#",
    "#......#rrrrrrrrrrrrr...#ss....#",
    "#.cc...#................#......#",
    "#......D................#......#",
    "#......D.....L..........D......#",
    "#......#................D......#",
    "#ss....#..cc......cc....#.....c#",
    "################################",
  },
  {
    "",
    "",
    "",
    "",
    "        ########################",
    "        #cc.......#......c....c#",
    "        #.........#............#",
    "        #..~~~....D.....L......#",
    "        #..~~~....D............#",
    "        #..~~~..L.#...cc...ss..#",
    "        #.........#...cc.......#",
    "        #....cc...#............#",
    "        #.........#..........  #",
    "        #.........D.....cc...  #",
    "        #s........D............#",
    "        #s.....c..#c.......c...#",
    "        ########################",
  },
}
local CELL = 0.75
local HEIGHTS = { ["#"] = level.STOREY - level.SLAB, s = 2.2, c = 1.15 } -- of what stands on the floor and blocks sight

---The middle of a cell.
---@param floor integer
---@param column number
---@param row number
---@return number[]
local function at(floor, column, row)
  local height = (floor - 1) * level.STOREY
  return { (column - 0.5) * CELL, height, (row - 0.5) * CELL }
end

level.at, level.floors, level.width, level.depth = at, #PLANS, CELL * #PLANS[1][1], CELL * #PLANS[1]
level.start, level.jewel = at(1, 17.5, 17.2), at(3, 13, 9)
level.ladder = { from = at(2, 30.7, 13.5), to = at(3, 28.9, 13.5), both_ways = true, speed = 1.6, capacity = 1 }
level.beats = {
  butler = { at(1, 16.5, 4), at(1, 16.5, 12), at(1, 23, 11), at(1, 23, 4) },
  cook = { at(1, 30, 4), at(1, 29, 14), at(1, 22, 13) },
  maid = { at(2, 23, 3), at(2, 22.5, 15), at(2, 10, 15), at(2, 5, 8), at(2, 10, 3) },
  watchman = { at(3, 22, 7), at(3, 16, 8), at(3, 16, 14), at(3, 22, 14) },
}

---A rectangle of cells with one symbol.
---@class example.Block
---@field symbol string
---@field floor integer
---@field x number
---@field z number
---@field width number
---@field depth number
---@field base number the height of its floor
---@field height? number of what stands there

---@type example.Block[]
level.blocks = {}
for floor, plan in ipairs(PLANS) do
  local above = {} -- by place and symbols, the blocks that the last row left
  for row, line in ipairs(plan) do
    local here, first = {}, 1
    while first <= #line do
      local symbol = line:sub(first, first)
      local run = line:match(symbol:gsub("%p", "%%%0") .. "+", first)
      local block = above[first .. run]
      if not block then
        block = { symbol = symbol, floor = floor, x = (first - 1) * CELL, z = (row - 1) * CELL, depth = 0 }
        block.width, block.base, block.height = #run * CELL, (floor - 1) * level.STOREY, HEIGHTS[symbol]
        if symbol ~= " " then table.insert(level.blocks, block) end
      end
      here[first .. run], block.depth, first = block, block.depth + CELL, first + #run
    end
    above = here
  end
end

---@param block { x: number, z: number, width: number, depth: number }
---@param height number
---@param north_height? number for a slope
---@return number[][] corners
function level.top(block, height, north_height)
  local west, north, east, south, far =
    block.x, block.z, block.x + block.width, block.z + block.depth, north_height or height
  return { { west, far, north }, { west, height, south }, { east, height, south }, { east, far, north } }
end

---The top of a flight of stairs counts as the floor above.
---@param height number
---@return integer floor
function level.floor_at(height) return math.min(math.floor((height + 1.2) / level.STOREY) + 1, #PLANS) end

---@param zone prowl.Zone
---@param block example.Block
local function hang_door(zone, block)
  local across, down = block.width < block.depth and 0.3 or 0, block.width > block.depth and 0.3 or 0
  local shape = { x = block.x + across, z = block.z + down, bottom = block.base, top = block.base + HEIGHTS["#"] }
  shape.width, shape.height = block.width - 2 * across, block.depth - 2 * down
  zone:add_door(shape, { shut_behind = true })
end

---The floors and stairs are the ground. With the walls and the furniture, they are also what blocks sight and sound.
---@return prowl.Zone
function level.zone()
  local ground, solid = {}, {}
  for _, block in ipairs(level.blocks) do
    local top =
      level.top(block, block.base + (block.height or 0), block.symbol == "^" and block.base + level.STOREY or nil)
    faces.add_block(solid, top, block.base - level.SLAB)
    if not block.height and block.symbol ~= "r" then table.insert(ground, top) end
  end
  local mesh = faces.geometry(ground)
  local zone = assert(prowl.zone.new { vertices = mesh.vertices, faces = mesh.faces, inset = 0 })
  assert(zone:set_occluders(faces.geometry(solid)))
  for _, block in ipairs(level.blocks) do
    if block.symbol == "D" then hang_door(zone, block) end
  end
  assert(zone:add_link(level.ladder))
  return zone
end

return level
