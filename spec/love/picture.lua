-- Draws off screen, keeps the picture under build/love, and checks its pixels.
-- luacheck: read globals love
local Picture = {}
Picture.__index = Picture

-- Asserts a colour, as red, green and blue from 0 to 1.
function Picture:expect(what, color, x, y)
  local found = { self.pixels:getPixel(math.floor(x), math.floor(y)) }
  for channel = 1, 3 do
    if math.abs(found[channel] - color[channel]) > 0.04 then
      error(("%s: %s at %d, %d is %.2f, %.2f, %.2f"):format(self.name, what, x, y, found[1], found[2], found[3]), 2)
    end
  end
end

return function(name, draw)
  local canvas = love.graphics.newCanvas(800, 600)
  love.graphics.push "all"
  love.graphics.setCanvas { canvas, depth = true }
  love.graphics.clear(0.1, 0.1, 0.1)
  draw()
  love.graphics.pop()
  local pixels = canvas:newImageData()
  local file = assert(io.open("build/love/" .. name .. ".png", "wb"))
  file:write(pixels:encode("png"):getString())
  file:close()
  return setmetatable({ name = name, pixels = pixels }, Picture)
end
