-- Makers of sound arguments. Each takes the monkey, and gives one argument or, for a loose point, several.
-- Every level lies within 0 to 32 on each axis, so that a random point is often on the mesh.
local values = {}

local unpack = table.unpack or unpack

local function make(monkey, maker)
  if type(maker) == "function" then return maker(monkey) end
  return maker
end

function values.number(low, high)
  return function(monkey) return monkey.random.number(low, high) end
end

function values.integer(low, high)
  return function(monkey) return monkey.random.integer(low, high) end
end

function values.one_of(...)
  local choices = { ... }
  return function(monkey) return make(monkey, monkey.random.pick(choices)) end
end

function values.maybe(maker)
  return function(monkey) return monkey.random.chance(0.5) and make(monkey, maker) or nil end
end

function values.list(maker, least, most)
  return function(monkey)
    local list = {}
    for i = 1, monkey.random.integer(least, most) do
      list[i] = make(monkey, maker)
    end
    return list
  end
end

function values.sorted_keys(map)
  local keys = {}
  for key in next, map do
    if type(key) == "string" or type(key) == "number" then keys[#keys + 1] = key end
  end
  table.sort(keys, function(a, b) return tostring(a) < tostring(b) end)
  return keys
end

-- A table with every key of `required`, and some of `optional`.
function values.record(required, optional)
  local required_keys, optional_keys = values.sorted_keys(required), values.sorted_keys(optional or {})
  return function(monkey)
    local record = {}
    for _, key in ipairs(required_keys) do
      record[key] = make(monkey, required[key])
    end
    for _, key in ipairs(optional_keys) do
      if monkey.random.chance(0.25) then record[key] = make(monkey, optional[key]) end
    end
    return record
  end
end

function values.options(optional) return values.record({}, optional) end

function values.object(kind)
  return function(monkey) return monkey:find(kind) end
end

-- What `encode` gave for some object of that kind.
function values.save(kind)
  return function(monkey) return monkey:find_save(kind) end
end

values.boolean = values.one_of(true, false)
values.id = values.one_of(values.integer(1, 12), "a", "b", "gate", ("long"):rep(100))
values.name = values.one_of("water", "road", "ladder", ("kind"):rep(12))
values.team = values.one_of(1, 1, 2, 2, 3, 64)
values.angle = values.number(-7, 7)
values.length = values.number(0.2, 12)
values.cell = values.integer(1, 12)
values.threads = values.one_of(1, 1, 2, 3)
values.clearance = values.one_of(0, 0.3, 0.6)
values.seconds = values.one_of(1 / 60, 1 / 30, 0.2, 0, 1)
values.costs = values.options { water = values.one_of(false, 3), road = 0.5, ladder = values.one_of(false, 2) }
values.filled = values.maybe(values.list(values.number(0, 1), 0, 8))

local function coordinates(monkey)
  local x, y = monkey.random.number(-1, 33), monkey.random.number(-1, 33)
  if monkey.random.chance(0.2) then
    x, y = math.floor(x / 2) * 2, math.floor(y / 2) * 2 -- on corners and walls
  end
  local point = monkey.dimensions == 3 and { x, monkey.random.pick { 0, 3 }, y } or { x, y }
  local zone = monkey.stage.zone
  if not zone or monkey.stage.dimensions ~= monkey.dimensions or monkey.random.chance(0.2) then return point end
  local nearest = { select(2, pcall(zone.nearest, zone, point)) }
  return type(nearest[1]) == "number" and nearest or point
end

-- Reads as `fields` does, but every look-up calls back into Prowl first.
local function trap(monkey, fields)
  return setmetatable({}, {
    __index = function(_, key)
      monkey:meddle()
      return fields[key]
    end,
  })
end

function values.point(monkey)
  local point, form = coordinates(monkey), monkey.random.integer(1, 12)
  local vector = { x = point[1], y = point[2], z = point[3] or point[2] }
  if form <= 7 then return point end
  if form == 8 then return vector end
  if form == 9 then return trap(monkey, vector) end
  if form == 10 then return monkey:find_known(monkey.random.pick { "Agent", "Obstacle", "Stalker", "NPC" }) or point end
  return {
    position = function()
      monkey:meddle()
      return unpack(point)
    end,
  }
end

function values.loose_point(monkey)
  if monkey.random.chance(0.5) then return unpack(coordinates(monkey)) end
  return values.point(monkey)
end

function values.shape(monkey)
  local random = monkey.random
  local x, y, size = random.integer(0, 28), random.number(0, 28), random.number(0.1, 6)
  local shape = random.pick {
    { x = x, y = y, width = size, height = random.integer(1, 6) },
    { x = x, y = y, radius = size },
    { x, y, x + size, y, x + size / 2, y + size },
    { x, y, x + size, y + size, x + size, y, x, y + size }, -- it crosses itself
    { values.point(monkey), values.point(monkey), values.point(monkey) },
  }
  if random.chance(0.1) then shape.holes = { { x = x + size / 3, y = y + size / 3, radius = size / 4 } } end
  if random.chance(0.1) then shape.see_through = true end
  if random.chance(0.2) then
    shape.bottom, shape.top = -1, 1
  end
  return #shape == 0 and random.chance(0.2) and trap(monkey, shape) or shape
end

function values.rows(monkey)
  local rows = {}
  for row = 1, 16 do
    local cells = {}
    for column = 1, 16 do
      cells[column] = monkey.random.pick { ".", ".", ".", ".", ".", ".", ",", "#" }
    end
    rows[row] = table.concat(cells)
  end
  return rows
end

-- A yard, and a ramp to a terrace that hangs over it.
function values.mesh()
  return {
    vertices = {
      { 0, 0, 0 },
      { 0, 0, 20 },
      { 32, 0, 20 },
      { 32, 0, 0 },
      { 0, 3, 32 },
      { 8, 3, 32 },
      { 8, 0, 20 },
      { 16, 3, 32 },
      { 16, 3, 10 },
      { 10, 3, 10 },
    },
    faces = { { 1, 2, 3, 4 }, { 2, 5, 6, 7 }, { 6, 8, 9, 10 } },
  }
end

-- A function for Prowl to call, which meddles and then gives one of `...`.
function values.callback(...)
  local result = values.one_of(...)
  return function(monkey)
    return function()
      monkey:meddle()
      return result(monkey)
    end
  end
end

return values
