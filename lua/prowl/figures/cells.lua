-- A grid of any layout, cell by cell.
local cells = {}

local BLOCKED, SEE_THROUGH = { 0.45, 0.47, 0.52 }, { 0.25, 0.5, 0.85 }
local DEAR, CHEAP = { 0.85, 0.55, 0.2 }, { 0.35, 0.8, 0.45 }

local corners = {}

local function draw_cell(with, grid, column, row, has_edges)
  local color, opacity, cost = nil, 1, grid:cost(column, row)
  if grid:is_blocked(column, row) then
    color = grid:is_see_through(column, row) and SEE_THROUGH or BLOCKED
  elseif cost ~= 1 then
    color, opacity = cost > 1 and DEAR or CHEAP, 0.8 - 0.7 * math.min(cost, 1 / cost) ^ 0.5
  end
  if not (color or has_edges) then return end
  grid:corners(column, row, corners)
  if color then
    with.paint(color, opacity)
    with.fill(corners)
  end
  if has_edges then
    with.paint(with.ink, 0.15)
    with.outline(corners)
  end
end

---Edges are left out where cells are only a few pixels wide.
---@param with prowl.Pen
---@param grid prowl.Grid
---@param left number the part of the world to draw
---@param top number
---@param right number
---@param bottom number
function cells.draw_grid(with, grid, left, top, right, bottom)
  local columns, rows = grid:size()
  local margin, has_edges = 2 * grid:cell_size(), grid:cell_size() >= 6 * with.pixel
  for row = 1, rows do
    -- A row is all but straight, so the columns that show are found from its ends.
    local x1, y1 = grid:to_world(1, row)
    local x2, y2 = grid:to_world(columns, row)
    if math.max(y1, y2) > top - margin and math.min(y1, y2) < bottom + margin then
      local step = columns > 1 and (x2 - x1) / (columns - 1) or margin
      local first, last = math.floor((left - margin - x1) / step), math.ceil((right + margin - x1) / step)
      for column = math.max(first + 1, 1), math.min(last + 1, columns) do
        draw_cell(with, grid, column, row, has_edges)
      end
    end
  end
end

return cells
