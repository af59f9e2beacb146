-- Grids of every layout, with each cell's outline worked out as Tiled draws it. All else follows from the outlines.
local prowl = require "prowl"

local tilings = { LAYOUTS = {} }

local function add(name, options) tilings.LAYOUTS[#tilings.LAYOUTS + 1] = { name = name, options = options } end

add("oblong cells", { cell_width = 24, cell_height = 16, flip_y = true })
add("isometric cells", { orientation = "isometric", cell_width = 64, cell_height = 32 })
for _, axis in ipairs { "x", "y" } do
  for _, index in ipairs { "odd", "even" } do
    for _, orientation in ipairs { "staggered", "hexagonal" } do
      add(("%s cells, shifted in %s %s"):format(orientation, index, axis), {
        orientation = orientation,
        cell_width = 32,
        cell_height = index == "odd" and 28 or 36,
        side_length = orientation == "hexagonal" and (index == "odd" and 14 or 22) or nil,
        stagger_axis = axis,
        stagger_index = index,
        flip_y = (axis == "x") == (index == "odd"),
      })
    end
  end
end

local function outline_of(options, rows, column, row)
  local w, h, side = options.cell_width, options.cell_height, options.side_length or 0
  local left, top, shape = column * w, row * h, { 0, 0, w, 0, w, h, 0, h }
  if options.orientation then shape = { w / 2, 0, w, h / 2, w / 2, h, 0, h / 2 } end
  local shifted = options.stagger_index == "odd" and 1 or 0
  if options.orientation == "isometric" then
    left, top = (column - row + rows - 1) * w / 2, (column + row) * h / 2
  elseif options.stagger_axis == "y" then
    local tip = (h - side) / 2
    left, top = left + (row % 2 == shifted and w / 2 or 0), row * (h - tip)
    if side > 0 then shape = { w / 2, 0, w, tip, w, h - tip, w / 2, h, 0, h - tip, 0, tip } end
  elseif options.stagger_axis == "x" then
    local tip = (w - side) / 2
    left, top = column * (w - tip), top + (column % 2 == shifted and h / 2 or 0)
    if side > 0 then shape = { 0, h / 2, tip, 0, w - tip, 0, w, h / 2, w - tip, h, tip, h } end
  end
  local sign, outline = options.flip_y and -1 or 1, {}
  for at = 1, #shape, 2 do
    local corner = { options.origin[1] + left + shape[at], options.origin[2] + sign * (top + shape[at + 1]) }
    table.insert(outline, options.flip_y and 1 or #outline + 1, corner)
  end
  return outline, options.origin[1] + left + w / 2, options.origin[2] + sign * (top + h / 2)
end

-- How far inside a cell a point is; negative outside.
function tilings.depth(cell, x, y)
  local depth, a = math.huge, cell.outline[#cell.outline]
  for _, b in ipairs(cell.outline) do
    local dx, dy = b[1] - a[1], b[2] - a[2]
    depth, a = math.min(depth, (dx * (y - a[2]) - dy * (x - a[1])) / math.sqrt(dx * dx + dy * dy)), b
  end
  return depth
end

-- Whether a segment comes more than `margin` into a cell.
function tilings.enters(cell, x1, y1, x2, y2, margin)
  local first, last, a = 0, 1, cell.outline[#cell.outline]
  for _, b in ipairs(cell.outline) do
    local dx, dy = b[1] - a[1], b[2] - a[2]
    local length = math.sqrt(dx * dx + dy * dy)
    local from = (dx * (y1 - a[2]) - dy * (x1 - a[1])) / length - margin
    local to = (dx * (y2 - a[2]) - dy * (x2 - a[1])) / length - margin
    if from <= 0 and to <= 0 then return false end
    if from <= 0 then first = math.max(first, from / (from - to)) end
    if to <= 0 then last = math.min(last, from / (from - to)) end
    a = b
  end
  return first < last
end

-- `sides` are the cells that share two corners with a cell, and `corners` those that share one.
local function connect(cells)
  local owners = {}
  for _, cell in ipairs(cells) do
    for _, corner in ipairs(cell.outline) do
      local key = corner[1] * 1e5 + corner[2]
      owners[key] = owners[key] or {}
      table.insert(owners[key], cell)
    end
  end
  for _, cell in ipairs(cells) do
    local shared, others = {}, {}
    for _, corner in ipairs(cell.outline) do
      for _, other in ipairs(owners[corner[1] * 1e5 + corner[2]]) do
        if not shared[other] and other ~= cell then others[#others + 1] = other end
        shared[other] = (shared[other] or 0) + 1
      end
    end
    for _, other in ipairs(others) do
      table.insert(shared[other] == 2 and cell.sides or cell.corners, other)
    end
  end
end

-- A grid with that share of its cells blocked, and a list of its cells.
function tilings.make(layout, columns, rows, random, share)
  local options = { origin = { -70, 45 } }
  for key, value in pairs(layout.options) do
    options[key] = value
  end
  local grid, cells = prowl.grid.new(columns, rows, options), {}
  for row = 1, rows do
    for column = 1, columns do
      local cell = { column = column, row = row, sides = {}, corners = {}, cost = 1, blocked = random() < share }
      cell.outline, cell.x, cell.y = outline_of(options, rows, column - 1, row - 1)
      grid:set_blocked(column, row, cell.blocked)
      cells[#cells + 1] = cell
    end
  end
  connect(cells)
  return grid, cells
end

local function open_beside_both(a, b)
  local count = 0
  for _, first in ipairs(a.sides) do
    for _, second in ipairs(b.sides) do
      if first == second and not first.blocked then count = count + 1 end
    end
  end
  return count
end

-- By cell, the least cost of the way to a goal, in steps that cut no corner.
function tilings.costs_to(goal)
  local costs, queue, at = { [goal] = 0 }, { goal }, 1
  local function offer(from, cost)
    if from.blocked or (costs[from] or math.huge) <= cost + 1e-9 then return end
    costs[from], queue[#queue + 1] = cost, from
  end
  while queue[at] do
    local cell = queue[at]
    for _, other in ipairs(cell.sides) do
      offer(other, costs[cell] + cell.cost)
    end
    for _, other in ipairs(cell.corners) do
      if open_beside_both(cell, other) == 2 then offer(other, costs[cell] + math.sqrt(2) * cell.cost) end
    end
    at = at + 1
  end
  return costs
end

return tilings
