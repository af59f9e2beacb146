-- A perspective camera that swings round a point. At no distance from it, that is a first-person view. Y is up.
local theme = require "shared.theme"

---@class example.Eye
---@field focus number[]
---@field yaw number the heading that it looks along
---@field pitch number how far down it looks
---@field distance number
---@field lens number the focal length, in half-heights of the screen
local Eye = {}
Eye.__index = Eye

---@param settings table the fields above
---@return example.Eye
function Eye.new(settings) return setmetatable(settings, Eye) end

---@return number[] position, number[] right, number[] up, number[] forward
function Eye:frame()
  local x, z, level, down = math.cos(self.yaw), math.sin(self.yaw), math.cos(self.pitch), math.sin(self.pitch)
  local forward, position = { x * level, -down, z * level }, {}
  for i = 1, 3 do
    position[i] = self.focus[i] - self.distance * forward[i]
  end
  return position, { -z, 0, x }, { x * down, level, z * down }, forward
end

---@param shader any
function Eye:send(shader)
  local position, right, up, forward = self:frame()
  shader:send("eye", position)
  shader:send("axes", right, up, forward)
  shader:send("lens", { self.lens * theme.height / theme.width, self.lens })
end

---@param point number[]
---@return number x, number y on the screen
function Eye:project(point)
  local position, right, up, forward = self:frame()
  local across, above, ahead = 0, 0, 0
  for i = 1, 3 do
    local offset = point[i] - position[i]
    across, above, ahead = across + offset * right[i], above + offset * up[i], ahead + offset * forward[i]
  end
  local scale = self.lens * theme.height / 2 / ahead
  return theme.width / 2 + across * scale, theme.height / 2 - above * scale
end

---The ray through a pixel.
---@param screen_x number
---@param screen_y number
---@return number[] from, number[] to the eye, and a point far beyond the level
function Eye:ray(screen_x, screen_y)
  local position, right, up, forward = self:frame()
  local scale, far = self.lens * theme.height / 2, {}
  local across, above = (screen_x - theme.width / 2) / scale, (theme.height / 2 - screen_y) / scale
  for i = 1, 3 do
    far[i] = position[i] + 200 * (forward[i] + across * right[i] + above * up[i])
  end
  return position, far
end

return Eye
