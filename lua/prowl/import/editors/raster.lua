-- The cells that an outline reaches into, on a square lattice or a staggered one.
local Level = require "prowl.import.editors.level"

local raster = {}

-- How far into a cell a shape may reach without counting, so that one drawn on the grid stays out of its neighbours.
local MARGIN = 1e-3
raster.MARGIN = MARGIN

local floor, max, min = math.floor, math.max, math.min

---@alias prowl.editors.Painter fun(row: integer, first: number, last: number) cells count from 0, and may lie outside

---Calls `span` for each stretch of the line at `y` that the outline winds round.
---@param outline number[]
---@param y number
---@param span fun(left: number, right: number)
local function spans_at(outline, y, span)
  local crossings = {}
  local ax, ay = outline[#outline - 1], outline[#outline]
  for i = 1, #outline, 2 do
    local bx, by = outline[i], outline[i + 1]
    if (ay <= y) ~= (by <= y) then
      crossings[#crossings + 1] = { x = ax + (bx - ax) * (y - ay) / (by - ay), turn = by > ay and 1 or -1 }
    end
    ax, ay = bx, by
  end
  table.sort(crossings, function(a, b) return a.x < b.x end)
  local winding = 0
  for i = 1, #crossings - 1 do
    winding = winding + crossings[i].turn
    if winding ~= 0 then span(crossings[i].x, crossings[i + 1].x) end
  end
end

---A line has no inside, so one that runs between two cells takes the later of them.
---@param outline number[]
---@param is_line boolean?
---@param row integer
---@param paint prowl.editors.Painter
local function paint_edges(outline, is_line, row, paint)
  for i = 1, #outline - (is_line and 2 or 0), 2 do
    local ax, ay, bx, by = outline[i], outline[i + 1], outline[i + 2] or outline[1], outline[i + 3] or outline[2]
    local low, high = row + MARGIN, row + 1 - MARGIN
    if is_line and math.abs(by - ay) < 2 * MARGIN then low = row - MARGIN end
    if max(ay, by) >= low and min(ay, by) < high then
      if ay ~= by then
        local slope = (bx - ax) / (by - ay)
        ax, bx = ax + slope * (min(max(ay, low), high) - ay), ax + slope * (min(max(by, low), high) - ay)
      end
      local first, last = floor(min(ax, bx) + MARGIN), floor(max(ax, bx) - MARGIN)
      paint(row, first, is_line and max(first, last) or last)
    end
  end
end

---@param outline number[] in cells
---@param is_line boolean?
---@param by_centre boolean whether only the cells whose centres it holds count
---@param rows integer
---@param paint prowl.editors.Painter
function raster.square(outline, is_line, by_centre, rows, paint)
  local box = Level.enclose(nil, outline)
  for row = max(floor(box.top), 0), min(floor(box.bottom + MARGIN), rows - 1) do
    if not is_line then
      spans_at(
        outline,
        row + 0.5,
        function(left, right) paint(row, math.ceil(left - 0.5), math.ceil(right - 0.5) - 1) end
      )
    end
    if not by_centre then paint_edges(outline, is_line, row, paint) end
  end
end

---Whether a segment enters a convex outline that runs clockwise with y down, by more than `margin`.
---@param cell number[]
---@param margin number
---@param ax number
---@param ay number
---@param bx number
---@param by number
---@return boolean
local function enters(cell, margin, ax, ay, bx, by)
  local low, high, px, py = 0, 1, cell[#cell - 1], cell[#cell]
  for i = 1, #cell, 2 do
    local dx, dy = cell[i] - px, cell[i + 1] - py
    local inset = margin * math.sqrt(dx * dx + dy * dy)
    local a, b = dx * (ay - py) - dy * (ax - px) - inset, dx * (by - py) - dy * (bx - px) - inset
    if a < 0 and b < 0 then return false end
    if a < 0 then low = max(low, a / (a - b)) end
    if b < 0 then high = min(high, a / (a - b)) end
    px, py = cell[i], cell[i + 1]
  end
  return low <= high
end

---@param layout prowl.tiled.Layout
---@param block prowl.tiled.Block
---@param segment number[] in the layout's pixels
---@param paint prowl.editors.Painter
local function paint_staggered_edge(layout, block, segment, paint)
  local ax, ay, bx, by = segment[1], segment[2], segment[3], segment[4]
  local margin, reach_x, reach_y = MARGIN * min(layout.width, layout.height), 1.5 * layout.width, 1.5 * layout.height
  local first_row = max(floor((min(ay, by) - reach_y) / layout.step_y) + 1, block.top)
  for row = first_row, min(floor(max(ay, by) / layout.step_y), block.bottom - 1) do
    local top, left, right = row * layout.step_y, ax, bx
    if ay ~= by then
      left = ax + (bx - ax) * min(max((top - ay) / (by - ay), 0), 1)
      right = ax + (bx - ax) * min(max((top + reach_y - ay) / (by - ay), 0), 1)
    end
    local first = max(floor((min(left, right) - reach_x) / layout.step_x) + 1, block.left)
    for column = first, min(floor(max(left, right) / layout.step_x), block.right - 1) do
      local x, y = layout:corner(column, row)
      if enters(layout.cell, margin, ax - x, ay - y, bx - x, by - y) then paint(row, column, column) end
    end
  end
end

---@param layout prowl.tiled.Layout staggered or hexagonal
---@param block prowl.tiled.Block
---@param outline number[] in the layout's pixels
---@param is_line boolean?
---@param by_centre boolean
---@param paint prowl.editors.Painter
function raster.staggered(layout, block, outline, is_line, by_centre, paint)
  local box, stride = Level.enclose(nil, outline), layout.stagger_axis == "x" and 2 or 1
  local last_row = is_line and -math.huge or min(floor(box.bottom / layout.step_y), block.bottom - 1)
  for row = max(floor(box.top / layout.step_y) - 1, block.top), last_row do
    for parity = 0, stride - 1 do -- with x staggered, a row's centres lie on two lines
      local x, y = layout:corner(parity, row)
      x = x + layout.width / 2
      spans_at(outline, y + layout.height / 2, function(left, right)
        local pitch = stride * layout.step_x
        local first = max(math.ceil((left - x) / pitch), floor(block.left / stride))
        for i = first, min(math.ceil((right - x) / pitch) - 1, block.right) do
          paint(row, parity + i * stride, parity + i * stride)
        end
      end)
    end
  end
  -- A line has no inside, so it is moved a little off any border that it follows.
  local dx, dy = is_line and 8 * MARGIN * layout.width or 0, is_line and 3 * MARGIN * layout.height or 0
  for i = 1, by_centre and 0 or #outline - (is_line and 2 or 0), 2 do
    local bx, by = outline[i + 2] or outline[1], outline[i + 3] or outline[2]
    paint_staggered_edge(layout, block, { outline[i] + dx, outline[i + 1] + dy, bx + dx, by + dy }, paint)
  end
end

return raster
