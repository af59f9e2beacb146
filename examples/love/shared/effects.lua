-- Passing decoration: glows, spreading rings and tracers.
local theme = require "shared.theme"

---@class example.Effects
---@field list table[]
local Effects = {}
Effects.__index = Effects

local GLOW_SIZE = 128
local glow_pixels = love.image.newImageData(GLOW_SIZE, GLOW_SIZE)
glow_pixels:mapPixel(function(x, y)
  local distance = math.sqrt((2 * x / (GLOW_SIZE - 1) - 1) ^ 2 + (2 * y / (GLOW_SIZE - 1) - 1) ^ 2)
  return 1, 1, 1, math.max(1 - distance, 0) ^ 2
end)
local glow = love.graphics.newImage(glow_pixels)

---Draws a soft spot of light at once.
---@param x number
---@param y number
---@param radius number
---@param color number[]
---@param opacity number
function Effects.glow(x, y, radius, color, opacity)
  love.graphics.setBlendMode "add"
  theme.use(color, opacity)
  love.graphics.draw(glow, x - radius, y - radius, 0, 2 * radius / GLOW_SIZE)
  love.graphics.setBlendMode "alpha"
end

---@return example.Effects
function Effects.new() return setmetatable({ list = {} }, Effects) end

---@param x number
---@param y number
---@param radius number
---@param color number[]
---@param seconds? number
function Effects:ring(x, y, radius, color, seconds)
  table.insert(self.list, { x = x, y = y, radius = radius, color = color, seconds = seconds or 0.6, done = 0 })
end

---@param x number
---@param y number
---@param to_x number
---@param to_y number
---@param color number[]
function Effects:tracer(x, y, to_x, to_y, color)
  table.insert(self.list, { x = x, y = y, dx = to_x - x, dy = to_y - y, color = color, seconds = 0.25, done = 0 })
end

---@param dt number
function Effects:update(dt)
  local list = self.list
  for i = #list, 1, -1 do
    list[i].done = list[i].done + dt / list[i].seconds
    if list[i].done >= 1 then
      list[i] = list[#list]
      list[#list] = nil
    end
  end
end

function Effects:draw()
  love.graphics.setLineWidth(2)
  for _, effect in ipairs(self.list) do
    local x, y, done = effect.x, effect.y, effect.done
    if effect.radius then
      theme.use(effect.color, 0.8 * (1 - done))
      love.graphics.circle("line", x, y, 1 + effect.radius * (1 - (1 - done) ^ 3))
    else
      local tail, head = 0.7 * done, 0.7 * done + 0.3
      theme.use(effect.color, 0.9)
      love.graphics.line(x + effect.dx * tail, y + effect.dy * tail, x + effect.dx * head, y + effect.dy * head)
    end
  end
end

return Effects
