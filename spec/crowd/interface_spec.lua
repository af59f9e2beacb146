local garbage = require "spec.support.garbage"
local helpers = require "spec.crowd.helpers"
local prowl = require "prowl"
local raises = require "spec.support.raises"
local random = require "spec.support.random"

describe("a crowd", function()
  it("adds, finds, lists and removes agents", function()
    local crowd, zone = helpers.floor()
    local first, second = crowd:add { position = { 1, 2 } }, crowd:add { position = { x = 3, y = 4 }, id = "scout" }
    assert.same({ 2, "Crowd(2 agents)", "Agent(scout)", 1 }, { #crowd, tostring(crowd), tostring(second), first:id() })
    assert.equal(zone, crowd:zone())
    assert.equal(second, crowd:get "scout")
    assert.same({ 1, 2, 3, 4 }, crowd:positions { 9, 9, 9, 9, 9, 9 })
    first:remove()
    assert.same({ 3, 4 }, crowd:positions())
    raises("was removed", function() first:position() end)
    raises("already in use", function() crowd:add { position = { 1, 1 }, id = "scout" } end)
  end)

  it("puts an agent on the mesh if that is within its radius", function()
    local crowd = helpers.floor()
    assert.near(0, crowd:add({ position = { -0.39, 5 } }):position(), 0.01)
    assert.same({ nil, "off_mesh" }, { crowd:add { position = { -0.41, 5 } } })
    assert.equal(1, #crowd)
  end)

  it("gives settings back, with defaults that follow the radius and the speed", function()
    local crowd = helpers.floor()
    local agent = crowd:add { position = { 5, 5 }, priority = -3, links = "manual" }
    local expected = {
      radius = 0.4,
      speed = 3,
      acceleration = 12,
      turn_rate = 4 * math.pi,
      clearance = 0,
      priority = -3,
      avoid = true,
      pushable = true,
      driven = false,
      doors = true,
      links = "manual",
    }
    assert.same(expected, agent:settings())
    agent:set { speed = 2, pushable = false, heading = 1 }
    expected.speed, expected.acceleration, expected.pushable = 2, 8, false
    assert.same(expected, agent:settings { costs = {} })
    assert.same({ 0.4, 2, 1 }, { agent:radius(), agent:speed(), agent:heading() })
  end)

  it("finds who is near, nearest first, as a search of all would", function()
    local crowd, dice, list = helpers.floor(), random(4), {}
    for _ = 1, 400 do
      local radius = dice.pick { 0.01, 0.05, 0.2, 0.3, 4 }
      crowd:add { position = { dice.number(0, 40), dice.number(0, 20) }, radius = radius, avoid = false }
    end
    for _ = 1, 60 do
      local point, radius = { dice.number(-9, 49), dice.number(-9, 29) }, dice.pick { 0.5, 2, 9, math.huge }
      local expected = {}
      for agent in crowd:each() do
        if helpers.distance(agent, point) <= radius then expected[#expected + 1] = agent end
      end
      table.sort(expected, function(a, b) return helpers.distance(a, point) < helpers.distance(b, point) end)
      assert.same(expected, crowd:near(point, radius, list))
    end
  end)

  it("splits a long frame into steps, and drops time past a second", function()
    local function after(...)
      local crowd = helpers.floor()
      local agent = crowd:add { position = { 2, 2 } }
      agent:move_to(38, 2)
      for _, dt in ipairs { ... } do
        crowd:update(dt)
      end
      return (agent:position())
    end
    assert.equal(after(0.04, 0.04, 0.04, 0.04), after(0.16))
    assert.near(4.7, after(1), 0.1)
    assert.equal(after(1), after(math.huge))
    assert.equal(2, after(0, 1e-300))
  end)

  it("refuses misuse, naming the argument", function()
    local crowd, zone = helpers.floor()
    local agent, stranger = crowd:add { position = { 5, 5 } }, helpers.floor():add { position = { 5, 5 } }
    raises("'dt' must be", function() crowd:update() end)
    raises("'dt' must be", function() crowd:update(-1) end)
    raises("'dt' must be", function() crowd:update(0 / 0) end)
    raises("'zone' must be a Zone", function() prowl.crowd.new {} end)
    raises("'zone' must be a Zone", function() prowl.crowd.decode(crowd:encode()) end)
    raises("'threads' must be", function() prowl.crowd.new(zone, { threads = 0 }) end)
    raises("unknown option 'position'", function() prowl.crowd.new(zone, { defaults = { position = { 1, 1 } } }) end)
    raises("'radius' is required", function() prowl.crowd.new(zone):add { position = { 1, 1 }, speed = 1 } end)
    raises("'position' must be", function() crowd:add {} end)
    raises("'speed' must be", function() agent:set { speed = 1e12 } end)
    raises("'priority' must be", function() agent:set { priority = 101 } end)
    raises("unknown option 'sped'", function() agent:set { sped = 1 } end)
    raises("surplus", function() agent:move_to(1, 2, nil, 4) end)
    raises("cannot follow itself", function() agent:follow(agent) end)
    raises("another crowd", function() agent:follow(stranger) end)
    raises("'agents[2]' belongs to another crowd", function() crowd:move_group({ agent, stranger }, 1, 1) end)
    raises("listed twice", function() crowd:move_group({ agent, agent }, 1, 1) end)
    raises("'formation' must be", function() crowd:move_group({ agent }, 1, 1, { formation = "wedge" }) end)
    raises("not on a link", function() agent:finish_link() end)
    assert.same({ "idle", 3 }, { agent:state(), agent:speed() })
  end)

  it("survives a point that removes the agent while it is read", function()
    local crowd = helpers.floor()
    local agent = crowd:add { position = { 5, 5 } }
    local trap = setmetatable({}, {
      __index = function()
        if #crowd > 0 then agent:remove() end
        return 1
      end,
    })
    raises("was removed", function() agent:move_to(trap) end)
  end)

  it("stays finite and saveable at the limits of every setting", function()
    local crowd, zone = helpers.floor()
    local dice, agents = random(9), {}
    local function extreme() return dice.pick { 1e-6, 1, 1e9 } end
    for i = 1, 80 do
      agents[i] = crowd:add {
        position = { dice.integer(0, 3), 5 },
        radius = extreme(),
        speed = dice.pick { 0, 1e-30, 1, 1e9 },
        acceleration = extreme(),
        turn_rate = extreme(),
      }
    end
    for _ = 1, 150 do
      local agent, far = dice.pick(agents), dice.pick { 0, 3, 1e15 }
      dice.pick({ agent.move_to, agent.flee, agent.set_velocity, agent.face })(agent, far, -far)
      dice.pick(agents):wander { radius = dice.pick { 1e-15, 1e15 }, pause = 0 }
      agents[dice.integer(2, 80)]:follow(agents[1], far)
      crowd:update(dice.pick { 1e-6, 0.02, 0.2 })
      assert(crowd:restore(crowd:encode()))
    end
    for _, agent in ipairs(agents) do
      assert.is_true(zone:contains(agent))
    end
  end)

  it("keeps its zone alive, and an agent keeps both", function()
    local agent = helpers.floor():add { position = { 5, 5 } }
    local crowd = helpers.floor()
    local other = crowd:add { position = { 5, 5 } }
    collectgarbage()
    collectgarbage()
    assert.is_true(agent:teleport(9, 9))
    other:move_to(9, 9)
    helpers.await(crowd, other, "arrived", 3)
  end)

  it("makes no garbage from frame to frame", function()
    local crowd, _, agents = helpers.bustle()
    local list, near, settings, path = {}, {}, {}, nil
    crowd:near(20, 10, 99, near)
    local made = garbage(function(call)
      agents[1]:move_to(30, call % 20)
      agents[6]:set_velocity(1, call)
      crowd:update(1 / 30)
      for _ in crowd:events() do
        agents[1]:state()
      end
      path = agents[1]:path(path) or path
      crowd:positions(list)
      crowd:near(agents[1], 3, near)
      agents[1]:settings(settings)
      return agents[1]:position(), agents[1]:velocity(), agents[1]:heading(), agents[1]:remaining()
    end, 60)
    assert.equal(0, made)
  end)
end)
