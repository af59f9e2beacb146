-- Crowd scenes, laid out in metres and built at any scale, with a runner that watches what must hold at every update.
local prowl = require "prowl"
local random = require "spec.support.random"

local scenes = {}

local function box(x1, y1, x2, y2) return { x1, y1, x2, y1, x2, y2, x1, y2 } end

local function scaled(shapes, scale)
  local copies = {}
  for i, shape in ipairs(shapes or {}) do
    copies[i] = {}
    for j, value in ipairs(shape) do
      copies[i][j] = value * scale
    end
  end
  return copies
end

-- Agents on a lattice, `columns` wide, each sent to what `goal` makes of its start.
local function squad(trips, count, columns, x, y, step_x, step_y, goal)
  for i = 0, count - 1 do
    local from_x, from_y = x + math.floor(i / columns) * step_x, y + i % columns * step_y
    trips[#trips + 1] = { from = { from_x, from_y }, to = { goal(from_x, from_y) } }
  end
  return trips
end

local function moved(dx, dy)
  return function(x, y) return x + dx, y + dy end
end

local function two_ways(count, columns, gap, apart)
  local low, depth = -(columns - 1) * apart / 2, (math.ceil(count / columns) - 1) * apart
  local trips = squad({}, count, columns, -gap, low, -apart, apart, moved(2 * gap + depth, 0))
  return squad(trips, count, columns, gap, low, apart, apart, moved(-2 * gap - depth, 0))
end

local function ring(count, radius)
  local trips = {}
  for i = 1, count do
    local x, y = prowl.math.direction(2 * math.pi * i / count)
    trips[i] = { from = { radius * x, radius * y }, to = { -radius * x, -radius * y } }
  end
  return trips
end

local function row_of_five(settings)
  local trips = { { from = { -6, 0 }, to = { 6, 0 } } }
  for i = -2, 2 do
    trips[#trips + 1] = { from = { 0, i * 0.65 }, settings = settings }
  end
  return trips
end

local function mixed()
  local trips, dice = ring(36, 14), random(5)
  for _, trip in ipairs(trips) do
    trip.settings =
      { radius = dice.pick { 0.15, 0.3, 0.5, 1 }, speed = dice.number(1.5, 4), priority = dice.integer(0, 1) }
  end
  return trips
end

local FIELD = { box(-20, -20, 20, 20) }

local function passage(length, width)
  return { box(-length / 2, width / 2, length / 2, 21), box(-length / 2, -21, length / 2, -width / 2) }
end

local function crossing_streams()
  local trips = squad({}, 50, 5, -5, -2, -1.2, 1.2, moved(22, 0))
  return squad(trips, 50, 10, -2, -5, 1.2, -1.2, moved(0, 22))
end

-- `seconds` is how long everybody may take.
scenes.layouts = {
  head_on = { seconds = 4, trips = { { from = { -2, 0 }, to = { 2, 0 } }, { from = { 2, 0 }, to = { -2, 0 } } } },
  circle = { seconds = 30, trips = ring(64, 12) },
  mixed_circle = { seconds = 45, trips = mixed() },
  crossing = { seconds = 30, trips = crossing_streams() },
  past_a_hole = { seconds = 25, obstacles = { box(-1.5, -1.5, 1.5, 1.5) }, trips = two_ways(20, 4, 5, 1) },
  idle_row = { seconds = 8, walkable = { box(-8, -3.5, 8, 3.5) }, trips = row_of_five() },
  fixed_row = { seconds = 10, walkable = { box(-8, -3.5, 8, 3.5) }, trips = row_of_five { pushable = false } },
  door_pair = { seconds = 8, obstacles = passage(0.4, 1.2), trips = squad({}, 2, 2, -4, -1, 0, 2, moved(8, 0)) },
  door_one_way = {
    seconds = 45,
    obstacles = passage(0.4, 1.2),
    trips = squad({}, 100, 10, -3, -4.5, -1, 1, moved(18, 0)),
  },
  door_two_ways = { seconds = 90, obstacles = passage(0.4, 1.2), trips = two_ways(50, 10, 4, 1) },
  corridor = { seconds = 50, obstacles = passage(10, 1.6), trips = two_ways(20, 5, 7, 1) },
  single_file = { seconds = 70, obstacles = passage(6, 0.8), trips = two_ways(10, 5, 5, 1) },
  one_goal = { seconds = 20, trips = squad({}, 100, 10, -8, -5, -1, 1, function() return 8, 0 end) },
  bends = {
    seconds = 25,
    walkable = { box(-8, -6, 8, 6) },
    obstacles = { box(-5, -7, -4.8, 3), box(-2, -3, 0, 7), box(3, -7, 5, 0) },
    trips = { { from = { -7, -5 }, to = { 7, -5 } }, { from = { 7, -3 }, to = { -7, -3 } } },
  },
}

-- Gives the crowd, its agents and its zone. Options: `scale`, `threads`, `seed` (which jiggles the starts).
function scenes.build(name, options)
  local layout, scale = assert(scenes.layouts[name], name), options and options.scale or 1
  local dice = options and options.seed and random(options.seed)
  local zone = assert(prowl.zone.from_shapes {
    walkable = scaled(layout.walkable or FIELD, scale),
    obstacles = scaled(layout.obstacles, scale),
    radius = 0.3 * scale,
  })
  local crowd, agents = prowl.crowd.new(zone, { threads = options and options.threads }), {}
  for i, trip in ipairs(layout.trips) do
    local settings, jiggle = trip.settings or {}, dice and trip.to and dice.number(-0.1, 0.1) or 0
    agents[i] = assert(crowd:add {
      position = { trip.from[1] * scale, (trip.from[2] + jiggle) * scale },
      radius = (settings.radius or 0.3) * scale,
      speed = (settings.speed or 2.5) * scale,
      priority = settings.priority,
      pushable = settings.pushable,
    })
    if trip.to then
      agents[i].data = { trip.to[1] * scale, trip.to[2] * scale }
      agents[i]:move_to(agents[i].data)
    end
  end
  return crowd, agents, zone
end

function scenes.distance(agent, point)
  local x, y = agent:position()
  if type(point) == "userdata" then point = { point:position() } end
  return math.sqrt((x - point[1]) ^ 2 + (y - point[2]) ^ 2)
end

-- The deepest overlap, as a share of the two radii.
function scenes.deepest_overlap(crowd)
  local deepest, near = 0, {}
  for agent in crowd:each() do
    local radius = agent:radius()
    crowd:near(agent, 2 * radius, near)
    for i = 1, #near do
      if near[i] ~= agent then
        deepest = math.max(deepest, 1 - scenes.distance(agent, near[i]) / (radius + near[i]:radius()))
      end
    end
  end
  return deepest
end

-- Updates for `seconds`, or until `watch(time)` gives true. Gives the number of events of each kind, and the time.
function scenes.run(crowd, seconds, watch, rate)
  local counts, time = {}, 0
  rate = rate or 30
  for update = 1, math.floor(seconds * rate + 0.5) do
    crowd:update(1 / rate)
    time = update / rate
    for kind in crowd:events() do
      counts[kind] = (counts[kind] or 0) + 1
    end
    if watch and watch(time, counts) then break end
  end
  return counts, time
end

scenes.box = box

return scenes
