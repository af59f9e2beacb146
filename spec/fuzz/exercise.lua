-- What a game would go on to do with whatever loaded. Each function raises if a call does, or if a promise is broken.
local prowl = require "prowl"

local exercise = {}

local unpack = table.unpack or unpack
-- Larger things have taken their time to load, and show nothing that smaller ones do not.
local MOST_POLYGONS, MOST_CELLS = 400, 20000

-- For the results of a loader: the thing, or else nothing if the refusal has a message.
function exercise.loaded(thing, message)
  assert(thing or (type(message) == "string" and #message > 0), "a refusal has no message")
  return thing
end

local function sample_points(zone, info)
  local points, corners = { info.min, info.max }, zone:triangles()
  for seed = 1, 3 do
    local point = { zone:random_point { seed = seed } }
    points[#points + 1] = point[1] and point
  end
  points[#points + 1] = corners[1] and { unpack(corners, 1, info.dimensions) }
  return points
end

local function walk(zone, points, options)
  for i = 2, #points do
    local from, to = points[i - 1], points[i]
    local path = zone:find_path(from, to, options)
    if path then
      assert(#path >= 2 and path:length() >= 0 and path:surface_length() < math.huge, "a path is malformed")
      path:at(path:length() / 3)
    end
    zone:clamp_step(from, to, nil, options.clearance)
  end
end

local function ask(zone, points)
  for i = 2, #points do
    local from, to = points[i - 1], points[i]
    zone:nearest(from)
    zone:group(from)
    zone:can_walk(from, to)
    zone:raycast(from, to)
    zone:wall_distance(from)
  end
  local field = zone:field(points[#points])
  for _, point in ipairs(field and points or {}) do
    field:direction(point)
  end
  zone:walls()
end

local function save(zone, options)
  local bytes = assert(zone:encode(options))
  local again = assert(prowl.zone.decode(bytes))
  assert(options.precision or again:encode(options) == bytes, "a saved zone does not read back exactly")
end

local function change(zone, info, points, extent)
  local middle, side = points[3] or points[1], extent / 9
  local across = info.up == "y" and middle[3] or middle[2]
  local square = { x = middle[1], y = across, width = side, height = side }
  local crate = zone:add_obstacle(square)
  walk(zone, points, { partial = true })
  crate:move_to(points[4] or points[2], 0.5)
  walk(zone, points, { clearance = extent / 50 })
  zone:add_area("mud", square)
  zone:add_link { from = middle, to = points[#points], both_ways = true }
  walk(zone, { middle, points[#points - 1] }, { costs = { mud = 3, area_1 = false } })
  save(zone, {})
  crate:remove()
end

function exercise.zone(zone, message)
  if not exercise.loaded(zone, message) then return end
  local info, extent, reach = zone:info(), 0, 0
  if info.polygons > MOST_POLYGONS then return end
  for axis = 1, info.dimensions do
    local is_up = info.dimensions == 3 and axis == (info.up == "y" and 2 or 3)
    if not is_up then extent = math.max(extent, info.max[axis] - info.min[axis]) end
    reach = math.max(reach, -info.min[axis], info.max[axis])
  end
  local points = sample_points(zone, info)
  ask(zone, points)
  walk(zone, points, {})
  walk(zone, points, { method = "funnel" })
  zone:prepare()
  walk(zone, points, { partial = true })
  -- The rest takes ten times as long, so it goes to one zone in four.
  if info.vertices % 4 ~= 0 then return end
  save(zone, { index = true })
  if reach < 1e14 then change(zone, info, points, extent) end
  if info.polygons % 4 == 0 then save(zone, { precision = 1 }) end
  if info.polygons % 4 == 2 then exercise.loaded(prowl.zone.decode(assert(zone:encode { format = "obj" }))) end
end

function exercise.grid(grid, message)
  if not exercise.loaded(grid, message) then return end
  local columns, rows = grid:size()
  if columns * rows > MOST_CELLS then return end
  local from, to = { grid:to_world(1, 1) }, { grid:to_world(columns, rows) }
  for _, blocked in ipairs { false, true } do
    grid:set_blocked(1, 1, false)
    grid:set_blocked(math.ceil(columns / 2), math.ceil(rows / 2), blocked)
    local plain = grid:find_cells(1, 1, columns, rows, { method = "astar" })
    assert((plain == nil) == (grid:find_cells(1, 1, columns, rows) == nil), "the methods disagree")
    local options = { smooth = true, partial = true }
    if not grid:settings().stagger_axis then
      options.size, options.diagonal = blocked and 2 or 1, "one_corner"
    end
    grid:find_path(from, to, options)
  end
  local field = grid:field(from)
  if field then field:direction_away(to) end
  exercise.loaded(prowl.zone.from_grid(grid))
end

function exercise.crowd(crowd)
  local bytes = crowd:encode()
  assert(prowl.crowd.decode(bytes, { zone = crowd:zone() }))
  for round = 1, 4 do
    crowd:update(round == 3 and 0.2 or 1 / 30)
    for _, agent in crowd:events() do
      agent:state()
    end
    for agent in crowd:each() do
      local x, y = agent:position()
      assert(x == x and y == y and agent:remaining() >= 0, "an agent has left the numbers")
      agent:path()
      agent:settings()
      if round == 2 and agent:link() then agent:finish_link() end
      if round == 3 and agent:state() ~= "moving" then agent:move_to(3, 3) end
    end
    if round == 3 then crowd:add { position = { 3, 3 }, radius = 0.4, speed = 2 } end
  end
  assert(crowd:restore(crowd:encode()))
end

function exercise.fog(fog)
  local columns, rows = fog:size()
  if columns * rows > MOST_CELLS then return end
  assert(fog:restore(fog:encode()))
  for round = 1, 2 do
    fog:update(0.3)
    for _, stalker, team in fog:events() do
      stalker:last_seen(team)
    end
    fog:sightings()
    fog:pixels { blur = round, layout = round == 1 and "overlay" or "mask" }
    fog:set_opaque(math.ceil(columns / 2), math.ceil(rows / 2), round == 1)
    for member in fog:each() do
      member:settings()
      if member.seen_stalkers then member:seen_stalkers() end
      if round == 2 then member:remove() end
    end
  end
  fog:update(0.3)
  assert(prowl.fog.decode(fog:encode()))
end

return exercise
