-- The jobs that bench/scaling.lua runs at two sizes.
local levels = require "bench.support.levels"
local make = require "spec.limits.inputs"
local prowl = require "prowl"
local seeded = require "spec.support.random"

---@class bench.Job
---@field name string with a place for the size
---@field size integer the usual one
---@field power number of the size, by which the job's own work grows
---@field most? number how many times as long ten times the size may take, where that is stated
---@field set_up fun(size: integer): function gives the work to time

---@type bench.Job[]
local jobs = {}

local CONSTANT, LINEAR = 0, 1
-- A corner's labels grow with the level's side, and each new one is checked against the rest.
local LABELLING = 2

---@param name string
---@param size integer
---@param power number
---@param set_up fun(size: integer): function
local function job(name, size, power, set_up)
  jobs[#jobs + 1] = { name = name, size = size, power = power, set_up = set_up }
end

---@param houses integer
---@param radius? number
---@return table plan
---@return number side
local function town_plan(houses, radius)
  local side = math.floor(math.sqrt(houses * 110))
  return { walkable = { make.square(side) }, obstacles = levels.town_obstacles(side), radius = radius }, side
end

---@param houses integer
---@return prowl.Zone
local function town(houses) return assert(prowl.zone.from_shapes((town_plan(houses)))) end

---@param zone prowl.Zone
---@param count integer
---@param radius? number
---@param options? table
---@return function
local function trips(zone, count, radius, options)
  local list = {}
  for i = 1, count do
    local from = { zone:random_point() }
    list[i] = { from = from, to = { zone:random_point { near = from, radius = radius } } }
  end
  return function() zone:find_paths(list, options) end
end

---@param updates integer
---@param updated { update: function }
---@return function
local function updating(updates, updated)
  return function()
    for _ = 1, updates do
      updated:update(1 / 60)
    end
  end
end

---@param cells integer
---@return prowl.Grid grid with a tenth of its cells blocked
---@return integer side
local function littered_grid(cells)
  local side, random = math.floor(math.sqrt(cells)), seeded(1)
  local grid = prowl.grid.new(side, side)
  for _ = 1, cells / 10 do
    grid:set_blocked(random.integer(2, side - 1), random.integer(2, side - 1), true)
  end
  return grid, side
end

-- The main jobs

for _, radius in ipairs { 0.4, 45 } do
  job("from_shapes, %d houses, radius " .. radius, 800, LINEAR, function(houses)
    local plan = town_plan(houses, radius)
    return function() prowl.zone.from_shapes(plan) end
  end)
end

for _, format in ipairs { "obj", "json" } do
  job("encode and decode " .. format .. ", %d houses", 800, LINEAR, function(houses)
    local zone = town(houses)
    return function() assert(prowl.zone.decode(zone:encode { format = format })) end
  end)
end

job("2,000 nearest points, %d houses", 800, CONSTANT, function(houses)
  local plan, side = town_plan(houses)
  local zone, random = assert(prowl.zone.from_shapes(plan)), seeded(1)
  return function()
    for _ = 1, 2000 do
      zone:nearest(random.number(0, side), random.number(0, side))
    end
  end
end)

job("10 long paths, no index, %d houses", 800, LINEAR, function(houses) return trips(town(houses), 10) end)

job("prepare, %d houses", 150, LABELLING, function(houses)
  local zone = town(houses)
  return function() assert(zone:prepare():is_prepared()) end
end)

job(
  "first use of a clearance, %d houses",
  400,
  LINEAR,
  function(houses) return trips(town(houses), 1, 10, { clearance = 0.4 }) end
)

job("200 moves of an obstacle, %d houses", 800, CONSTANT, function(houses)
  local zone = town(houses)
  local crate = zone:add_obstacle(make.square(2))
  return function()
    for _ = 1, 200 do
      crate:move_to(zone:random_point())
    end
  end
end)

job("a path across a grid of %d cells", 262144, LINEAR, function(cells)
  local grid, side = littered_grid(cells)
  return function() assert(grid:find_cells(1, 1, side, side)) end
end)

job("a field over a grid of %d cells", 262144, LINEAR, function(cells)
  local grid = littered_grid(cells)
  return function() assert(grid:field { 0.5, 0.5 }):step(cells) end
end)

job("a fog over a town, %d cells", 65536, LINEAR, function(cells)
  local plan, side = town_plan(cells / 200)
  local zone = assert(prowl.zone.from_shapes(plan))
  return function() prowl.fog.new { zone = zone, cell_size = side / math.sqrt(cells) } end
end)

job("first sight of %d explorers", 500, LINEAR, function(count)
  local grid, side = littered_grid(count * 200)
  local fog, random = prowl.fog.new { grid = grid }, seeded(2)
  for _ = 1, count do
    fog:add_explorer { position = { random.number(0, side), random.number(0, side) }, radius = 12 }
  end
  return updating(1, fog)
end)

job("60 updates of %d agents", 500, LINEAR, function(count)
  local zone = town(count)
  local crowd = prowl.crowd.new(zone, { defaults = { radius = 0.4, speed = 3, clearance = 0 } })
  for _ = 1, count do
    local agent = assert(crowd:add { position = { zone:random_point() } })
    agent:move_to(zone:random_point { near = agent, radius = 20 })
  end
  return updating(60, crowd)
end)

---@param count integer
---@return function
local function skirmish(count)
  local zone, B = town(count), prowl.behaviour
  local defaults = { radius = 0.4, speed = 3, sight = { radius = 8 } }
  local world = prowl.world.new { zone = zone, fog = prowl.fog.new { zone = zone, cell_size = 1 }, defaults = defaults }
  local guard = B.priority { B.chase(), B.wander { radius = 10 } }
  for i = 1, count do
    world:spawn { position = { zone:random_point() }, team = 1 + i % 2, behaviour = guard }
  end
  updating(1, world)()
  return updating(60, world)
end
for _, count in ipairs { 100, 500 } do
  job("60 updates of %d NPCs", count, LINEAR, skirmish)
  jobs[#jobs].most = 12
end

if pcall(require, "prowl_bake") then
  job("bake, %d square metres", 2500, LINEAR, function(area)
    return function() assert(prowl.zone.bake(make.floors(1, math.sqrt(area)))) end
  end)
end

-- Awkward shapes

job("one vertex in %d faces: load, path, obstacle", 10000, LINEAR, function(count)
  local ring, mesh = make.ring(count, 100, 0), { vertices = { { 0, 0 } }, faces = {} }
  for i = 1, count do
    mesh.vertices[i + 1], mesh.faces[i] = { ring[2 * i - 1], ring[2 * i] }, { 1, i + 1, i % count + 2 }
  end
  return function()
    local zone = assert(prowl.zone.new(mesh))
    assert(zone:prepare():find_path(-50, 1, 50, 2))
    zone:add_obstacle { x = 20, y = 20, radius = 2 }
  end
end)

job("%d stacked floors: load, path, obstacle", 500, LINEAR, function(count)
  local mesh = make.floors(count, 10)
  return function()
    local zone = assert(prowl.zone.new(mesh))
    assert(zone:prepare():find_path(1, 3, 1, 9, 3, 8))
    zone:add_obstacle { x = 5, z = 5, radius = 1 }
  end
end)

job("prepare, an open field of %d pillars", 400, LINEAR, function(count)
  local zone = assert(prowl.zone.from_shapes(make.pillars(count)))
  return function() zone:prepare() end
end)

job("30 updates of %d agents on one spot", 500, LINEAR, function(count)
  local crowd = prowl.crowd.new(make.field(300), { defaults = { radius = 0.4, speed = 3 } })
  for _ = 1, count do
    crowd:add { position = { 150, 150 } }
  end
  return updating(30, crowd)
end)

job("an obstacle of %d points", 10000, LINEAR, function(count)
  local zone, ring = make.field(100), make.ring(count, 30, 50)
  return function() zone:add_obstacle(ring) end
end)

job("adding %d areas", 300, LINEAR, function(count)
  local zone = make.field(10 * math.sqrt(count))
  return function()
    for i = 1, count do
      local x, y = zone:random_point()
      zone:add_area("area " .. i % 20, { x = x, y = y, width = 4, height = 4 })
    end
  end
end)

job("adding %d links, and 10 paths", 300, LINEAR, function(count)
  local zone = town(800)
  local search = trips(zone, 10)
  return function()
    for _ = 1, count do
      zone:add_link { from = { zone:random_point() }, to = { zone:random_point() }, cost = 5 }
    end
    search()
  end
end)

return jobs
