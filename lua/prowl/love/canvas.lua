-- What the debug views share: they draw in world units under the caller's transform, seen from above unless they are
-- given a projection, with lines that keep their width on the screen.
-- luacheck: read globals love
local check = require "prowl.check"
local pens = require "prowl.figures.pen"

local canvas = {}

---@alias prowl.Projection fun(x: number, y: number, z: number?): number, number

---@class prowl.ViewOptions
---@field project? prowl.Projection
---@field heights? number[] in 3D, the lowest and the highest to draw, which picks out a floor
---@field line_width? number in pixels

local pen = { ink = { 1, 1, 1 } }
local project ---@type prowl.Projection?
local projected, EVERY_HEIGHT = {}, { -math.huge, math.huge }

---Where a place on the ground is drawn.
---@param x number
---@param y number
---@param height number?
---@return number x, number y
function canvas.locate(x, y, height)
  if not project then return x, y end
  return project(pens.place(pen.up, x, y, height or 0))
end

local locate = canvas.locate

local function locate_all(corners, height)
  if not project then return corners end
  for at = 1, #corners, 2 do
    projected[at], projected[at + 1] = locate(corners[at], corners[at + 1], height)
  end
  for at = #projected, #corners + 1, -1 do
    projected[at] = nil
  end
  return projected
end

function pen.paint(color, opacity)
  love.graphics.setColor(color[1], color[2], color[3], (color[4] or 1) * (opacity or 1))
end

function pen.line(x1, y1, h1, x2, y2, h2)
  x1, y1 = locate(x1, y1, h1)
  love.graphics.line(x1, y1, locate(x2, y2, h2))
end

function pen.outline(corners, height) love.graphics.polygon("line", locate_all(corners, height)) end

-- LÖVE fills only convex polygons. Others are cut into triangles, which are kept while the list lives.
local triangles_of = setmetatable({}, { __mode = "k" })

function pen.fill(corners, height, is_fan)
  if is_fan then
    corners = locate_all(corners, height)
    for at = 3, #corners - 3, 2 do
      love.graphics.polygon(
        "fill",
        corners[1],
        corners[2],
        corners[at],
        corners[at + 1],
        corners[at + 2],
        corners[at + 3]
      )
    end
  elseif #corners <= 6 or love.math.isConvex(corners) then
    love.graphics.polygon("fill", locate_all(corners, height))
  else
    if not triangles_of[corners] then
      local is_simple, triangles = pcall(love.math.triangulate, corners)
      triangles_of[corners] = is_simple and triangles or {}
    end
    for _, triangle in ipairs(triangles_of[corners]) do
      love.graphics.polygon("fill", locate_all(triangle, height))
    end
  end
end

-- In the screen's own pixels, so that the text is upright and sharp under any transform.
function pen.label(x, y, height, line, text)
  x, y = love.graphics.transformPoint(locate(x, y, height))
  love.graphics.push()
  love.graphics.origin()
  -- A mod's words need not be UTF-8.
  pcall(
    love.graphics.print,
    text,
    math.floor(x + 16),
    math.floor(y + (line - 0.5) * love.graphics.getFont():getHeight())
  )
  love.graphics.pop()
end

---The part of the world that is on the screen, or on the canvas that is being drawn to.
---@return number left, number top, number right, number bottom
function canvas.on_screen()
  local width, height = (love.graphics.getCanvas() or love.graphics).getDimensions(love.graphics.getCanvas())
  local left, top, right, bottom = math.huge, math.huge, -math.huge, -math.huge
  for corner = 0, 3 do
    local x, y = love.graphics.inverseTransformPoint(corner % 2 * width, corner > 1 and height or 0)
    left, top, right, bottom = math.min(left, x), math.min(top, y), math.max(right, x), math.max(bottom, y)
  end
  return left, top, right, bottom
end

---Describes a view's options: these, and `project` and `line_width`.
---@param text string as check.schema takes it
---@return prowl.Schema
function canvas.schema(text) return check.schema(text .. " project:function line_width:distance", pens.TYPES) end

---Saves the graphics state, for `love.graphics.pop` to restore.
---@param up string?
---@param options prowl.ViewOptions
---@param line_width? number the default, in pixels
---@return prowl.Pen pen it lasts until the next call
function canvas.begin(up, options, line_width)
  local heights = options.heights or EVERY_HEIGHT
  project, pen.up, pen.low, pen.high = options.project, up, heights[1], heights[2]
  local x, y = love.graphics.transformPoint(0, 0)
  local far_x, far_y = love.graphics.transformPoint(1000, 0)
  local pixel = 1000 / math.max(math.sqrt((far_x - x) ^ 2 + (far_y - y) ^ 2), 1e-9)
  love.graphics.push "all"
  love.graphics.setLineWidth((options.line_width or line_width or 1) * pixel)
  love.graphics.setLineStyle "rough"
  love.graphics.setLineJoin "none"
  x, y = locate(0, 0, 0)
  far_x, far_y = locate(1, 0, 0)
  pen.pixel = pixel / math.max(math.sqrt((far_x - x) ^ 2 + (far_y - y) ^ 2), 1e-9)
  return pen
end

return canvas
