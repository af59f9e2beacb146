-- Where Tiled draws a map's cells, in each orientation. Columns and rows count from 0, as Tiled's do.
local Level = require "prowl.import.editors.level"
local data = require "prowl.import.editors.data"

local floor = math.floor

---@class prowl.tiled.Layout
---@field orientation "orthogonal"|"isometric"|"oblique"|"staggered"|"hexagonal"
---@field width number of the box round one cell
---@field height number
---@field cell number[] its outline within that box
---@field top_x number isometric: where the first cell's top corner is
---@field skew_x? number oblique: how far each row is moved across
---@field skew_y? number and each column down
---@field stagger_axis? "x"|"y" set for staggered and hexagonal maps, as are the fields below
---@field shifted integer 1 where the odd rows or columns are shifted, and 0 for the even
---@field side number
---@field step_x number from one column to the next
---@field step_y number
local Layout = {}
Layout.__index = Layout

---@param place string
---@param root table
---@param key string
---@param default string
---@param other string
---@return string
local function either(place, root, key, default, other)
  local value = data.text(place, root, key, default)
  if value ~= default and value ~= other then data.fail(place, [['%s' must be "%s" or "%s"]], key, default, other) end
  return value
end

---Tiled lays these maps out in whole pixels, so an odd size loses one.
---@param place string
---@param root table
function Layout:stagger(place, root)
  self.stagger_axis = either(place, root, "staggeraxis", "y", "x")
  self.shifted = either(place, root, "staggerindex", "odd", "even") == "odd" and 1 or 0
  self.side = self.orientation == "hexagonal" and data.number(place, root, "hexsidelength", 0) or 0
  local is_x = self.stagger_axis == "x"
  local along, across = floor((is_x and self.width or self.height) / 2), floor((is_x and self.height or self.width) / 2)
  local tip, side = floor(along - self.side / 2), self.side
  if side < 0 or tip < 0 or tip + side == 0 or across == 0 then
    data.fail(place, "its tiles must be 2 pixels or more, and 'hexsidelength' must fit within one")
  end
  local step, length = tip + side, 2 * tip + side
  self.cell = side > 0 and { 0, across, tip, 0, step, 0, length, across, step, 2 * across, tip, 2 * across }
    or { 0, across, tip, 0, length, across, tip, 2 * across }
  self.width, self.height, self.step_x, self.step_y = length, 2 * across, step, 2 * across
  if is_x then return end
  self.cell = Level.place_outline(self.cell, function(x, y) return y, length - x end)
  self.width, self.height, self.step_x, self.step_y = 2 * across, length, 2 * across, step
end

---@param place string
---@param root table
---@return prowl.tiled.Layout
function Layout.new(place, root)
  local width, height = data.size(place, root, "tilewidth") + 0.0, data.size(place, root, "tileheight") + 0.0
  local orientation = data.text(place, root, "orientation", "orthogonal")
  local layout = setmetatable({ orientation = orientation, width = width, height = height }, Layout)
  if orientation == "orthogonal" then
    layout.cell = { 0, 0, width, 0, width, height, 0, height }
  elseif orientation == "isometric" then
    layout.cell = { 0, height / 2, width / 2, 0, width, height / 2, width / 2, height }
    layout.top_x = floor(data.count(place, root, "height") * width / 2)
  elseif orientation == "oblique" then
    layout.skew_x, layout.skew_y = data.number(place, root, "skewx", 0), data.number(place, root, "skewy", 0)
  elseif orientation == "staggered" or orientation == "hexagonal" then
    layout:stagger(place, root)
  else
    data.fail(place, "%s maps are not supported; change Orientation in Map Properties", orientation:sub(1, 40))
  end
  return layout
end

---Where an object's x and y are drawn. On an isometric map they run along the cells' edges, a tile's height to a cell.
---@param x number
---@param y number
---@return number x
---@return number y
function Layout:project(x, y)
  if self.skew_x then return x + y / self.height * self.skew_x, y + x / self.width * self.skew_y end
  if self.orientation ~= "isometric" then return x, y end
  return self.top_x + (x - y) / self.height * self.width / 2, (x + y) / 2
end

---A corner of the lattice of a map that is not staggered.
---@param column number
---@param row number
---@return number x
---@return number y
function Layout:vertex(column, row)
  if self.orientation == "orthogonal" then return column * self.width, row * self.height end
  if self.skew_x then return column * self.width + row * self.skew_x, row * self.height + column * self.skew_y end
  return self.top_x + (column - row) * self.width / 2, (column + row) * self.height / 2
end

---The top left of the box round a cell. On an oblique map the box stands on the cell's bottom left corner.
---@param column number
---@param row number
---@return number x
---@return number y
function Layout:corner(column, row)
  if not self.stagger_axis then
    local x, y = self:vertex(column, row)
    if self.skew_x then return x + self.skew_x, y end
    return self.orientation == "isometric" and x - self.width / 2 or x, y
  end
  local x, y = column * self.step_x, row * self.step_y
  if self.stagger_axis == "x" then return x, column % 2 == self.shifted and y + self.height / 2 or y end
  return row % 2 == self.shifted and x + self.width / 2 or x, y
end

---@param column number
---@param row number
---@param x number the offset of its layer
---@param y number
---@return number[]
function Layout:outline(column, row, x, y)
  local left, top = self:corner(column, row)
  return Level.place_outline(self.cell, function(u, v) return x + left + u, y + top + v end)
end

---A block of cells, and where its layer lies.
---@class prowl.tiled.Block: prowl.editors.Box in cells; `right` and `bottom` are past the last
---@field x number
---@field y number

---Outlines whose union is a block. A staggered one is its border's cells, and a rectangle between their centres.
---@param block prowl.tiled.Block
---@return number[][]
function Layout:cover(block)
  local function vertex(column, row)
    local x, y = self:vertex(column, row)
    return block.x + x, block.y + y
  end
  if not self.stagger_axis then return { Level.place_outline(Level.corners_of(block), vertex) } end
  local outlines, last_column, last_row = {}, block.right - 1, block.bottom - 1
  for row = block.top, last_row do
    local is_border = row == block.top or row == last_row
    for column = block.left, last_column, is_border and 1 or math.max(last_column - block.left, 1) do
      outlines[#outlines + 1] = self:outline(column, row, block.x, block.y)
    end
  end
  if last_column > block.left and last_row > block.top then
    local x, y = block.x + self.width / 2, block.y + self.height / 2
    outlines[#outlines + 1] = Level.corners_of {
      left = x + block.left * self.step_x,
      top = y + block.top * self.step_y,
      right = x + last_column * self.step_x + (self.stagger_axis == "y" and self.width / 2 or 0),
      bottom = y + last_row * self.step_y + (self.stagger_axis == "x" and self.height / 2 or 0),
    }
  end
  return outlines
end

return Layout
