-- A level as a grid. Whatever reaches into a cell blocks it, so that no thin wall is lost between two centres.
local Level = require "prowl.import.editors.level"
local core = require "prowl.core"
local data = require "prowl.import.editors.data"

local MAX_SIDE, MAX_CELLS = 16384, 2 ^ 26
local MAX_COVERED = 2 ^ 28 -- cells under the shapes, counted once for each
-- How far into a cell a shape may reach without counting, so that one drawn on the grid stays out of its neighbours.
local MARGIN = 1e-3

local floor, max, min = math.floor, math.max, math.min

---@alias prowl.editors.Painter fun(row: integer, first: number, last: number) cells count from 0, and may lie outside

---@param outline number[] in cells
---@param row integer
---@param paint prowl.editors.Painter
local function paint_centres(outline, row, paint)
  local y, crossings = row + 0.5, {}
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
    if winding ~= 0 then paint(row, math.ceil(crossings[i].x - 0.5), math.ceil(crossings[i + 1].x - 0.5) - 1) end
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

---@param level prowl.editors.Level
---@param options table
---@return boolean
local function is_all_ground(level, options) return #level.boxes == 1 and not options.walkable end

---@param level prowl.editors.Level
---@param options table
---@return prowl.Grid grid
---@return prowl.editors.Placer to_cells
local function make_grid(level, options)
  local width, height, box = level.tile_width, level.tile_height, nil
  if width ~= height and not options.cell_size then
    local format = "its tiles are %g by %g, but a grid's cells are square; give 'cell_size' to make each tile one cell"
    data.fail(level.place, format, width, height)
  end
  for _, part in ipairs(level.boxes) do
    box = Level.enclose(box, Level.corners_of(part))
  end
  assert(box)
  local across, down = level.lattice_x / width, level.lattice_y / height
  local left = across + floor(box.left / width - across + MARGIN)
  local top = down + floor(box.top / height - down + MARGIN)
  local columns = math.ceil(box.right / width - left - MARGIN)
  local rows = math.ceil(box.bottom / height - top - MARGIN)
  if min(columns, rows) < 1 or max(columns, rows) > MAX_SIDE or columns * rows > MAX_CELLS then
    data.fail(
      level.place,
      "it is %g by %g cells; a side may have 1 to %d, and all %.0f",
      columns,
      rows,
      MAX_SIDE,
      MAX_CELLS
    )
  end

  local cell_size = options.cell_size or width * (options.scale or 1)
  if cell_size < 1e-15 or cell_size > 1e15 then
    data.fail(level.place, "its cells measure %g; check 'scale'", cell_size)
  end
  local placing = { scale = cell_size, origin = options.origin, flip_y = options.flip_y }
  local x, y = Level.placer(level.place, placing, level.height / height)(left, options.flip_y and top + rows or top)
  local layout = { cell_size = cell_size, origin = { x, y }, plane = options.plane }
  layout.blocked = not is_all_ground(level, options) or nil
  local made, grid = pcall(core.grid.new, columns, rows, layout)
  if not made and tostring(grid):find "not enough memory$" then error(grid, 0) end
  if not (made and grid) then data.fail(level.place, "no grid can be made of it: %s", tostring(grid)) end
  return grid,
    function(pixel_x, pixel_y)
      local row = pixel_y / height - top
      return pixel_x / width - left, options.flip_y and rows - row or row
    end
end

---About how many cells of the grid an outline reaches into.
---@param outline number[] in cells
---@param is_line boolean?
---@param columns integer
---@param rows integer
---@return number
local function cells_under(outline, is_line, columns, rows)
  local area, length = 0, 0
  local function corner(i) return min(max(outline[i], 0), columns) + 0.0, min(max(outline[i + 1], 0), rows) + 0.0 end
  local ax, ay = corner(#outline - 1)
  for i = 1, #outline, 2 do
    local bx, by = corner(i)
    area, length = area + (ax * by - bx * ay) / 2, length + math.abs(bx - ax) + math.abs(by - ay)
    ax, ay = bx, by
  end
  return length / 2 + (is_line and 0 or math.abs(area))
end

---@param level prowl.editors.Level
---@param options table
---@return prowl.Grid
return function(level, options)
  local grid, to_cells = make_grid(level, options)
  local columns, rows = grid:size()
  local covered = 0
  for _, piece in ipairs(level.pieces) do
    covered = covered + cells_under(Level.place_outline(piece, to_cells), piece.is_line, columns, rows)
  end
  if covered > MAX_COVERED then
    data.fail(level.place, "its shapes cover %.0f cells between them, past the limit of %.0f", covered, MAX_COVERED)
  end

  ---@param piece table
  ---@param by_centre boolean
  ---@param mark fun(column: integer, row: integer)
  local function draw(piece, by_centre, mark)
    local function paint(row, first, last)
      for column = max(first, 0) + 1, min(last, columns - 1) + 1 do
        mark(column, row + 1)
      end
    end
    local outline = Level.place_outline(piece, to_cells)
    local box = Level.enclose(nil, outline)
    for row = max(floor(box.top), 0), min(floor(box.bottom + MARGIN), rows - 1) do
      if not piece.is_line then paint_centres(outline, row, paint) end
      if not by_centre then paint_edges(outline, piece.is_line, row, paint) end
    end
  end

  local function open(column, row) grid:set_blocked(column, row, false) end
  for _, box in ipairs((options.walkable or is_all_ground(level, options)) and {} or level.boxes) do
    draw(Level.corners_of(box), false, open)
  end
  for _, piece in ipairs(level.pieces) do
    local cost = piece.role.cost
    if piece.role.walkable then draw(piece, true, open) end
    if cost then draw(piece, not piece.is_line, function(column, row) grid:set_cost(column, row, cost) end) end
  end
  -- What is opaque comes last, and wins a cell that both reach into.
  for _, see_through in ipairs { true, false } do
    local function block(column, row)
      grid:set_blocked(column, row, true)
      grid:set_see_through(column, row, see_through)
    end
    for _, piece in ipairs(level.pieces) do
      local role = piece.role
      if (role.solid or role.see_through) and (role.see_through or false) == see_through then
        draw(piece, false, block)
      end
    end
  end
  return grid
end
