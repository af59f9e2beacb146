-- Agents among crates, buildings, doors, ladders and ground that comes and goes.
local helpers = require "spec.crowd.helpers"
local prowl = require "prowl"
local box, run, await, distance = helpers.box, helpers.run, helpers.await, helpers.distance

local function floor(walkable, obstacles)
  local zone = assert(prowl.zone.from_shapes { walkable = walkable, obstacles = obstacles, radius = 0.4 })
  return prowl.crowd.new(zone, { defaults = { radius = 0.4, speed = 3 } }), zone
end

-- Two floors of 20 by 10, one straight above the other.
local function storeys(height)
  local text = "v 0 0 0\nv 0 0 10\nv 20 0 10\nv 20 0 0\nv 0 H 0\nv 0 H 10\nv 20 H 10\nv 20 H 0\nf 1 2 3 4\nf 5 6 7 8\n"
  local zone = assert(prowl.zone.decode((text:gsub("H", height)), { inset = 0.3 }))
  return prowl.crowd.new(zone, { defaults = { radius = 0.3, speed = 3 } }), zone
end

local function log(crowd, seconds)
  local kinds = {}
  run(crowd, seconds, function()
    for kind in crowd:events() do
      kinds[#kinds + 1] = kind
    end
  end)
  return kinds
end

describe("an obstacle that lands on an agent", function()
  it("pushes it along a wall and never through it", function()
    local crowd, zone = floor({ box(0, 0, 30, 10) }, { box(15, 0, 15.2, 10) })
    local agent, crate = crowd:add { position = { 13, 5 } }, zone:add_obstacle(box(8, 4, 10, 6))
    run(crowd, 4, function(time)
      crate:move_to(math.min(9 + 2 * time, 13.9), 5)
      assert.is_true(agent:position() < 15)
    end)
    assert.is_true(zone:contains(agent))
  end)

  it("traps it at a dead end, until it is taken away", function()
    local crowd, zone = floor({ box(0, 0, 20, 1.2), box(20.1, 0, 30, 10) })
    local agent, crate = crowd:add { position = { 18, 0.6 } }, zone:add_obstacle(box(10, -1, 13, 2))
    local counts = run(crowd, 4, function(time) crate:move_to(math.min(12 + 2 * time, 19), 0.5) end)
    assert.same({ { trapped = 1 }, "trapped", true }, { counts, agent:state(), agent:position() < 20 })
    crate:remove()
    assert.same({ { freed = 1 }, "idle" }, { run(crowd, 1), agent:state() })
  end)

  it("leaves it on its own floor", function()
    local crowd, zone = storeys(3)
    local agent = crowd:add { position = { 10, 3, 5 } }
    zone:add_obstacle { x = 6, z = 1, width = 8, height = 8, bottom = 2.9, top = 4 }
    crowd:update(0.1)
    assert.same({ 3, true }, { select(2, agent:position()), zone:contains(agent) })
  end)
end)

describe("a building", function()
  it("is met at its near side", function()
    local crowd, zone = floor { box(0, 0, 40, 20) }
    local hall = zone:add_obstacle(box(15, 7, 21, 13))
    for _, order in ipairs { "move_to", "follow" } do
      local agent = crowd:add { position = { 35, 10 } }
      agent[order](agent, hall)
      await(crowd, agent, "arrived", 6)
      assert.is_true(distance(agent, { 21.4, 10 }) < 0.1)
      agent:remove()
    end
  end)

  it("has a group spread round it", function()
    local crowd, zone = floor { box(0, 0, 40, 20) }
    local hall, group = zone:add_obstacle(box(15, 8, 19, 12)), {}
    for i = 1, 14 do
      group[i] = { agent = crowd:add { position = { 28 + i % 3, 3 + i } } }
    end
    crowd:move_group(group, hall)
    assert.same({ arrived = 14 }, (run(crowd, 25)))
    local touching = 0
    for agent in crowd:each() do
      local x, y = agent:position()
      local gap = math.max(math.abs(x - 17), math.abs(y - 10)) - 2.4
      assert.is_true(gap < 1.2)
      touching = touching + (gap < 0.2 and 1 or 0)
    end
    assert.is_true(touching >= 11)
  end)
end)

describe("a door", function()
  local function house(options, settings)
    local crowd, zone = floor { box(0, 0, 10, 10), box(10, 4, 10.4, 6), box(10.4, 0, 20, 10) }
    settings.position = { 5, 2 }
    local agent = crowd:add(settings)
    agent:move_to(15, 2)
    return crowd, agent, zone:add_door(box(10.1, 4, 10.3, 6), options)
  end

  it("is opened in its own time, passed, and shut again", function()
    local crowd, agent, door = house({ open_time = 2, shut_behind = true }, {})
    assert.same({ "door_opening" }, log(crowd, 3))
    assert.same({ "door", door }, { agent:waiting() })
    assert.is_true(agent:position() < 10.1)
    assert.same({ "door_opened", "door_shut", "arrived" }, log(crowd, 5))
    assert.equal("shut", door:state())
  end)

  it("that is locked lets through only those with its key, and is locked again", function()
    local locked = { state = "locked", keys = "iron", shut_behind = true }
    local crowd, _, door = house(locked, { keys = { "brass", "iron" } })
    assert.same({ "door_opening", "door_opened", "door_shut", "arrived" }, log(crowd, 8))
    assert.equal("locked", door:state())
    assert.same({ "unreachable" }, log(house(locked, { keys = "brass" }), 8))
    assert.same({ "unreachable" }, log(house({}, { doors = false }), 8))
  end)

  it("serves a crowd from both sides", function()
    local crowd, _, door = house({ shut_behind = true }, {})
    for i = 1, 11 do
      local x = 3 + i % 2 * 14
      crowd:add({ position = { x, 0.8 * i } }):move_to(20 - x, 0.8 * i)
    end
    assert.same({ 12, "shut" }, { run(crowd, 40).arrived, door:state() })
  end)
end)

describe("a ladder", function()
  local function shaft(capacity)
    local crowd, zone = storeys(12)
    zone:add_link { from = { 10, 0, 5 }, to = { 10, 12, 5 }, both_ways = true, capacity = capacity }
    return crowd
  end

  it("takes time by its height, and can be held", function()
    local crowd = shaft()
    local climber = crowd:add { position = { 9, 0, 5 } }
    climber:move_to(11, 12, 5)
    await(crowd, climber, "on_link", 1)
    run(crowd, 1)
    climber:hold_link()
    run(crowd, 5)
    assert.near(0.25, climber:link_progress(), 0.01)
    assert.near(3, select(2, climber:position()), 0.1)
    climber:hold_link(false)
    assert.near(3, await(crowd, climber, "moving", 5), 0.1)
  end)

  it("carries no more than its capacity, and the rest queue", function()
    local crowd, most, has_queued = shaft(2), 0, false
    for i = 1, 8 do
      crowd:add({ position = { 6, i % 2 * 12, i } }):move_to(14, 12 - i % 2 * 12, i)
    end
    local counts = run(crowd, 40, function()
      local riders = 0
      for agent in crowd:each() do
        riders, has_queued = riders + (agent:link() and 1 or 0), has_queued or agent:waiting() == "link"
      end
      most = math.max(most, riders)
    end)
    assert.same({ 8, 2, true }, { counts.arrived, most, has_queued })
  end)

  it("brings a follower down to its leader", function()
    local crowd = shaft()
    local dog = crowd:add { position = { 4, 12, 5 } }
    dog:follow(crowd:add { position = { 10.6, 0, 5 } })
    await(crowd, dog, "arrived", 10)
    assert.equal(0, (select(2, dog:position())))
  end)
end)

describe("when the ground changes, an agent", function()
  it("takes a tunnel that is dug, however far off", function()
    local crowd, zone = floor({ box(0, 0, 100, 60) }, { box(80, -1, 82, 55) })
    local agent = crowd:add { position = { 2, 5 } }
    agent:move_to(90, 5)
    run(crowd, 0.5)
    zone:add_ground(box(80, 4, 82, 6))
    run(crowd, 0.2)
    assert.is_true(agent:remaining() < 88)
    assert.same({ "arrived" }, log(crowd, 32))
  end)

  it("says that its way has gone, and goes on if that comes back in time", function()
    local crowd, zone = floor { box(0, 0, 20, 10), box(24, 0, 30, 10) }
    local bridge, agent = zone:add_ground(box(20, 4, 24, 6)), crowd:add { position = { 2, 5 } }
    agent:move_to(28, 5)
    run(crowd, 1)
    bridge:remove()
    assert.same({ "cut_off" }, log(crowd, 1))
    zone:add_ground(box(20, 7, 24, 9))
    assert.same({ "arrived" }, log(crowd, 10))
  end)

  it("waits where its ground was taken away, even through a save, and carries on when it is back", function()
    local crowd, zone = floor { box(0, 0, 10, 10), box(20, 0, 30, 10) }
    local piece = select(2, floor { box(10, 0, 20, 10) })
    local attached, agent = zone:attach(piece), crowd:add { position = { 14, 5 } }
    agent:move_to(28, 5)
    run(crowd, 0.5)
    attached:remove()
    local spot = { agent:position() }
    assert.same({ "stranded" }, log(crowd, 2))
    assert(crowd:restore(crowd:encode()))
    assert.same({ "stranded", "move_to", spot }, { agent:state(), agent:order(), { agent:position() } })
    zone:attach(piece)
    assert.same({ "freed", "arrived" }, log(crowd, 6))
  end)
end)
