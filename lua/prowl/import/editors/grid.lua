-- A level as a grid. Whatever reaches into a cell blocks it, so that no thin wall is lost between two centres.
local Level = require "prowl.import.editors.level"
local core = require "prowl.core"
local data = require "prowl.import.editors.data"
local raster = require "prowl.import.editors.raster"

local MAX_SIDE, MAX_CELLS = 16384, 2 ^ 26
local MAX_COVERED = 2 ^ 28 -- cells under the shapes, counted once for each
local MARGIN = raster.MARGIN

local floor, max, min = math.floor, math.max, math.min

---@class prowl.editors.GridPlan
---@field columns number
---@field rows number
---@field options table for prowl.grid.new
---@field to_cells prowl.editors.Placer from pixels; only roughly, for a staggered map

---@param level prowl.editors.Level
---@param options table
---@return prowl.editors.GridPlan
local function plan_orthogonal(level, options)
  local width, height, box = level.tile_width, level.tile_height, level:bounds()
  local across, down = level.lattice_x / width, level.lattice_y / height
  local left = across + floor(box.left / width - across + MARGIN)
  local top = down + floor(box.top / height - down + MARGIN)
  local columns, rows = math.ceil(box.right / width - left - MARGIN), math.ceil(box.bottom / height - top - MARGIN)
  local cell_width = options.cell_size or width * (options.scale or 1)
  local cell_height = options.cell_size or height * (options.scale or 1)
  local origin, first_row = options.origin or { 0, 0 }, options.flip_y and level.height / height - top - rows or top
  local layout = { origin = { origin[1] + left * cell_width, origin[2] + first_row * cell_height } }
  if cell_width == cell_height then
    layout.cell_size = cell_width
  else
    layout.cell_width, layout.cell_height = cell_width, cell_height
  end
  local function to_cells(x, y)
    local row = y / height - top
    return x / width - left, options.flip_y and rows - row or row
  end
  return { columns = columns, rows = rows, options = layout, to_cells = to_cells }
end

---The cells keep Tiled's columns and rows, flipped or not.
---@param level prowl.editors.Level
---@param options table
---@return prowl.editors.GridPlan
local function plan_slanted(level, options)
  local layout, block = assert(level.layout), assert(level.block)
  if layout.skew_x then data.fail(level.place, "a grid cannot be oblique; make a zone of it") end
  local scale = options.cell_size and options.cell_size / layout.width or options.scale or 1
  local placer =
    Level.placer(level.place, { scale = scale, origin = options.origin, flip_y = options.flip_y }, level.height)
  local own = { orientation = layout.orientation, flip_y = options.flip_y, stagger_axis = layout.stagger_axis }
  own.cell_width, own.cell_height = layout.width * scale, layout.height * scale
  local plan = { columns = block.right - block.left, rows = block.bottom - block.top, options = own }
  if layout.stagger_axis then
    local first = layout.stagger_axis == "x" and block.left or block.top
    own.stagger_index = (first + layout.shifted) % 2 == 1 and "odd" or "even"
    own.side_length = layout.orientation == "hexagonal" and layout.side * scale or nil
    own.origin = { placer(block.x + block.left * layout.step_x, block.y + block.top * layout.step_y) }
    function plan.to_cells(x, y)
      return (x - block.x) / layout.step_x - block.left, (y - block.y) / layout.step_y - block.top
    end
  else
    local box = level:bounds()
    own.origin = { placer(box.left, box.top) }
    function plan.to_cells(x, y)
      local across, down = (x - block.x - layout.top_x) / layout.width, (y - block.y) / layout.height
      return down + across - block.left, down - across - block.top
    end
  end
  return plan
end

---@param level prowl.editors.Level
---@param plan prowl.editors.GridPlan
---@return prowl.Grid
local function make_grid(level, plan)
  local columns, rows = plan.columns, plan.rows
  if min(columns, rows) < 1 or max(columns, rows) > MAX_SIDE or columns * rows > MAX_CELLS then
    local limits = ("a side may have 1 to %d, and all %.0f"):format(MAX_SIDE, MAX_CELLS)
    data.fail(level.place, "it is %g by %g cells; %s", columns, rows, limits)
  end
  local made, grid, message = pcall(core.grid.new, columns, rows, plan.options)
  if not made and tostring(grid):find "not enough memory$" then error(grid, 0) end
  if not (made and grid) then data.fail(level.place, "no grid can be made of it: %s", tostring(message or grid)) end
  return grid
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
---@param plan prowl.editors.GridPlan
---@param piece table
---@param by_centre boolean
---@param mark fun(column: integer, row: integer)
local function draw(level, plan, piece, by_centre, mark)
  local function paint(row, first, last)
    for column = max(first, 0) + 1, row >= 0 and row < plan.rows and min(last, plan.columns - 1) + 1 or 0 do
      mark(column, row + 1)
    end
  end
  local layout, block = level.layout, level.block
  if not (layout and block and layout.stagger_axis) then
    raster.square(Level.place_outline(piece, plan.to_cells), piece.is_line, by_centre, plan.rows, paint)
    return
  end
  local function paint_in_block(row, column) paint(row - block.top, column - block.left, column - block.left) end
  if piece.column then
    paint_in_block(piece.row, piece.column)
    return
  end
  local outline = Level.place_outline(piece, function(x, y) return x - block.x, y - block.y end)
  raster.staggered(layout, block, outline, piece.is_line, by_centre, paint_in_block)
end

---@param level prowl.editors.Level
---@param options table
---@return prowl.Grid
return function(level, options)
  local plan = (level.layout and plan_slanted or plan_orthogonal)(level, options)
  local is_all_ground = (level.layout or #level.grounds == 1) and not options.walkable
  plan.options.plane, plan.options.blocked = options.plane, not is_all_ground or nil
  local grid, covered = make_grid(level, plan), 0
  for _, piece in ipairs(level.pieces) do
    covered = covered + cells_under(Level.place_outline(piece, plan.to_cells), piece.is_line, plan.columns, plan.rows)
  end
  if covered > MAX_COVERED then
    data.fail(level.place, "its shapes cover %.0f cells between them, past the limit of %.0f", covered, MAX_COVERED)
  end

  local function open(column, row) grid:set_blocked(column, row, false) end
  for _, ground in ipairs((options.walkable or is_all_ground) and {} or level.grounds) do
    draw(level, plan, ground, false, open)
  end
  for _, piece in ipairs(level.pieces) do
    local cost = piece.role.cost
    local function charge(column, row) grid:set_cost(column, row, cost or 1) end
    if piece.role.walkable then draw(level, plan, piece, true, open) end
    if cost then draw(level, plan, piece, not piece.is_line, charge) end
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
        draw(level, plan, piece, false, block)
      end
    end
  end
  return grid
end
