local helpers = require "spec.crowd.helpers"
local random = require "spec.support.random"
local box, run, distance, await = helpers.box, helpers.run, helpers.distance, helpers.await

local WALLS = { box(10, -1, 11, 14), box(20, 6, 24, 21), box(30, -1, 31, 10) }

describe("agent:move_to", function()
  it("keeps within its speed, acceleration and turn rate round corners, and wastes little", function()
    for _, rate in ipairs { 30, 60, 144 } do
      local crowd, zone = helpers.floor(WALLS)
      local agent = crowd:add { position = { 2, 2 }, acceleration = 6, turn_rate = 3 }
      agent:move_to(38, 2)
      local heading, last_x, last_y, walked = agent:heading(), 0, 0, 0
      local counts = run(crowd, 30, function()
        local x, y = agent:velocity()
        local turn = math.abs(agent:heading() - heading)
        assert.is_true(helpers.speed(agent) <= 3.0001)
        assert.is_true(math.min(turn, 2 * math.pi - turn) * rate <= 3.001)
        assert.is_true(math.sqrt((x - last_x) ^ 2 + (y - last_y) ^ 2) * rate <= 6.01 or agent:state() == "arrived")
        heading, last_x, last_y, walked = agent:heading(), x, y, walked + helpers.speed(agent) / rate
        return agent:state() == "arrived"
      end, rate)
      assert.same({ arrived = 1 }, counts)
      assert.is_true(walked < 1.06 * zone:find_path(2, 2, 38, 2):length())
    end
  end)

  it("gets anywhere on random levels, at any frame rate", function()
    for seed = 1, 30 do
      local dice, obstacles = random(seed), {}
      for i = 1, 30 do
        local x, y = dice.number(0, 40), dice.number(0, 20)
        obstacles[i] =
          { x, y, x + dice.number(-6, 6), y + dice.number(-6, 6), x + dice.number(-2, 2), y + dice.number(-2, 2) }
      end
      local crowd, zone = helpers.floor(obstacles)
      local agent = crowd:add { position = { zone:random_point() }, acceleration = dice.pick { 4, 12, 100 } }
      for _ = 1, 4 do
        local goal = { zone:random_point { near = agent, radius = 50 } }
        local length = zone:find_path(agent, goal):length()
        agent:move_to(goal)
        local counts = run(
          crowd,
          length / 2 + 3,
          function() return agent:state() ~= "moving" end,
          dice.pick { 10, 30, 60 }
        )
        assert.same({ arrived = 1 }, counts)
        assert.is_true(distance(agent, goal) < 0.01)
      end
    end
  end)

  it("turns on the spot first if it turns slowly", function()
    local crowd = helpers.floor()
    local tank = crowd:add { position = { 20, 10 }, turn_rate = 0.25, heading = 0 }
    tank:move_to(5, 10)
    assert.same({}, (run(crowd, 6)))
    assert.same({ 20, 10 }, { tank:position() })
    assert.same({ arrived = 1 }, (run(crowd, 20)))
  end)

  it("stops `within` of the goal, measured along the way", function()
    local crowd = helpers.floor(WALLS)
    local agent = crowd:add { position = { 9.5, 2 } }
    agent:move_to(11.5, 2, { within = 3 })
    await(crowd, agent, "arrived", 12)
    run(crowd, 1)
    assert.is_true(agent:position() > 11)
    assert.near(3, distance(agent, { 11.5, 2 }), 0.1)
  end)

  it("approaches an unreachable goal, then reports it once", function()
    for _, goal in ipairs { { 30, 5 }, { 20.7, 5 } } do
      local crowd = helpers.floor { box(20, -1, 24, 21) }
      local agent = crowd:add { position = { 2, 5 } }
      agent:move_to(goal)
      assert.same({ unreachable = 1 }, (run(crowd, 12)))
      assert.equal("unreachable", agent:state())
      assert.is_true(distance(agent, { 20, 5 }) < 0.01)
    end
  end)

  it("tells its order, goal, path and what remains", function()
    local crowd, zone = helpers.floor(WALLS)
    local agent = crowd:add { position = { 2, 2 } }
    assert.same({ "idle", 0 }, { agent:state(), agent:remaining(), agent:path(), agent:goal(), agent:order() })
    agent:move_to(38, 2)
    assert.same({ "moving", "move_to", 36, 38, 2 }, { agent:state(), agent:order(), agent:remaining(), agent:goal() })
    run(crowd, 2)
    local path = agent:path()
    assert.same({ agent:position() }, { path:point(1) })
    assert.near(zone:find_path(agent, 38, 2):length(), path:length(), 1e-9)
    assert.near(path:length(), agent:remaining(), 1e-9)
    assert.equal(path, agent:path(path))
    agent:stop()
    assert.same({}, (run(crowd, 1)))
    assert.same({ "idle", 0 }, { agent:state(), helpers.speed(agent), agent:path() })
  end)

  it("may be repeated at every frame", function()
    local crowd = helpers.floor(WALLS)
    local once, often =
      crowd:add { position = { 2, 2 }, avoid = false }, crowd:add { position = { 2, 2 }, avoid = false }
    once:move_to(38, 2)
    often:move_to(38, 2)
    run(crowd, 10, function() often:move_to(38, 2) end)
    assert.is_true(distance(once, often) < 0.1)
  end)

  it("finds a new route after a teleport, and after being pushed off its own", function()
    local crowd = helpers.floor(WALLS)
    local agent = crowd:add { position = { 2, 2 } }
    agent:move_to(38, 2)
    run(crowd, 1)
    assert.same({ nil, "off_mesh" }, { agent:teleport(22, 15) })
    assert.is_true(agent:teleport(28, 2))
    assert.is_true(await(crowd, agent, "arrived", 10) > 5)

    crowd = helpers.floor { box(5, -1, 15, 9.9), box(5, 10.1, 15, 21), box(18, 5, 19, 10.5), box(15, 10.1, 19, 21) }
    local pushed, bully = crowd:add { position = { 14, 10 } }, crowd:add { position = { 12, 10 }, pushable = false }
    pushed:move_to(1, 10)
    bully:move_to(30, 10)
    assert.same({ arrived = 2 }, (run(crowd, 30)))
  end)

  it("shares the planning for a thousand over a few frames, and all set off at once", function()
    local crowd, zone = helpers.floor(WALLS, { defaults = { radius = 0.05, speed = 1, clearance = 0 } })
    for _ = 1, 1000 do
      local agent = crowd:add { position = { zone:random_point() } }
      agent:move_to(zone:random_point())
    end
    local function count(test)
      local total = 0
      for agent in crowd:each() do
        total = total + (test(agent) and 1 or 0)
      end
      return total
    end
    local function is_planned(agent) return agent:path() or agent:state() == "arrived" end
    crowd:update(1 / 60)
    assert.is_true(count(is_planned) < 250)
    run(crowd, 0.2, nil, 60)
    assert.equal(1000, count(is_planned))
    assert.is_true(count(function(agent) return helpers.speed(agent) > 0 end) > 980)
  end)
end)

describe("agent:follow", function()
  it("keeps behind a leader round walls, and arrives whenever it catches up", function()
    local crowd = helpers.floor(WALLS)
    local leader, follower = crowd:add { position = { 5, 2 }, speed = 2 }, crowd:add { position = { 1, 2 } }
    follower:follow(leader, 2)
    await(crowd, follower, "arrived", 3)
    assert.near(2, distance(follower, leader), 0.1)
    leader:move_to(38, 2)
    local counts = run(crowd, 35, function() assert.is_true(distance(follower, leader) < 3.5) end)
    assert.same({ arrived = 2 }, counts)
    assert.near(2, distance(follower, leader), 0.45)
    leader:remove()
    assert.same({ unreachable = 1 }, (run(crowd, 1)))
    assert.is_nil(follower:order())
  end)

  it("lets many settle round one leader, who can still leave", function()
    local crowd = helpers.floor()
    local leader = crowd:add { position = { 30, 10 } }
    for i = 1, 30 do
      crowd:add({ position = { 2 + i % 5, 5 + math.floor(i / 5) } }):follow(leader)
    end
    run(crowd, 20)
    local settled = crowd:positions()
    assert.same({}, (run(crowd, 2)))
    assert.same(settled, crowd:positions())
    assert.equal(31, #crowd:near(leader, 6))
    leader:move_to(5, 10)
    await(crowd, leader, "arrived", 20)
    run(crowd, 15)
    assert.equal(31, #crowd:near(leader, 6))
  end)
end)

describe("agent:flee", function()
  it("runs until it is far enough from a point", function()
    local crowd = helpers.floor()
    local agent = crowd:add { position = { 12, 10 } }
    agent:flee(10, 10, 8)
    assert.same({ arrived = 1 }, (run(crowd, 5)))
    assert.near(8.4, distance(agent, { 10, 10 }), 0.4)
  end)

  it("turns along a wall, and gives up when it is cornered", function()
    local crowd = helpers.floor()
    local by_wall, cornered = crowd:add { position = { 39, 10 } }, crowd:add { position = { 0, 0 } }
    by_wall:flee(36, 10, 8)
    assert.same({ arrived = 1 }, (run(crowd, 5)))
    assert.is_true(distance(by_wall, { 36, 10 }) >= 8)
    cornered:flee(20, 10, 100)
    assert.same({ unreachable = 1 }, (run(crowd, 1)))
  end)

  it("keeps running from an agent that comes after it", function()
    local crowd = helpers.floor()
    local hunter, prey = crowd:add { position = { 2, 10 }, speed = 2 }, crowd:add { position = { 4, 10 } }
    hunter:follow(prey)
    prey:flee(hunter, 8)
    await(crowd, prey, "arrived", 10)
    assert.is_true(distance(prey, hunter) >= 8 and hunter:position() > 8)
  end)
end)

describe("agent:wander", function()
  local function stroll(seed)
    local crowd = helpers.floor(WALLS, { seed = seed })
    local agent = crowd:add { position = { 15, 10 } }
    agent:wander { radius = 4, pause = 0.5 }
    local walked, paused = 0, 0
    local counts = run(crowd, 60, function()
      assert.is_true(distance(agent, { 15, 10 }) < 4.2)
      walked, paused = walked + helpers.speed(agent) / 30, paused + (helpers.speed(agent) == 0 and 1 / 30 or 0)
    end)
    assert.same({}, counts)
    assert.is_true(walked > 40 and paused > 5)
    return crowd:positions()
  end

  it("strolls and pauses within its radius, as the seed decides", function()
    assert.same(stroll(1), stroll(1))
    assert.are_not.same(stroll(1), stroll(2))
  end)
end)

describe("direct control", function()
  it("keeps within speed and acceleration, slides along walls, and lasts until the next order", function()
    local crowd = helpers.floor(WALLS)
    local player = crowd:add { position = { 8, 2 }, acceleration = 6 }
    player:set_velocity(30, 40)
    run(crowd, 0.2)
    assert.near(1.2, helpers.speed(player), 1e-4)
    run(crowd, 3)
    assert.near(10, player:position(), 0.01)
    assert.near(2.4, helpers.speed(player), 0.01)
    assert.equal("moving", player:state())
    player:set_velocity(0, 0)
    run(crowd, 1)
    assert.same({ "idle", 0 }, { player:state(), helpers.speed(player) })
  end)

  it("makes others step aside", function()
    local crowd = helpers.floor()
    local player, other = crowd:add { position = { 2, 10 } }, crowd:add { position = { 6, 10 } }
    player:set_velocity(3, 0)
    run(crowd, 4, function() assert.is_true(distance(player, other) > 0.799) end)
    assert.is_true(player:position() > 12 and other:position() < 9)
  end)

  it("faces a point at its turn rate, and takes a heading at once", function()
    local crowd = helpers.floor()
    local agent = crowd:add { position = { 5, 5 }, turn_rate = 1, heading = 0.25 }
    assert.equal(0.25, agent:heading())
    agent:face(5, 9)
    run(crowd, 1)
    assert.near(1.25, agent:heading(), 1e-4)
    run(crowd, 1)
    assert.near(math.pi / 2, agent:heading(), 1e-6)
    agent:set_heading(-3)
    run(crowd, 1)
    assert.equal(-3, agent:heading())
  end)
end)

describe("crowd:move_group", function()
  local function squad(count)
    local crowd, agents, dice = helpers.floor(), {}, random(count)
    for i = 1, count do
      agents[i] = crowd:add { position = { 2 + i % 4 * 2 + dice.number(), 5 + math.floor(i / 4) * 2 + dice.number() } }
    end
    return crowd, agents
  end

  local function march(count, options)
    local crowd, agents = squad(count)
    local before = crowd:positions()
    crowd:move_group(agents, 30, 10, options)
    local first
    local counts, last = run(crowd, 20, function(time, counts)
      first = first or counts.arrived and time
      return counts.arrived == count
    end)
    assert.same({ arrived = count }, counts)
    assert.is_true(last - first < 1.5)
    run(crowd, 1)
    local after = crowd:positions()
    for i = 1, 2 * count, 2 do -- no two have changed sides
      for j = i + 2, 2 * count, 2 do
        local agreement = (before[i] - before[j]) * (after[i] - after[j])
          + (before[i + 1] - before[j + 1]) * (after[i + 1] - after[j + 1])
        assert.is_true(agreement >= -1e-6)
      end
    end
    return crowd, before, after
  end

  it("forms a block that faces the given way", function()
    local crowd = march(16, { spacing = 2, heading = math.pi })
    for x = 27, 33, 2 do
      for y = 7, 13, 2 do
        local there = crowd:near(x, y, 0.01)
        assert.equal(1, #there)
        assert.near(math.pi, math.abs(there[1]:heading()), 1e-6)
      end
    end
  end)

  it("forms a line abreast", function()
    local crowd = march(9, { formation = "line", heading = 0 })
    for i = -4, 4 do
      assert.equal(1, #crowd:near(30, 10 + 1.2 * i, 0.01))
    end
  end)

  it("forms a circle", function()
    for agent in march(12, { formation = "circle", spacing = 2 }):each() do
      assert.near(1 / math.sin(math.pi / 12), distance(agent, { 30, 10 }), 0.01)
    end
  end)

  it("keeps them as they stand", function()
    local _, before, after = march(10, { formation = "keep" })
    for i = 3, 20 do
      assert.near(after[2 - i % 2] - before[2 - i % 2], after[i] - before[i], 0.01)
    end
  end)

  it("settles a large block soon, in the open and round a building", function()
    for _, obstacles in ipairs { {}, { box(28, 8, 32, 12) } } do
      local crowd, agents = helpers.floor(obstacles, { defaults = { radius = 0.2, speed = 3, clearance = 0 } }), {}
      for i = 0, 399 do
        agents[i + 1] = crowd:add { position = { 1 + i % 16 * 0.5, 4 + math.floor(i / 16) * 0.5 } }
      end
      crowd:move_group(agents, 30, 10, { spacing = 0.55 })
      assert.same({ arrived = 400 }, (run(crowd, 36)))
      local settled = crowd:positions()
      run(crowd, 1)
      assert.same(settled, crowd:positions())
      assert.equal(400, #crowd:near(30, 10, 10))
    end
  end)

  it("keeps every place on the goal's side of a wall", function()
    local crowd, agents = helpers.floor { box(20, 2, 20.2, 21) }, {}
    for i = 1, 16 do
      agents[i] = crowd:add { position = { 2 + i % 4, 5 + math.floor(i / 4) } }
    end
    crowd:move_group(agents, 19.5, 10)
    assert.same({ arrived = 16 }, (run(crowd, 20)))
    for _, agent in ipairs(agents) do
      assert.is_true(agent:position() <= 20)
    end
  end)
end)
