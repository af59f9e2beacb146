-- The meshes of the house. Each floor has two: one whole, and one cut away so that the player can look into it.
local faces = require "shared.faces"
local level = require "house.level"
local solids = require "shared.solids"
local theme = require "shared.theme"

local models = { whole = {}, cut = {}, CUT = 1.45 }

local WOOD, STONE = theme.rgb(0xb8835e), theme.rgb(0x9aa3d6)
local FLOORS = { [","] = theme.rgb(0x9a9cbe), ["~"] = theme.rgb(0x96486e), ["."] = theme.rgb(0xa07f78) }
local BOOKS = { theme.rgb(0xc99655), theme.rgb(0x4f9c98), theme.rgb(0xb5566a), theme.rgb(0x8571c9) }
local STEPS, BOARD = 14, 0.375

local function add_box(vertices, color, x, z, width, depth, bottom, top)
  for _, face in ipairs(faces.add_block({}, level.top({ x = x, z = z, width = width, depth = depth }, top), bottom)) do
    solids.add_face(vertices, face, color)
  end
end

---Chequered marble, or boards.
---@param vertices table[]
---@param block example.Block
local function add_floor(vertices, block)
  local is_hall = block.floor == 1 and block.x > 5.9 and block.x < 18
  local symbol = FLOORS[block.symbol] and block.symbol or is_hall and "," or "."
  local tile = { width = 2 * BOARD, depth = symbol == "," and 2 * BOARD or BOARD }
  for x = block.x, block.x + block.width - 0.01, tile.width do
    for z = block.z, block.z + block.depth - 0.01, tile.depth do
      local column, row = math.floor(x / tile.width + 0.5), math.floor(z / tile.depth + 0.5)
      local shade = symbol == "." and 0.2 * love.math.noise(math.floor(column / 3 + row / 3) + 0.5, row * 7.3)
        or (symbol == "," and 0.14 or 0.05) * ((column + row) % 2)
      tile.x, tile.z = x, z
      solids.add_face(vertices, level.top(tile, block.base), theme.mix(FLOORS[symbol], theme.ink, shade))
    end
  end
  add_box(vertices, STONE, block.x, block.z, block.width, block.depth, block.base - level.SLAB, block.base - 0.02)
end

---@param vertices table[]
---@param block example.Block
local function add_railing(vertices, block)
  local width, depth = math.max(block.width - 0.65, 0.1), math.max(block.depth - 0.65, 0.1)
  local is_across, x, z = width > depth, block.x + 0.325, block.z + 0.325
  if not is_across then
    z, depth = z - 0.75, depth + 1.5 -- to meet those at its ends
  end
  add_box(vertices, WOOD, x, z, width, depth, block.base + 0.8, block.base + 0.9)
  for along = 0, math.max(width, depth), BOARD do
    add_box(
      vertices,
      WOOD,
      x + (is_across and along or 0),
      z + (is_across and 0 or along),
      0.07,
      0.07,
      block.base,
      block.base + 0.8
    )
  end
end

---@param vertices table[]
---@param block example.Block
---@param cut number the height above which nothing is drawn
local function add_block(vertices, block, cut)
  local symbol, x, z, width, depth, base = block.symbol, block.x, block.z, block.width, block.depth, block.base
  local top = base + math.min(block.height or 0, symbol == "#" and cut or cut - 0.15)
  if symbol == "#" then
    add_box(vertices, STONE, x, z, width, depth, base - level.SLAB, top)
    return
  end
  add_floor(vertices, block)
  if symbol == "r" then add_railing(vertices, block) end
  if symbol == "L" then
    local stand =
      { { 0.2, base }, { 0.05, base + 0.15 }, { 0.04, base + 0.75 }, { 0.16, base + 0.85 }, { 0, base + 0.85 } }
    solids.add_turned(vertices, stand, 8, theme.amber, x + width / 2, z + depth / 2)
  end
  if block.height then add_box(vertices, theme.mix(WOOD, theme.ink, 0.2), x, z, width, depth, base, top - 0.05) end
  if symbol == "c" then add_box(vertices, WOOD, x + 0.08, z + 0.08, width - 0.16, depth - 0.16, base, top) end
  for book = 0, symbol == "s" and width / 0.15 - 1.5 or -1 do
    add_box(
      vertices,
      BOOKS[book * book % 7 % 4 + 1],
      x + 0.09 + 0.15 * book,
      z + 0.1,
      0.12,
      depth - 0.08,
      base + 0.6,
      top
    )
  end
end

local stairs = {}
for floor = 1, level.floors do
  local whole, cut = {}, {}
  for _, block in ipairs(level.blocks) do
    if block.floor == floor and block.symbol ~= "^" then
      add_block(whole, block, math.huge)
      add_block(cut, block, models.CUT)
    end
    for step = 1, block.floor == floor and block.symbol == "^" and STEPS or 0 do
      local tread, top = block.depth / STEPS, block.base + level.STOREY * (step - 0.5) / STEPS
      add_box(stairs, WOOD, block.x, block.z + block.depth - step * tread, block.width, tread, block.base, top)
    end
  end
  models.whole[floor], models.cut[floor] = solids.mesh(whole), solids.mesh(cut)
end

local ladder, leaf = {}, {}
for side = -1, 1, 2 do
  add_box(ladder, theme.white, -0.04, 0.3 * side - 0.04, 0.08, 0.08, 0, level.STOREY + 0.5)
end
for height = 0.3, level.STOREY + 0.3, 0.33 do
  add_box(ladder, theme.white, -0.03, -0.3, 0.06, 0.6, height, height + 0.06)
end
add_box(leaf, { 1.2, 1.2, 1.2 }, 0, -0.06, 1.5, 0.12, 0, models.CUT - 0.05)

models.stairs, models.ladder, models.door = solids.mesh(stairs), solids.mesh(ladder), solids.mesh(leaf)

return models
