-- The worst update of a crowd on a large map, after each thing that a game may do all at once.
local levels = require "bench.support.levels"
local measure = require "bench.support.measure"
local prowl = require "prowl"

local RATE, SECONDS = 30, 10
local level = levels[arg[1]] and levels[arg[1]](1000) or levels.corpus(arg[1] or "aurora") or levels.town(1000)
local EARLY = 3 -- the seconds after which to see how far they have got
local load = measure.best_seconds(3, function() assert(prowl.zone.load(level.mesh)) end)
measure.report("%s loads in %.1f ms", level.name, 1e3 * load)

---Adds agents at the starts of the level's queries. Each one's `data` is its goal.
---@param crowd prowl.Crowd
---@param count integer
---@param radius? number
---@return prowl.Agent[]
local function populate(crowd, count, radius)
  local agents = {}
  for i = 1, count do
    local q = level.queries[math.ceil(i * #level.queries / count)]
    local agent = crowd:add { position = { q[1], 0, q[2] }, radius = radius }
    if agent then
      agent.data, agents[#agents + 1] = { q[3], 0, q[4] }, agent
    end
  end
  return agents
end

local starts = {}

---@param agents prowl.Agent[]
local function send(agents)
  for _, agent in ipairs(agents) do
    agent:move_to(agent.data)
    starts[agent] = { agent:position() }
  end
end

local judge = assert(prowl.zone.load(level.mesh))

---How much nearer to their goals some of those who were sent have come, as a share of what they could have walked.
---@param crowd prowl.Crowd
---@return number?
local function headway(crowd)
  local gained, possible, count = 0, 0, 0
  for agent in crowd:each() do
    count = count + 1
    local before = starts[agent] and (#crowd <= 100 or count % 5 == 0) and judge:find_path(starts[agent], agent.data)
    local after = before and judge:find_path(agent, agent.data)
    if before and after then
      gained = gained + before:length() - after:length()
      possible = possible + math.min(before:length(), EARLY * agent:speed())
    end
  end
  return possible > 0 and gained / possible or nil
end

---`set_up` is not timed. It gives what the game does before each update, and that is.
---@param name string
---@param set_up fun(crowd: prowl.Crowd, zone: prowl.Zone): fun(update: integer)
local function trial(name, set_up)
  if arg[2] and not name:find(arg[2]) then return end
  starts = {}
  for _ = 1, 3 do -- or an update might be charged with freeing the last trial's agents, crowd and zone
    collectgarbage()
  end
  local zone = assert(prowl.zone.load(level.mesh, { inset = 0.4 }))
  local crowd = prowl.crowd.new(zone, { defaults = { radius = 0.4, speed = 3.5 } })
  crowd:update(1 / RATE) -- the level has loaded
  local act, worst, total, routed, early = set_up(crowd, zone), 0, 0, nil, nil
  starts = {} -- only those who are sent from now on count
  for update = 1, SECONDS * RATE do
    local seconds = measure.best_seconds(1, function()
      act(update)
      crowd:update(1 / RATE)
    end)
    worst, total = math.max(worst, seconds), total + seconds
    if update == EARLY * RATE then early = headway(crowd) end
    local is_routed = true
    for agent in crowd:each() do
      is_routed = is_routed and (routed or agent:state() ~= "moving" or agent:path() ~= nil)
    end
    routed = routed or is_routed and update
  end
  local line = "%s: worst update %.1f ms (%.1f at most), mean %.2f ms; all have routes after %s updates"
  if early then line = line .. ("; headway %.0f%%%%"):format(100 * early) end
  local mean = 1e3 * total / (SECONDS * RATE)
  measure.expect(worst <= load / 5, line, name, 1e3 * worst, 1e3 * load / 5, mean, routed or "more than these")
end

---@param work function
---@return fun(update: integer)
local function once(work)
  return function(update)
    if update == 1 then work() end
  end
end

trial("1,000 orders", function(crowd)
  local agents = populate(crowd, 1000)
  return once(function() send(agents) end)
end)

trial("a cheap road", function(crowd, zone)
  local agents = populate(crowd, 100)
  local x, _, z = agents[50]:position()
  return once(function()
    zone:add_area("road", { x = x, z = z, width = 30, height = 4 })
    for _, agent in ipairs(agents) do
      agent:set { costs = { road = 0.5 } }
    end
    send(agents)
  end)
end)

---@param name string
---@param costs table<string, number>?
---@param count integer
---@param add fun(zone: prowl.Zone, x: number, z: number, i: integer) is called for that many places
local function scatter_trial(name, costs, count, add)
  trial(name, function(crowd, zone)
    for i = 1, count do
      local x, _, z = zone:random_point { seed = i }
      add(zone, x, z, i)
    end
    local agents = populate(crowd, 300)
    for _, agent in ipairs(agents) do
      agent:set { costs = costs }
    end
    crowd:update(1 / RATE)
    return once(function() send(agents) end)
  end)
end

scatter_trial(
  "100 teleporters",
  nil,
  100,
  function(zone, x, z, i)
    assert(zone:add_link { from = { x, 0, z }, to = { zone:random_point { seed = 1000 + i } }, cost = 1 })
  end
)

scatter_trial(
  "50 patches of mud",
  { mud = 3 },
  50,
  function(zone, x, z) zone:add_area("mud", { x = x - 5, z = z - 4, width = 10, height = 8 }) end
)

scatter_trial(
  "50 deep swamps",
  { swamp = 20 },
  50,
  function(zone, x, z) zone:add_area("swamp", { x = x - 20, z = z - 15, width = 40, height = 30 }) end
)

for _, length in ipairs { 80, 2000 } do
  scatter_trial(("ten roads of %d m"):format(length), { road = 0.5 }, 10, function(zone, x, z, i)
    local width, height = i % 2 == 0 and length or 4, i % 2 == 0 and 4 or length
    zone:add_area("road", { x = x - width / 2, z = z - height / 2, width = width, height = height })
  end)
end

trial("a new radius", function(crowd)
  return once(function() send(populate(crowd, 4, 0.6)) end)
end)

trial("1,000 of a new radius", function(crowd)
  local agents = populate(crowd, 1000, 0.6)
  return once(function() send(agents) end)
end)

trial("100 who flee, follow and wander", function(crowd)
  local agents = populate(crowd, 100)
  return once(function()
    for i, agent in ipairs(agents) do
      if i % 3 == 0 then agent:flee(agent, 60) end
      if i % 3 == 1 then agent:follow(agents[#agents + 1 - i]) end
      if i % 3 == 2 then agent:wander { radius = 200 } end
    end
  end)
end)

trial("1,000 orders to goals anywhere, in walls too", function(crowd)
  local agents = populate(crowd, 1000)
  return once(function()
    for i, agent in ipairs(agents) do
      agent:move_to(2 * agent.data[1] - agents[i % #agents + 1].data[1], 0, agent.data[3] + 3)
    end
  end)
end)

trial("300 who are shut in", function(crowd, zone)
  local agents = populate(crowd, 300)
  for _, agent in ipairs(agents) do
    local pen = { x = 0, z = 0, width = 3, height = 3, holes = { { x = 0.5, z = 0.5, width = 2, height = 2 } } }
    local x, y, z = agent:position()
    zone:add_obstacle(pen, { position = { x - 1.5, y, z - 1.5 } })
  end
  crowd:update(1 / RATE)
  return once(function()
    for _, agent in ipairs(agents) do
      agent:move_to(agent.data)
    end
  end)
end)

trial("one order to 1,000 who are scattered", function(crowd)
  local agents = populate(crowd, 1000)
  return once(function() crowd:move_group(agents, agents[500].data) end)
end)

trial("1,000 sent to a building", function(crowd, zone)
  local agents = populate(crowd, 1000)
  local building = zone:add_obstacle({ x = 0, z = 0, width = 6, height = 6 }, { position = agents[500].data })
  return once(function() crowd:move_group(agents, building) end)
end)

trial("140 with a key each", function(crowd, zone)
  local agents = populate(crowd, 140)
  for i = 1, #agents do
    local x, _, z = zone:random_point { seed = i }
    zone:add_door({ x = x, z = z, width = 0.3, height = 3 }, { keys = "key " .. i })
  end
  for i, agent in ipairs(agents) do
    agent:set { keys = "key " .. i }
  end
  return once(function() send(agents) end)
end)

trial("1,000 walkers and a gate", function(crowd, zone)
  local agents = populate(crowd, 1000)
  send(agents)
  for _ = 1, SECONDS * RATE do
    crowd:update(1 / RATE)
  end
  local gate = zone:add_obstacle({ x = 0, z = 0, width = 12, height = 12 }, { position = agents[500].data })
  return function(update) gate:set_enabled(update % RATE < RATE / 2) end
end)

measure.finish()
