-- Paints a Tiled map's tiles once. Prowl reads a map for where things can go; how it looks is the game's own affair.
local theme = require "shared.theme"

local TILE = 48

---@param tiles any the tileset's Image
---@param data string a tile layer's list of numbers, as it stands in the file
---@param columns number
---@return any batch
local function batch_of(tiles, data, columns)
  local batch, index, across = love.graphics.newSpriteBatch(tiles), 0, tiles:getWidth() / TILE
  for digits in data:gmatch "%d+" do
    local id = tonumber(digits) - 1
    if id >= 0 then
      local quad = love.graphics.newQuad(id % across * TILE, math.floor(id / across) * TILE, TILE, TILE, tiles)
      batch:add(quad, index % columns * TILE, math.floor(index / columns) * TILE)
    end
    index = index + 1
  end
  return batch
end

---@param path string a map of tiles.png, with its layers in CSV format
---@return any canvas every layer
---@return any walls the last two layers alone
return function(path)
  local map, tiles = love.filesystem.read(path), love.graphics.newImage "shared/tiles.png"
  local columns, rows = map:match '<map .- width="(%d+)" height="(%d+)"'
  local canvas = love.graphics.newCanvas(columns * TILE, rows * TILE)
  local walls, batches = love.graphics.newCanvas(canvas:getDimensions()), {}
  love.graphics.push "all"
  love.graphics.origin()
  love.graphics.setCanvas(canvas)
  for data in map:gmatch '<data encoding="csv">(.-)</data>' do
    local batch = batch_of(tiles, data, canvas:getWidth() / TILE)
    table.insert(batches, batch)
    theme.use(theme.ink, 0.07)
    for offset = -2, 12, 2 do -- each layer throws a soft shadow on those below
      love.graphics.draw(batch, 0.6 * offset, offset)
    end
    theme.use(theme.white)
    love.graphics.draw(batch)
  end
  love.graphics.setCanvas(walls)
  love.graphics.draw(batches[#batches - 1])
  love.graphics.draw(batches[#batches])
  love.graphics.pop()
  return canvas, walls
end
