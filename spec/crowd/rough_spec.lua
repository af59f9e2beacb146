-- Those who cannot have the shortest route yet. PROWL_ROUGH_SEEDS=count runs more levels.
local helpers = require "spec.crowd.helpers"
local prowl = require "prowl"
local random = require "spec.support.random"
local box, run = helpers.box, helpers.run

local ROOMS, ROOM = 14, 8

-- Rooms with a pillar each, joined by doors 1 or 2 wide. It is too large for a new clearance to be cut at once.
local function warren(seed)
  local dice, walls = random(seed), {}
  for x = 0, (ROOMS - 1) * ROOM, ROOM do
    for y = 0, (ROOMS - 1) * ROOM, ROOM do
      local wide_way = x == 0 and 2 or y == 0 and 1 or dice.integer(1, 2)
      for way = 1, 2 do
        local door = way == wide_way and 2 or dice.pick { 0, 0, 1, 2 }
        for _, span in ipairs { { -0.2, 3 }, { 3 + door, ROOM } } do
          walls[#walls + 1] = way == 1 and box(x - 0.2, y + span[1], x + 0.2, y + span[2])
            or box(x + span[1], y - 0.2, x + span[2], y + 0.2)
        end
      end
      walls[#walls + 1] = box(x + 5.5, y + 5.5, x + 6, y + 6)
    end
  end
  local side = ROOMS * ROOM
  local zone = assert(prowl.zone.from_shapes { walkable = { box(0.2, 0.2, side, side) }, obstacles = walls })
  assert(zone:info().polygons > 2048)
  return zone, dice
end

local function in_a_room(dice)
  return {
    dice.integer(0, ROOMS - 1) * ROOM + dice.number(0.9, 4.5),
    dice.integer(0, ROOMS - 1) * ROOM + dice.number(0.9, 4.5),
  }
end

-- A crowd whose level has loaded, and agents that are sent across it. Each one's `data` is its goal.
local function send(zone, dice, count, radius, plans)
  local crowd, agents = prowl.crowd.new(zone, { defaults = { radius = radius, speed = 4 }, plans = plans }), {}
  crowd:update(0.01)
  for i = 1, count do
    agents[i] = assert(crowd:add { position = in_a_room(dice), clearance = radius > 0.5 and radius or 0 })
    agents[i].data = in_a_room(dice)
    agents[i]:move_to(agents[i].data)
  end
  return crowd, agents
end

local function distance_left(zone, agents)
  local sum = 0
  for _, agent in ipairs(agents) do
    sum = sum + zone:find_path(agent, agent.data):length()
  end
  return sum
end

for seed = 1, tonumber(os.getenv "PROWL_ROUGH_SEEDS") or 1 do
  describe("in the warren of seed " .. seed, function()
    it("those who wait long for their routes set off the right way, and then get the shortest", function()
      local zone, dice = warren(seed)
      local crowd, agents = send(zone, dice, 200, 0.2, 12)
      local before = distance_left(zone, agents)
      run(crowd, 2, nil, 60)
      assert.is_true(before - distance_left(zone, agents) > 0.65 * 200 * 2 * 4)
      run(crowd, 6, nil, 60)
      local excess = -distance_left(zone, agents)
      for _, agent in ipairs(agents) do
        assert.is_true(agent:state() == "arrived" or agent:path() ~= nil)
        excess = excess + agent:remaining()
      end
      assert.is_true(excess < 0.1 * 200, excess)
    end)

    it("agents of a new size walk at once, clear of the walls, and arrive", function()
      local zone, dice = warren(seed)
      local crowd, agents = send(zone, dice, 8, 0.6, 4)
      local starts, least = crowd:positions(), math.huge
      local counts = run(crowd, 90, function(time, counts)
        for i, agent in ipairs(agents) do
          least = math.min(least, (zone:wall_distance(agent)))
          if time == 2 and agent:state() == "moving" then
            assert.is_true(helpers.distance(agent, { starts[2 * i - 1], starts[2 * i] }) > 1)
          end
        end
        return counts.arrived == 8
      end)
      assert.same({ arrived = 8 }, counts)
      assert.is_true(least > 0.59, least)
    end)

    it("what they do depends neither on what the zone has cut, nor on being saved", function()
      local hashes = {}
      for variant = 1, 3 do
        local zone, dice = warren(seed)
        if variant == 2 then assert(zone:find_path(2, 2, 60, 60, { clearance = 0.6 })) end
        zone:add_link { from = { 10, 10 }, to = { 98, 98 }, cost = 1, both_ways = true }
        zone:add_area("mud", box(20, 20, 40, 40))
        local crate, crowd, agents = zone:add_obstacle(box(50, 50, 51, 51)), send(zone, dice, 8, 0.6, 24)
        agents[1]:follow(agents[2])
        agents[3]:wander { radius = 12, pause = 0.1 }
        agents[4]:flee(agents[5], 200)
        agents[6]:set { costs = { mud = 5 } }
        agents[7]:move_to(crate)
        run(crowd, 3, function(time)
          if time < 1 then crate:move_to(50 + time, 50) end
          if variant == 3 then assert(crowd:restore(crowd:encode())) end
        end)
        hashes[variant] = helpers.hash(crowd)
      end
      assert.same({ hashes[1], hashes[1], hashes[1] }, hashes)
    end)
  end)
end

describe("a search that the zone's changes keep restarting", function()
  local function restless(goal, set_up)
    local zone = warren(1)
    local crate = zone:add_obstacle(box(50, 50, 51, 51))
    local crowd = prowl.crowd.new(zone, { plans = 1 })
    local agent = crowd:add { position = { 2, 2 }, radius = 0.2, speed = 12, clearance = 0 }
    if set_up then set_up(zone) end
    agent:move_to(goal)
    local shortest, length = zone:find_path(agent, goal, { partial = true }), nil
    local walked, last = 0, { agent:position() }
    local counts = run(crowd, 40, function(time)
      crate:move_to(50.5 + time % 1, 50.5)
      walked, last = walked + helpers.distance(agent, last), { agent:position() }
      length = length or agent:path() and walked + agent:remaining()
      return agent:state() ~= "moving" and agent:state() ~= "on_link"
    end)
    assert.is_true(length < 1.25 * shortest:length(), length / shortest:length())
    assert.is_true(helpers.distance(agent, { shortest:point(#shortest) }) < 0.01)
    return counts
  end

  it("ends in a route that is nearly the shortest", function() assert.same({ arrived = 1 }, restless { 107, 106 }) end)

  local function shut_in(zone)
    zone:add_obstacle(box(103.5, 103.5, 113, 105.5))
    zone:add_obstacle(box(103.5, 103.5, 105, 113))
  end

  it(
    "comes as near as it can to a goal that is shut in",
    function() assert.same({ unreachable = 1 }, restless({ 106, 111 }, shut_in)) end
  )

  it("takes a link where that is the only way", function()
    local counts = restless({ 106, 111 }, function(zone)
      shut_in(zone)
      zone:add_link { from = { 98, 98 }, to = { 108, 108 } }
    end)
    assert.same({ arrived = 1, link_entered = 1, link_left = 1 }, counts)
  end)
end)

describe("with more orders than there is time to plan", function()
  it("those whose orders stand get their routes, wherever they are in the crowd", function()
    local zone, dice = warren(1)
    local crowd, agents = send(zone, dice, 120, 0.2, 4)
    local waiting = {}
    for i = 10, #agents, 10 do
      waiting[i] = true
      agents[i]:set { speed = 0.01 }
    end
    run(crowd, 20, function()
      for i, agent in ipairs(agents) do
        if i % 10 > 0 then agent:move_to(in_a_room(dice)) end
        waiting[i] = waiting[i] and not agent:path() or nil
      end
      return next(waiting) == nil
    end)
    assert.same({}, waiting)
  end)
end)

describe("a crowd sent to a building", function()
  it("gives each a place of its own, a few in each update", function()
    local zone = assert(prowl.zone.from_shapes { walkable = { box(-60, -60, 60, 60) } })
    local crowd, agents = prowl.crowd.new(zone, { defaults = { radius = 0.4, speed = 0.01 } }), {}
    for i = 1, 300 do
      agents[i] = crowd:add { position = { i % 20 - 50, math.floor(i / 20) } }
    end
    crowd:move_group(agents, zone:add_obstacle(box(-3, -3, 3, 3)))
    local _, time = run(crowd, 10, function()
      for _, agent in ipairs(agents) do
        if not agent:path() then return false end
      end
      return true
    end, 30)
    assert.is_true(time > 0.5 and time < 10, time)
    local places = prowl.crowd.new(zone, { defaults = { radius = 0.4, driven = true } })
    for _, agent in ipairs(agents) do
      assert.same({}, places:near({ agent:goal() }, 0.87))
      places:add { position = { agent:goal() } }
    end
  end)
end)

describe("an agent that is coasting", function()
  for _, rate in ipairs { 30, 240 } do
    it("minds a body that appears just ahead, and a door that shuts, at " .. rate .. " frames a second", function()
      for delay = 0, 9 do
        local crowd, zone = helpers.floor()
        local door = zone:add_door(box(30, -1, 30.2, 21), { state = "open", open_time = 5 })
        local walker, post = crowd:add { position = { 2, 10 } }, nil
        walker:move_to(38, 10)
        run(crowd, 1 + delay / 30, nil, rate)
        post = crowd:add { position = { walker:position() + 0.85, 10 }, pushable = false }
        run(crowd, 20, function()
          assert.is_true(helpers.distance(walker, post) > 0.799)
          return walker:position() > 28.6 + delay / 10
        end, rate)
        door:set_state "shut"
        run(crowd, 1, function() assert.is_true(walker:position() < 29.61) end, rate)
      end
    end)
  end
end)

describe("rough routes that lead nowhere", function()
  it("leave time for the searches that say so", function()
    local crowd, zone = helpers.floor({ box(36, -1, 37, 21) }, { plans = 1 })
    for i = 1, 60 do
      zone:add_link { from = { 38, i / 4 }, to = { 39, i / 4 } }
      crowd:add({ position = { 35.5, i / 3.1 }, radius = 0.1 }):move_to(39, i / 3.1)
    end
    assert.same({ unreachable = 60 }, (run(crowd, 15)))
  end)
end)
