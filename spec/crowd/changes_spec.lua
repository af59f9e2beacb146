local helpers = require "spec.crowd.helpers"
local prowl = require "prowl"
local box, run, distance, await = helpers.box, helpers.run, helpers.distance, helpers.await

-- A wall with a gap 1 wide at y = 10 and another 3 wide at the top.
local WALL = { box(19, -1, 21, 9.5), box(19, 10.5, 21, 17) }

local function crossing_height(crowd, agent)
  local height
  await(crowd, agent, "arrived", 25, function()
    local x, y = agent:position()
    height = height or x > 20 and y or nil
  end)
  return height
end

describe("an agent's clearance", function()
  it("defaults to what its radius exceeds the inset by, and to 0 where that is unknown", function()
    local zone = assert(prowl.zone.from_shapes { walkable = { box(0, 0, 9, 9) }, radius = 0.25 })
    local crowd = prowl.crowd.new(zone, { defaults = { speed = 1 } })
    assert.equal(0.5, crowd:add({ position = { 4, 4 }, radius = 0.75 }):settings().clearance)
    assert.equal(0, crowd:add({ position = { 4, 4 }, radius = 0.25 }):settings().clearance)
    zone = assert(prowl.zone.new { vertices = { { 0, 0 }, { 9, 0 }, { 0, 9 } }, faces = { { 1, 2, 3 } } })
    assert.equal(0, prowl.crowd.new(zone):add({ position = { 2, 2 }, radius = 1, speed = 1 }):settings().clearance)
  end)

  it("decides which gaps it takes, and holds all the way, under pushing too", function()
    local crowd, zone = helpers.floor(WALL, { defaults = { speed = 3 } })
    local small, large =
      crowd:add { position = { 2, 10 }, radius = 0.4 }, crowd:add { position = { 5, 10 }, radius = 0.6 }
    small:move_to(38, 10)
    assert.near(10, crossing_height(crowd, small), 0.11)
    large:move_to(35, 10)
    assert.is_true(crossing_height(crowd, large) > 17.5)
    for i = 1, 24 do
      local agent = crowd:add { position = { i % 2 * 20 + 10, i * 0.75 + 1 }, radius = 0.2 + i % 3 * 0.2 }
      agent:move_to(40 - agent:position(), i * 0.75 + 1)
    end
    local counts = run(crowd, 40, function(_, counts)
      for agent in crowd:each() do
        if zone:wall_distance(agent) < agent:radius() - 1e-6 then error(tostring(agent) .. " is too near a wall") end
      end
      return counts.arrived == 24
    end)
    assert.same({ arrived = 24 }, counts)
  end)

  it("moves a start and a goal clear of walls, and follows a change of radius", function()
    local crowd = helpers.floor(WALL, { defaults = { speed = 3, radius = 0.4 } })
    local agent = crowd:add { position = { 0.1, 10 } }
    assert.near(0.43, agent:position(), 0.031)
    agent:move_to(39.9, 10)
    run(crowd, 1)
    agent:set { radius = 1 }
    assert.is_true(crossing_height(crowd, agent) > 17.9)
    assert.near(38.92, agent:position(), 0.081)
  end)
end)

describe("an agent's costs", function()
  it("keep it out of forbidden ground, even when it is driven or pushed", function()
    local crowd, zone = helpers.floor()
    zone:add_area("water", box(15, -1, 25, 15))
    local cat, duck = crowd:add { position = { 2, 5 }, costs = { water = false } }, crowd:add { position = { 2, 2 } }
    assert.same({ water = false }, cat:settings().costs)
    cat:move_to(38, 5)
    assert.is_true(crossing_height(crowd, cat) >= 15)
    duck:move_to(38, 2)
    assert.near(2, crossing_height(crowd, duck), 1e-6)
    cat:set_velocity(-3, 0)
    run(crowd, 8)
    assert.near(25, cat:position(), 0.01)
  end)

  it("make it prefer a road", function()
    local crowd, zone = helpers.floor()
    zone:add_area("road", box(0, 12, 40, 14))
    local agent = crowd:add { position = { 2, 8 }, costs = { road = 0.25 } }
    agent:move_to(38, 8)
    assert.near(13, crossing_height(crowd, agent), 1.01)
  end)
end)

describe("an agent in a changing zone", function()
  it("re-routes at once when its path is cut", function()
    local crowd, zone = helpers.floor(WALL)
    local agent = crowd:add { position = { 2, 10 } }
    agent:move_to(38, 10)
    run(crowd, 1)
    zone:add_obstacle(box(19.5, 9, 20.5, 11))
    crowd:update(0)
    assert.near(zone:find_path(agent, 38, 10):length(), agent:remaining(), 1e-6)
    assert.is_true(crossing_height(crowd, agent) >= 17)
  end)

  it("takes a shortcut that opens, and goes on when a way opens to a goal that had none", function()
    for _, walls in ipairs { WALL, { WALL[1], box(19, 10.5, 21, 21) } } do
      local crowd, zone = helpers.floor(walls)
      local door, agent = zone:add_obstacle(box(19.5, 9, 20.5, 11)), crowd:add { position = { 2, 10 } }
      agent:move_to(38, 10)
      run(crowd, 2)
      door:set_enabled(false)
      assert.near(10, crossing_height(crowd, agent), 0.5)
    end
  end)

  it("is put out of a new obstacle at the nearest free point", function()
    local crowd, zone = helpers.floor()
    local point, wide = crowd:add { position = { 11, 10 } }, crowd:add { position = { 14, 12.5 }, clearance = 0.5 }
    run(crowd, 1)
    zone:add_obstacle(box(10, 5, 20, 13))
    crowd:update(1 / 30)
    assert.is_true(distance(point, { 10, 10 }) < 0.01)
    assert.is_true(distance(wide, { 14, 13.54 }) < 0.05)
  end)

  it("waits while there is no ground at all", function()
    local crowd, zone = helpers.floor()
    local agent = crowd:add { position = { 11, 10 } }
    local flood = zone:add_obstacle(box(-1, -1, 41, 21))
    agent:move_to(30, 10)
    assert.same({ trapped = 1 }, (run(crowd, 1)))
    flood:remove()
    assert.same({ freed = 1, arrived = 1 }, (run(crowd, 8)))
  end)

  it("stays on the mesh and arrives while crates move at every frame, or many times between frames", function()
    for _, moves in ipairs { 1, 70 } do
      local crowd, zone = helpers.floor()
      local crate = zone:add_obstacle(box(19, 0, 22, 3))
      for i = 1, 12 do
        crowd:add({ position = { 2, i * 1.5 }, clearance = i % 2 * 0.4 }):move_to(38, i * 1.5)
      end
      local counts = run(crowd, 20, function(time, counts)
        for agent in crowd:each() do
          assert.is_true(zone:contains(agent))
        end
        for move = 1, (moves == 1 or time % 1 == 0) and moves or 0 do
          crate:move_to(20 + move / 100, 2 + time * 2 % 16)
        end
        return counts.arrived == 12
      end)
      assert.same({ arrived = 12 }, counts)
    end
  end)
end)

describe("an agent and a link", function()
  local function chasm(link, settings)
    local crowd, zone = helpers.floor { box(18, -1, 22, 21) }
    link.from, link.to = { 17, 10 }, { 23, 10 }
    settings.position = { 5, 5 }
    local agent = crowd:add(settings)
    agent:move_to(35, 5)
    return crowd, agent, zone:add_link(link), zone
  end

  local function log(crowd, seconds)
    local events = {}
    run(crowd, seconds, function()
      for kind, _, link in crowd:events() do
        events[#events + 1] = link and kind .. " " .. link:id() or kind
      end
    end)
    return events
  end

  it("crosses on its own, at its speed", function()
    local crowd, agent, link = chasm({ id = "jump" }, {})
    await(crowd, agent, "on_link", 6)
    assert.same({ link, 23, 10 }, { agent:link() })
    assert.equal(link, agent:path():link(1))
    assert.near(2, await(crowd, agent, "moving", 3), 0.15)
    assert.is_nil(agent:link())
    crowd = chasm({ id = "jump" }, {})
    assert.same({ "link_entered jump", "link_left jump", "arrived" }, log(crowd, 13))
  end)

  it("crosses a teleporter at once", function()
    local crowd, agent = chasm({ cost = 0 }, {})
    await(crowd, agent, "on_link", 6)
    crowd:update(1 / 30)
    assert.same({ 23, 10 }, { agent:position() })
  end)

  it("waits for the game when links are manual", function()
    local crowd, agent = chasm({ id = "ladder" }, { links = "manual" })
    assert.same({ "link_entered ladder" }, log(crowd, 20))
    assert.equal("on_link", agent:state())
    assert.is_true(distance(agent, { 17, 10 }) <= 0.4)
    agent:finish_link()
    assert.same({ "moving", 23, 10 }, { agent:state(), agent:position() })
    assert.same({ "link_left ladder", "arrived" }, log(crowd, 6))
  end)

  it("finishes crossing before a new order, even if the link is removed", function()
    local crowd, agent, link = chasm({}, {})
    await(crowd, agent, "on_link", 6)
    link:remove()
    agent:move_to(30, 18)
    assert.same({ link_left = 1, arrived = 1 }, (run(crowd, 8)))
    assert.same({ 30, 18 }, { agent:position() })
  end)

  it("does not use one that is switched off or forbidden", function()
    local crowd, _, link = chasm({}, {})
    run(crowd, 1)
    link:set_enabled(false)
    assert.same({ cut_off = 1, unreachable = 1 }, (run(crowd, 8)))
    crowd = chasm({ kind = "jump" }, { costs = { jump = false } })
    assert.same({ unreachable = 1 }, (run(crowd, 8)))
  end)

  it("carries a crowd both ways", function()
    local crowd = chasm({ both_ways = true }, {})
    for i = 1, 29 do
      local x, y = 8 + i % 3 + i % 2 * 22, i * 0.6
      crowd:add({ position = { x, y } }):move_to(40 - x, y)
    end
    assert.same({ link_entered = 30, link_left = 30, arrived = 30 }, (run(crowd, 60)))
  end)
end)
