-- Random grids, and slow and obvious answers to hold the searches to. A model is a grid kept in plain tables.
local prowl = require "prowl"

local grids = { RULES = { "no_corners", "never", "one_corner", "always" } }
local MOST_CORNERS = { no_corners = 0, one_corner = 1, always = 2, never = -1 }

function grids.key(column, row) return row * 1000 + column end

local Model = {}
Model.__index = Model

function Model:set_blocked(column, row, on)
  self.blocked[grids.key(column, row)] = on
  self.grid:set_blocked(column, row, on)
end

function Model:set_cost(column, row, cost)
  self.costs[grids.key(column, row)] = cost
  self.grid:set_cost(column, row, cost)
end

function Model:is_blocked(column, row)
  return column < 1 or row < 1 or column > self.width or row > self.height or self.blocked[grids.key(column, row)]
end

-- The cost of standing there, or nil where the unit does not fit.
function Model:cost(column, row, size)
  local highest = 0
  for y = row, row + (size or 1) - 1 do
    for x = column, column + (size or 1) - 1 do
      if self:is_blocked(x, y) then return nil end
      highest = math.max(highest, self.costs[grids.key(x, y)] or 1)
    end
  end
  return highest
end

-- The cost of a step to a neighbour, or nil where it is not allowed.
function Model:step(column, row, to_column, to_row, options)
  local size = options.size
  if math.max(math.abs(column - to_column), math.abs(row - to_row)) ~= 1 then return nil end
  local cost = self:cost(to_column, to_row, size)
  if not cost or column == to_column or row == to_row then return cost end
  local corners = (self:cost(column, to_row, size) and 0 or 1) + (self:cost(to_column, row, size) and 0 or 1)
  return corners <= MOST_CORNERS[options.diagonal or "no_corners"] and cost * math.sqrt(2) or nil
end

local function take_nearest(open, distances)
  local best = 1
  for i = 2, #open do
    if distances[open[i]] < distances[open[best]] then best = i end
  end
  local key = open[best]
  open[best] = open[#open]
  open[#open] = nil
  return key
end

-- Dijkstra's search: by key, each cell's cost from the nearest source or, with `inward`, to it.
function Model:distances(sources, options, inward)
  local distances, open = {}, {}
  local function offer(key, distance)
    if not distances[key] then open[#open + 1] = key end
    distances[key] = math.min(distances[key] or math.huge, distance)
  end
  for _, source in ipairs(sources) do
    if self:cost(source[1], source[2], options.size) then offer(grids.key(source[1], source[2]), source[3] or 0) end
  end
  while #open > 0 do
    local key = take_nearest(open, distances)
    local column, row = key % 1000, math.floor(key / 1000)
    for y = row - 1, row + 1 do
      for x = column - 1, column + 1 do
        local cost = self:step(column, row, x, y, options)
        if cost and inward then cost = self:step(x, y, column, row, options) end
        if cost then offer(grids.key(x, y), distances[key] + cost) end
      end
    end
  end
  return distances
end

-- The cost of a path of cells, which raises if a step is not allowed.
function Model:walk(path, options)
  local total = 0
  for i = 2, path:length() > 0 and #path or 0 do
    local column, row = path:point(i - 1)
    local to_column, to_row = path:point(i)
    total = total + assert(self:step(column, row, to_column, to_row, options), "a step is not allowed")
  end
  return total
end

function Model:any_cell(random) return random.integer(1, self.width), random.integer(1, self.height) end

-- A cell where the unit fits, which is cleared if none turns up.
function Model:open_cell(random, size)
  size = size or 1
  local column, row
  for _ = 1, 30 do
    column, row = random.integer(1, self.width - size + 1), random.integer(1, self.height - size + 1)
    if self:cost(column, row, size) then return column, row end
  end
  self:fill(column, row, size, size, false)
  return column, row
end

function Model:fill(column, row, width, height, on)
  for y = row, math.min(row + height - 1, self.height) do
    for x = column, math.min(column + width - 1, self.width) do
      self:set_blocked(x, y, on)
    end
  end
end

function Model:scatter_costs(random)
  for _ = 1, self.width * self.height / 3 do
    local column, row = self:any_cell(random)
    self:set_cost(column, row, random.pick { 0.3, 0.5, 2, 3.7, 10 })
  end
end

function grids.model(width, height, options)
  local grid = prowl.grid.new(width, height, options)
  return setmetatable({ grid = grid, width = width, height = height, blocked = {}, costs = {} }, Model)
end

-- Walls and noise, in shapes that straddle the edges of words and tiles. `noise` is the most that is blocked by it.
function grids.random(random, noise, options)
  local shape = random.pick { { 9, 7 }, { 20, 20 }, { 34, 35 }, { 64, 9 }, { 8, 65 }, { 130, 6 }, { 5, 128 } }
  local model = grids.model(shape[1], shape[2], options)
  for _ = 1, model.width * model.height * random.number(0, noise) do
    local column, row = model:any_cell(random)
    model:set_blocked(column, row, true)
  end
  for _ = 1, random.integer(0, 6) do
    local column, row = model:any_cell(random)
    local length, is_level = random.integer(2, 20), random.chance(0.5)
    model:fill(column, row, is_level and length or 1, is_level and 1 or length, true)
  end
  return model
end

return grids
