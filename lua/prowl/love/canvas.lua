-- What the debug views share: they draw in world units under the caller's transform, seen from above unless they are
-- given a projection, with lines that keep their width on the screen.
-- luacheck: read globals love
local canvas = {}

---@alias prowl.Projection fun(x: number, y: number, z: number?): number, number

---@type prowl.Projection
local function first_two(x, y) return x, y end

---@type prowl.Projection
local function first_and_third(x, y, z) return x, z or y end

---@type table<prowl.Zone, string>
local known_axes = setmetatable({}, { __mode = "k" })

---@param zone prowl.Zone
---@return string? up "y" or "z"; nil in 2D
function canvas.up(zone)
  known_axes[zone] = known_axes[zone] or zone:info().up or ""
  return known_axes[zone] ~= "" and known_axes[zone] or nil
end

---@param up string?
---@return prowl.Projection
function canvas.from_above(up) return up == "y" and first_and_third or first_two end

---Saves the graphics state, for `love.graphics.pop` to restore.
---@param line_width number? in pixels
---@return number pixel the length that is drawn as one pixel
function canvas.begin(line_width)
  local x, y = love.graphics.transformPoint(0, 0)
  local far_x, far_y = love.graphics.transformPoint(1000, 0)
  local pixel = 1000 / math.max(math.sqrt((far_x - x) ^ 2 + (far_y - y) ^ 2), 1e-9)
  love.graphics.push "all"
  love.graphics.setLineWidth((line_width or 1) * pixel)
  love.graphics.setLineStyle "rough"
  love.graphics.setLineJoin "none"
  return pixel
end

---The coordinates of a place on the ground, at a height.
---@param up string?
---@param first number
---@param second number
---@param height number
---@return number x, number y, number? z
function canvas.lift(up, first, second, height)
  if up == "y" then return first, height, second end
  return first, second, up and height
end

---Projects the point that starts at a place in a flat list.
---@param list number[]
---@param at integer
---@param up string?
---@param project prowl.Projection
---@return number x, number y
function canvas.point(list, at, up, project) return project(list[at], list[at + 1], up and list[at + 2]) end

---Projects the point that lies some way along the ground from another.
---@param up string?
---@param project prowl.Projection
---@param heading number
---@param distance number
---@param x number
---@param y number
---@param z number?
---@return number x, number y
function canvas.beside(up, project, heading, distance, x, y, z)
  local first, second = distance * math.cos(heading), distance * math.sin(heading)
  if up == "y" then return project(x + first, y, z + second) end
  return project(x + first, y + second, z)
end

return canvas
