local prowl = require "prowl"
local scenes = require "spec.support.scenes"

local helpers = { box = scenes.box, run = scenes.run, distance = scenes.distance }

-- A floor from (0, 0) to (40, 20), less the obstacles, and a crowd on it.
function helpers.floor(obstacles, options)
  local zone = assert(prowl.zone.from_shapes { walkable = { scenes.box(0, 0, 40, 20) }, obstacles = obstacles })
  options = options or {}
  options.defaults = options.defaults or { radius = 0.4, speed = 3, clearance = 0 }
  return prowl.crowd.new(zone, options), zone
end

function helpers.speed(agent)
  local x, y = agent:velocity()
  return math.sqrt(x * x + y * y)
end

-- Runs until the agent is in that state, and gives the time.
function helpers.await(crowd, agent, state, seconds, watch)
  local _, time = scenes.run(crowd, seconds, function()
    if watch then watch() end
    return agent:state() == state
  end)
  if agent:state() ~= state then error(("'%s' after %g s, not '%s'"):format(agent:state(), time, state), 2) end
  return time
end

-- Every bit of every position.
function helpers.hash(crowd)
  local hash = 0
  for _, value in ipairs(crowd:positions()) do
    for byte in ("%.17g"):format(value + 0.0):gmatch "." do
      hash = (hash * 131 + byte:byte()) % 2147483647
    end
  end
  return hash
end

-- Agents under every kind of order, on a floor with a wall and a door.
function helpers.bustle(options)
  local crowd, zone = helpers.floor({ scenes.box(19, -1, 21, 9), scenes.box(19, 11, 21, 21) }, options)
  local agents = {}
  for i = 1, 300 do
    local x, y = 1 + (i - 1) % 15 * 1.1, 0.5 + math.floor((i - 1) / 15) * 0.95
    agents[i] = assert(crowd:add {
      position = { i % 2 == 0 and x or 40 - x, y },
      radius = 0.2 + i % 4 * 0.08,
      speed = 2 + i % 3,
      priority = i % 50 == 0 and 1 or 0,
      pushable = i % 97 ~= 0,
      id = i % 10 == 0 and "agent " .. i or nil,
    })
  end
  for i, agent in ipairs(agents) do
    local x, y = agent:position()
    local orders = {
      function() agent:move_to(40 - x, y) end,
      function() agent:move_to(5, 5) end,
      function() agent:wander { radius = 4, pause = 0.3 } end,
      function() agent:follow(agents[i % 300 + 1]) end,
      function() agent:flee(agents[i - 2], 9) end,
      function() agent:set_velocity(1, 0.5) end,
      function() agent:face(0, 0) end,
    }
    orders[(i - 1) % #orders + 1]()
  end
  return crowd, zone, agents
end

-- A house with a door, a corridor, a link for one, mud and a building. A fixture was saved in it.
function helpers.house()
  local box = scenes.box
  local walkable = { box(0, 0, 12, 20), box(12, 2, 20, 3.1), box(12, 15, 20, 17), box(20, 0, 32, 20) }
  local zone = assert(prowl.zone.from_shapes { walkable = walkable, radius = 0.4 })
  zone:add_door(
    box(16, 15, 16.2, 17),
    { id = "door", state = "locked", keys = "iron", open_time = 1, shut_behind = true }
  )
  zone:add_link { from = { 11, 9 }, to = { 21, 9 }, both_ways = true, capacity = 1, id = "rope" }
  zone:add_area("mud", box(3, 8, 8, 12))
  zone:add_obstacle(box(26, 8, 29, 11), { id = "hall" })
  return zone
end

-- Agents who use all of that house.
function helpers.household(options)
  local zone = helpers.house()
  local crowd = prowl.crowd.new(zone, options)
  local function add(x, y, settings)
    settings.position, settings.radius, settings.speed = { x, y }, settings.radius or 0.4, 3
    return assert(crowd:add(settings))
  end
  add(14, 2.5, { id = "idler" })
  add(2, 18, { id = "hunter" }):pursue(add(6, 19, { id = "player", driven = true }))
  for i = 1, 18 do
    local x = 9 + i % 2 * 14
    local agent = add(
      x,
      i,
      { keys = i > 12 and "iron" or nil, costs = i % 3 == 0 and { mud = 9 } or nil, radius = i == 7 and 0.5 or nil }
    )
    agent:move_to(i % 4 == 0 and zone:get "hall" or { i % 2 == 0 and 31 or 1, i })
  end
  return crowd, zone
end

return helpers
