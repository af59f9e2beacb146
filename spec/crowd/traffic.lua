-- A seeded generator of traffic: rooms joined by corridors, with walkers and idlers of several sizes, in any unit and
-- at any frame rate. Every goal can be reached, and everybody can get out of everybody's way.
local prowl = require "prowl"
local random = require "spec.support.random"

local traffic = {}

local function box(x1, y1, x2, y2)
  return { x = math.min(x1, x2), y = math.min(y1, y2), width = math.abs(x2 - x1), height = math.abs(y2 - y1) }
end

-- Three straight stretches from one room's middle to the next, as boxes; and some points along them.
local function dig(plan, from, to, width)
  local along, half = from[1] ~= to[1] and 1 or 2, width / 2
  local function turn(point, offset, middle)
    local moved = { point[1], point[2] }
    moved[3 - along] = moved[3 - along] + offset
    moved[along] = middle or moved[along]
    return moved
  end
  local sway = plan.room / 2 - width
  local first = plan.dice.number(-sway, sway)
  local second = plan.gap > 3 * width and plan.dice.pick { first, plan.dice.number(-sway, sway) } or first
  local middle = (from[along] + to[along]) / 2
  local points = { turn(from, first), turn(from, first, middle), turn(to, second, middle), turn(to, second) }
  for i = 1, 3 do
    local a, b = points[i], points[i + 1]
    local low_x, low_y, high_x, high_y =
      math.min(a[1], b[1]), math.min(a[2], b[2]), math.max(a[1], b[1]), math.max(a[2], b[2])
    plan.walkable[#plan.walkable + 1] = box(low_x - half, low_y - half, high_x + half, high_y + half)
  end
  for _, share in ipairs { -0.4, -0.2, 0.2, 0.4 } do
    plan.hallways[#plan.hallways + 1] = turn(from, share < 0 and first or second, middle + share * plan.gap)
  end
end

local function lay_out(dice, widest)
  local plan = { dice = dice, walkable = {}, rooms = {}, hallways = {} }
  plan.room, plan.gap = widest * dice.number(18, 30), widest * dice.pick { 1, 6, 15, 40 }
  local columns, rows, pitch = dice.integer(2, 3), dice.integer(1, 2), plan.room + plan.gap
  for row = 1, rows do
    for column = 1, columns do
      local middle, half = { column * pitch, row * pitch }, plan.room / 2
      plan.rooms[#plan.rooms + 1] = middle
      plan.walkable[#plan.walkable + 1] = box(middle[1] - half, middle[2] - half, middle[1] + half, middle[2] + half)
      local function width() return 2 * widest * dice.pick { 1.03, 1.25, 1.6, 1.9, 2.1, 2.6 } end
      if column > 1 then dig(plan, { middle[1] - pitch, middle[2] }, middle, width()) end
      if row > 1 and (column == 1 or dice.integer(0, 1) == 1) then
        dig(plan, { middle[1], middle[2] - pitch }, middle, width())
      end
    end
  end
  plan.span = (columns + rows) * pitch
  return plan
end

-- A point that is clear of those in `taken`, which it joins; or nil.
local function free_point(plan, taken, radius, in_hallway)
  local dice, reach = plan.dice, plan.room / 2 - radius
  for _ = 1, 20 do
    local point = dice.pick(in_hallway and plan.hallways or plan.rooms)
    if not in_hallway then point = { point[1] + dice.number(-reach, reach), point[2] + dice.number(-reach, reach) } end
    local is_free = true
    for _, other in ipairs(taken) do
      local apart = 1.1 * (radius + other.radius)
      is_free = is_free and (point[1] - other[1]) ^ 2 + (point[2] - other[2]) ^ 2 > apart * apart
    end
    if is_free then
      taken[#taken + 1] = { point[1], point[2], radius = radius }
      return point
    end
  end
end

-- Gives { crowd, zone, walkers, stuck, rate, seconds }, where `seconds` is ample for all to arrive.
-- Each walker's `data` is its goal.
function traffic.generate(seed, most_walkers)
  local dice = random(seed * 7919)
  local unit = dice.pick { 0.01, 0.4, 0.4, 16 }
  local sizes = dice.pick { { 1 }, { 1 }, { 0.7, 1 }, { 0.4, 1, 1.8 } }
  local plan = lay_out(dice, unit * sizes[#sizes])
  local zone = assert(prowl.zone.from_shapes { walkable = plan.walkable, radius = dice.pick { 0, unit * sizes[1] } })
  local crowd, pace = prowl.crowd.new(zone, { seed = seed }), unit * dice.pick { 2.5, 7.5, 7.5, 20 }
  local walkers, starts, goals = {}, {}, {}
  local idlers, count = dice.pick { 0, 3, 10 }, dice.integer(2, most_walkers or 40)
  for i = 1, idlers + count do
    local radius = unit * dice.pick(sizes)
    local start = free_point(plan, starts, radius, dice.number(0, 1) < (i <= idlers and 0.7 or 0.1))
    local goal = i > idlers and free_point(plan, goals, radius, dice.number(0, 1) < 0.1)
    local agent = start
      and assert(crowd:add { position = start, radius = radius, speed = pace * dice.number(0.8, 1.25) })
    if agent and goal then
      agent.data, walkers[#walkers + 1] = goal, agent
      agent:move_to(goal)
    end
  end
  local seconds = 30 + (6 * plan.span + 20 * count * unit * sizes[#sizes]) / pace
  return {
    crowd = crowd,
    zone = zone,
    walkers = walkers,
    stuck = {},
    rate = dice.pick { 20, 30, 60, 144, 240 },
    seconds = seconds,
    walk = plan.span / pace,
  }
end

-- Runs until every walker has arrived or the time is up. Gives the counts of events, the time and the deepest overlap.
function traffic.run(scene, watch)
  local crowd, counts, deepest, near = scene.crowd, { arrived = 0 }, 0, {}
  for update = 1, scene.seconds * scene.rate do
    crowd:update(1 / scene.rate)
    for kind, agent in crowd:events() do
      if kind == "stuck" then scene.stuck[agent] = true end
      counts[kind] = (counts[kind] or 0) + 1
    end
    if update % math.floor(scene.rate / 4) == 0 then
      for agent in crowd:each() do
        local x, y = agent:position()
        for _, other in ipairs(crowd:near(agent, 1.99 * agent:radius(), near)) do
          local other_x, other_y = other:position()
          local share = math.sqrt((x - other_x) ^ 2 + (y - other_y) ^ 2) / (agent:radius() + other:radius())
          if other ~= agent then deepest = math.max(deepest, 1 - share) end
        end
      end
    end
    if counts.arrived == #scene.walkers or (watch and watch(update / scene.rate)) then
      return counts, update / scene.rate, deepest
    end
  end
  return counts, scene.seconds, deepest
end

return traffic
