-- An endless cave. Only the chunks near somebody are in the zone, each as a piece, and every dug tile is added ground.
local prowl = require "prowl"
local rock = require "cave.rock"

---@class example.Chunk
---@field column integer of its first tile
---@field row integer
---@field members prowl.Member[] its piece, and what has been dug in it since it came
---@field picture? any the view's, which a dig throws away

---@class example.Cave
---@field zone prowl.Zone
---@field chunks table<number, example.Chunk> those that are in the zone
---@field dug table<number, boolean> all that is kept of the others
---@field attached integer how many chunks have come so far
local Cave = { TILE = 32, CHUNK = 16, RADIUS = 8 }
Cave.__index = Cave

local TILE, CHUNK = Cave.TILE, Cave.CHUNK
local SIDE = TILE * CHUNK

---One number for a tile, or for a chunk.
---@param column integer
---@param row integer
---@return number
function Cave.key(column, row) return column * 2 ^ 24 + row end

---@return example.Cave
function Cave.new()
  local cave = setmetatable({ dug = {}, attached = 1 }, Cave)
  local home = { column = 0, row = 0, members = {} }
  cave.zone, cave.chunks = assert(cave:build(home)), { [0] = home }
  return cave
end

---@param column integer
---@param row integer
---@return boolean
function Cave:is_solid(column, row) return not self.dug[Cave.key(column, row)] and rock.is_solid(column, row) end

---@param column integer
---@param row integer
---@return example.Chunk? chunk that holds the tile, if it is in the zone
function Cave:chunk_at(column, row)
  local across, down = math.floor(column / CHUNK), math.floor(row / CHUNK)
  return self.chunks[Cave.key(across, down)]
end

---A chunk's own zone, which knows nothing of its neighbours.
---@param chunk example.Chunk
---@return prowl.Zone? piece nil if it is all rock
function Cave:build(chunk)
  local grid = prowl.grid.new(CHUNK, CHUNK, { cell_size = TILE })
  for row = 1, CHUNK do
    for column = 1, CHUNK do
      grid:set_blocked(column, row, self:is_solid(chunk.column + column - 1, chunk.row + row - 1))
    end
  end
  return (prowl.zone.from_grid(grid, { radius = Cave.RADIUS }))
end

---@param across integer
---@param down integer
function Cave:attach(across, down)
  local chunk = { column = across * CHUNK, row = down * CHUNK, members = {} }
  local piece = self:build(chunk)
  chunk.members[1] = piece and assert(self.zone:attach(piece, { offset = { across * SIDE, down * SIDE } }))
  self.chunks[Cave.key(across, down)], self.attached = chunk, self.attached + 1
end

---Brings in the chunks within `reach` of any of the points, and lets go of those a chunk further off. Home stays.
---@param points { x: number, y: number, reach: number }[]
function Cave:stream(points)
  local wanted = { [0] = true }
  for _, point in ipairs(points) do
    local west, east = math.floor((point.x - point.reach) / SIDE), math.floor((point.x + point.reach) / SIDE)
    local north, south = math.floor((point.y - point.reach) / SIDE), math.floor((point.y + point.reach) / SIDE)
    for down = north - 1, south + 1 do
      for across = west - 1, east + 1 do
        local key, is_near =
          Cave.key(across, down), across >= west and across <= east and down >= north and down <= south
        wanted[key] = true
        if is_near and not self.chunks[key] then self:attach(across, down) end
      end
    end
  end
  for key, chunk in pairs(self.chunks) do
    for _, member in ipairs(wanted[key] and {} or chunk.members) do
      member:remove()
    end
    self.chunks[key] = wanted[key] and chunk
  end
end

---Paths, steering, sight and the fog all follow the zone, so this is all that digging has to do.
---@param column integer
---@param row integer
function Cave:dig(column, row)
  local tile = { x = column * TILE, y = row * TILE, width = TILE, height = TILE }
  table.insert(self:chunk_at(column, row).members, (assert(self.zone:add_ground(tile))))
  self.dug[Cave.key(column, row)] = true
  for corner = 0, 3 do
    local chunk = self:chunk_at(column + corner % 2 * 2 - 1, row + (corner < 2 and -1 or 1))
    if chunk then chunk.picture = nil end
  end
end

return Cave
