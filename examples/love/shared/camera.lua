-- A 2D camera that glides to where it is sent, and keeps the level on the screen.
local motion = require "shared.motion"
local theme = require "shared.theme"

---@class example.Camera
---@field x number the world point at the middle of the screen
---@field y number
---@field goal_x number
---@field goal_y number
---@field zoom number
---@field level? { width: number, height: number }
local Camera = {}
Camera.__index = Camera

local OVERSHOOT = 56 -- pixels shown past the level's edge, so that the HUD hides nothing for good

---@param level? { width: number, height: number } nil for one without edges
---@param x number
---@param y number
---@param zoom number
---@return example.Camera
function Camera.new(level, x, y, zoom)
  local camera = setmetatable({ level = level, zoom = zoom }, Camera)
  camera:look_at(x, y)
  camera.x, camera.y = camera.goal_x, camera.goal_y
  return camera
end

---@param x number
---@param y number
function Camera:look_at(x, y)
  self.goal_x, self.goal_y = x, y
  if not self.level then return end
  local across = math.min((theme.width / 2 - OVERSHOOT) / self.zoom, self.level.width / 2)
  local down = math.min((theme.height / 2 - OVERSHOOT) / self.zoom, self.level.height / 2)
  self.goal_x = motion.clamp(x, across, self.level.width - across)
  self.goal_y = motion.clamp(y, down, self.level.height - down)
end

---@param dt number
function Camera:update(dt)
  self.x, self.y = motion.ease(self.x, self.goal_x, 7, dt), motion.ease(self.y, self.goal_y, 7, dt)
end

---Makes what is drawn next be in world units.
function Camera:apply()
  love.graphics.translate(theme.width / 2, theme.height / 2)
  love.graphics.scale(self.zoom)
  love.graphics.translate(-self.x, -self.y)
end

---@param x number
---@param y number
---@return number x, number y
function Camera:to_world(x, y)
  return self.x + (x - theme.width / 2) / self.zoom, self.y + (y - theme.height / 2) / self.zoom
end

---@param x number
---@param y number
---@return number x, number y
function Camera:to_screen(x, y)
  return theme.width / 2 + (x - self.x) * self.zoom, theme.height / 2 + (y - self.y) * self.zoom
end

return Camera
