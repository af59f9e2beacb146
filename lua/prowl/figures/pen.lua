-- What the debug views draw with. The figures in this folder say what to draw, and LÖVE and SVG each supply a pen.
-- Places are the ground's two coordinates and a height, which is nil in 2D.
local check = require "prowl.check"

local pen = {}

local function are_numbers(value, count)
  return type(value) == "table" and type(value[1]) == "number" and type(value[count]) == "number"
end

---The types of the views' options, for check.schema.
---@type table<string, prowl.OptionType>
pen.TYPES = {
  color = check.type(
    "{ red, green, blue [, alpha] }, or false",
    function(value) return value == false or are_numbers(value, 3) end
  ),
  heights = check.type("{ lowest, highest }", function(value) return are_numbers(value, 2) end),
}

---@class prowl.Pen
---@field up? "y"|"z"
---@field pixel number the length that is drawn as one pixel
---@field low number the lowest height to draw
---@field high number
---@field ink number[] a colour that shows against the background
---@field paint fun(color: number[], opacity: number?) for what follows
---@field line fun(x1: number, y1: number, h1: number?, x2: number, y2: number, h2: number?)
---@field outline fun(corners: number[], height: number?) of a flat list of places
---@field fill fun(corners: number[], height: number?, is_fan: boolean?) a fan's first corner sees all the others
---@field label fun(x: number, y: number, h: number?, line: integer, text: string) beside a place, from line 0

---@type table<prowl.Zone, string>
local known_axes = setmetatable({}, { __mode = "k" })

---@param zone prowl.Zone
---@return string? up "y" or "z"; nil in 2D
function pen.up(zone)
  known_axes[zone] = known_axes[zone] or zone:info().up or ""
  return known_axes[zone] ~= "" and known_axes[zone] or nil
end

---A point's coordinates as a place. It also turns a place back into coordinates.
---@param up string?
---@param x number
---@param y number
---@param z number?
---@return number x, number y, number? height
function pen.place(up, x, y, z)
  if up == "y" then return x, z or y, y end
  return x, y, up and z
end

---@param with prowl.Pen
---@param height number?
---@return boolean
function pen.reaches(with, height) return not height or height >= with.low and height <= with.high end

local corners = {}

---A regular polygon, in a list that the next call reuses.
---@param x number
---@param y number
---@param radius number
---@param sides? integer 16 by default
---@param turn? number the heading of the first corner
---@return number[]
function pen.ring(x, y, radius, sides, turn)
  sides = sides or 16
  for side = 1, sides do
    local angle = (turn or 0) + 2 * math.pi * side / sides
    corners[2 * side - 1], corners[2 * side] = x + radius * math.cos(angle), y + radius * math.sin(angle)
  end
  for at = #corners, 2 * sides + 1, -1 do
    corners[at] = nil
  end
  return corners
end

---@param with prowl.Pen
---@param list number[] corners
---@param height number?
---@param color number[]
---@param opacity number of the fill
function pen.shape(with, list, height, color, opacity)
  with.paint(color, opacity)
  if opacity > 0 then with.fill(list, height) end
  with.paint(color)
  with.outline(list, height)
end

---@param with prowl.Pen
---@param x number
---@param y number
---@param height number?
---@param size number
function pen.cross(with, x, y, height, size)
  with.line(x - size, y - size, height, x + size, y + size, height)
  with.line(x - size, y + size, height, x + size, y - size, height)
end

return pen
