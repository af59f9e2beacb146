-- Paints the map's tiles once. Prowl reads a map for where things can go; how it looks is the game's own affair.
local Manor = require "stealth.manor"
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

---@param width number
---@param height number
---@return any canvas every layer
---@return any walls the last layer alone
return function(width, height)
  local tiles, canvas = love.graphics.newImage "stealth/tiles.png", love.graphics.newCanvas(width, height)
  local walls, batch = love.graphics.newCanvas(width, height), nil
  love.graphics.push "all"
  love.graphics.origin()
  love.graphics.setCanvas(canvas)
  for data in love.filesystem.read(Manor.MAP):gmatch '"data":%s*(%b[])' do
    batch = batch_of(tiles, data, width / TILE)
    theme.use(theme.ink, 0.07)
    for offset = -2, 12, 2 do -- each layer throws a soft shadow on those below
      love.graphics.draw(batch, 0.6 * offset, offset)
    end
    theme.use(theme.white)
    love.graphics.draw(batch)
  end
  love.graphics.setCanvas(walls)
  love.graphics.draw(batch)
  love.graphics.pop()
  return canvas, walls
end
