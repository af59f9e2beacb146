local helpers = require "spec.crowd.helpers"
local prowl = require "prowl"
local scenes = require "spec.support.scenes"

local NAMES = {
  "head_on",
  "circle",
  "mixed_circle",
  "crossing",
  "past_a_hole",
  "idle_row",
  "fixed_row",
  "door_pair",
  "door_one_way",
  "door_two_ways",
  "corridor",
  "single_file",
  "one_goal",
  "bends",
}

local function count_travellers(agents)
  local count = 0
  for _, agent in ipairs(agents) do
    count = count + (agent.data and 1 or 0)
  end
  return count
end

for unit, scale in pairs { metres = 1, pixels = 64 } do
  describe("a crowd in " .. unit, function()
    for _, name in ipairs(NAMES) do
      it("gets through the scene " .. name .. " on the mesh and without overlap", function()
        local crowd, agents, zone = scenes.build(name, { scale = scale })
        local travellers, update, deepest = count_travellers(agents), 0, 0
        local counts = scenes.run(crowd, scenes.layouts[name].seconds, function(_, counts)
          update = update + 1
          if #agents <= 40 or update % 5 == 0 then
            for _, agent in ipairs(agents) do
              if not zone:contains(agent) then error(tostring(agent) .. " left the mesh") end
            end
            deepest = math.max(deepest, scenes.deepest_overlap(crowd))
          end
          return counts.arrived == travellers
        end)
        assert.same({ arrived = travellers }, counts)
        assert.is_true(deepest < 0.01, deepest)
        assert.same({}, (scenes.run(crowd, 15)))
        for _, agent in ipairs(agents) do
          local allowed = (name == "one_goal" and 7 or 1.2) * scale
          assert.is_true(not agent.data or scenes.distance(agent, agent.data) < allowed)
        end
        local settled = crowd:positions()
        crowd:update(10)
        assert.same(settled, crowd:positions())
      end)
    end

    it("parts agents that start on one spot gently", function()
      local zone = assert(prowl.zone.from_shapes { walkable = { scenes.box(0, 0, 20 * scale, 20 * scale) } })
      local crowd = prowl.crowd.new(zone, { defaults = { radius = 0.4 * scale, speed = 3 * scale, clearance = 0 } })
      for _ = 1, 40 do
        crowd:add { position = { 10 * scale, 10 * scale } }
      end
      local fastest = 0
      scenes.run(crowd, 12, function()
        for agent in crowd:each() do
          fastest = math.max(fastest, helpers.speed(agent))
        end
      end)
      assert.is_true(scenes.deepest_overlap(crowd) < 0.01)
      assert.is_true(fastest <= 1.51 * scale, fastest)
      assert.equal(40, #crowd:near(10 * scale, 10 * scale, 5 * scale))
      for agent in crowd:each() do
        assert.equal(0, helpers.speed(agent))
      end
    end)
  end)
end

describe("a crowd", function()
  it("stops at a goal without overshooting", function()
    local zone = assert(prowl.zone.from_shapes { walkable = { scenes.box(-50, -50, 300, 50) } })
    for _, acceleration in ipairs { 300, 2000, math.huge } do
      local crowd = prowl.crowd.new(zone)
      local agent = crowd:add { position = { 0, 0 }, radius = 10, speed = 300, acceleration = acceleration }
      agent:move_to(102.5, 0)
      local last = 0
      local counts = scenes.run(crowd, 3, function()
        local x = agent:position()
        assert.is_true(x >= last and x <= 102.5)
        last = x
      end, 60)
      assert.same({ arrived = 1 }, counts)
      assert.same({ 102.5, 0 }, { agent:position() })
    end
  end)

  it("passes two of radius 25 head-on", function()
    local zone = assert(prowl.zone.from_shapes { walkable = { scenes.box(-300, -300, 300, 300) } })
    local crowd = prowl.crowd.new(zone, { defaults = { radius = 25, speed = 100 } })
    local left, right = crowd:add { position = { -100, 0 } }, crowd:add { position = { 100, 0 } }
    left:move_to(100, 0)
    right:move_to(-100, 0)
    local counts = scenes.run(crowd, 4, function() assert.is_true(scenes.distance(left, right) >= 50) end, 60)
    assert.same({ arrived = 2 }, counts)
    assert.same({ 100, 0, -100, 0 }, crowd:positions())
  end)

  it("sends some by another door when the wait at the nearest is longer than the walk", function()
    local crowd = helpers.floor {
      scenes.box(19, -1, 21, 9.8),
      scenes.box(19, 10.2, 21, 17),
      scenes.box(19, 19, 21, 21),
    }
    local by_far_door = {}
    for i = 0, 79 do
      local x, y = 8 + i % 8 * 1.2, 3 + math.floor(i / 8) * 1.2
      crowd:add({ position = { x, y }, radius = 0.3 }):move_to(x + 20, y)
    end
    local counts = scenes.run(crowd, 40, function(_, counts)
      for _, agent in ipairs(crowd:near(20, 18, 1)) do
        by_far_door[agent] = true
      end
      return counts.arrived == 80
    end)
    local went_round = 0
    for _ in pairs(by_far_door) do
      went_round = went_round + 1
    end
    assert.equal(80, counts.arrived)
    assert.is_true(went_round >= 10 and went_round <= 70, went_round)
  end)

  it("spreads 5,000 agents from one spot", function()
    local zone = assert(prowl.zone.from_shapes { walkable = { scenes.box(-99, -99, 99, 99) } })
    local crowd = prowl.crowd.new(zone, { defaults = { radius = 0.4, speed = 3, clearance = 0 } })
    for _ = 1, 5000 do
      crowd:add { position = { 0, 0 } }
    end
    scenes.run(crowd, 2)
    assert.is_true(#crowd:near(0, 0, 0.5) < 1000)
    assert.equal(5000, #crowd:near(0, 0, 3.1))
  end)
end)

describe("the right of way", function()
  local function duel(first, second)
    local crowd = helpers.floor { scenes.box(10, -1, 30, 9.9), scenes.box(10, 10.1, 30, 21) }
    first.position, second.position = { 12, 10 }, { 28, 10 }
    first.radius, second.radius = 0.1, 0.4
    local east, west = crowd:add(first), crowd:add(second)
    east:move_to(38, 10)
    west:move_to(5, 10)
    return crowd, east, west
  end

  it("goes to the higher priority", function()
    for _, winner in ipairs { 1, 2 } do
      local crowd, east, west = duel({ priority = winner == 1 and 5 or 0 }, { priority = winner == 2 and 5 or 0 })
      local first, second = winner == 1 and east or west, winner == 1 and west or east
      helpers.await(crowd, first, "arrived", 25)
      assert.equal("moving", second:state())
      helpers.await(crowd, second, "arrived", 25)
    end
  end)

  it("never moves an agent that cannot be pushed, and reports the other stuck once", function()
    local crowd, east, west = duel({}, { pushable = false })
    west:stop()
    assert.same({ stuck = 1 }, (scenes.run(crowd, 40)))
    assert.equal("stuck", east:state())
    assert.same({ 28, 10 }, { west:position() })
    west:remove()
    assert.same({ arrived = 1 }, (scenes.run(crowd, 10)))
  end)

  it("lets agents that do not avoid walk through each other", function()
    local crowd = duel({ avoid = false }, { avoid = false })
    assert.same({ arrived = 2 }, (scenes.run(crowd, 9.5)))
  end)

  it("brings an agent that had arrived back to its place after it has made room", function()
    local crowd, east, west = duel({}, {})
    west:move_to(28, 10)
    helpers.await(crowd, east, "arrived", 25)
    assert.same({}, (scenes.run(crowd, 8)))
    assert.equal("arrived", west:state())
    assert.is_true(scenes.distance(west, { 28, 10 }) < 0.01)
  end)

  it("ends a walk beside an agent that holds the goal and will not move", function()
    local crowd = helpers.floor()
    local post, walker = crowd:add { position = { 20, 10 }, pushable = false }, crowd:add { position = { 10, 10 } }
    walker:move_to(post)
    helpers.await(crowd, walker, "arrived", 8)
    assert.is_true(scenes.distance(walker, post) < 1.4)
  end)
end)

describe("agents on stacked floors", function()
  -- Two floors of one footprint, 3 apart, joined by a ramp beside them.
  local function house()
    return assert(prowl.zone.new {
      vertices = {
        { 0, 0, 0 },
        { 20, 0, 0 },
        { 20, 0, 4 },
        { 16, 0, 4 },
        { 0, 0, 4 },
        { 20, 0, 8 },
        { 16, 0, 8 },
        { 4, 3, 8 },
        { 0, 3, 8 },
        { 0, 3, 4 },
        { 4, 3, 4 },
        { 0, 3, 0 },
        { 20, 3, 0 },
        { 20, 3, 4 },
      },
      faces = { { 1, 2, 3, 4, 5 }, { 4, 3, 6, 7 }, { 4, 7, 8, 11 }, { 11, 8, 9, 10 }, { 12, 13, 14, 11, 10 } },
    })
  end

  it("ignore each other, however large they are", function()
    for _, radius in ipairs { 0.4, 1.9 } do
      local crowd = prowl.crowd.new(house(), { defaults = { radius = radius, speed = 3 } })
      local below, above = crowd:add { position = { 2, 0, 2 } }, crowd:add { position = { 10, 3, 2 } }
      below:move_to(18, 0, 2)
      helpers.await(crowd, below, "arrived", 7, function() assert.equal(2, select(3, below:position())) end)
      assert.same({ 10, 3, 2 }, { above:position() })
      assert.same({ above }, crowd:near(10, 3, 2, 2.9))
    end
  end)

  it("take the ramp, and keep apart on it", function()
    local crowd = prowl.crowd.new(house(), { defaults = { radius = 0.4, speed = 3 } })
    local up, down = crowd:add { position = { 10, 0, 2 } }, crowd:add { position = { 10, 3, 2 } }
    up:move_to(down)
    down:move_to(up)
    local climb = 0
    local counts = scenes.run(crowd, 15, function()
      assert.equal(1, #crowd:near(up, 0.79))
      climb = math.max(climb, (select(2, up:velocity())))
    end)
    assert.same({ arrived = 2 }, counts)
    assert.same({ 10, 3, 2, 10, 0, 2 }, crowd:positions())
    assert.near(0.75, climb, 0.1)
  end)
end)
