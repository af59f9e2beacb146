local B = require "prowl.behaviour"
local boxes = require "spec.sense.boxes"
local prowl = require "prowl"
local tree = require "prowl.behaviour.tree"
local worlds = require "spec.world.worlds"

local doing, run = worlds.doing, worlds.run

describe("a behaviour's rest", function()
  -- A part that rests for so many seconds at a time, and a tally of its updates and of the time that it was given.
  local function sleeper(seconds, is_deaf)
    local tally = { updates = 0, time = 0 }
    local function update(_, _, dt)
      tally.updates, tally.time = tally.updates + 1, tally.time + dt
      return "running", nil, seconds
    end
    return tree.new({ name = "sleeper", update = update, is_deaf = is_deaf }, {}), tally
  end

  it("holds beside a test that is asked at every update, and loses no time", function()
    local world, asked = worlds.new(boxes.field(20, 10)), 0
    local part, tally = sleeper(0.5)
    local function never() asked = asked + 1 end
    world:spawn { position = { 5, 5 }, behaviour = B.priority { B.when(never, B.wait(1)), part } }
    run(world, 2 + 1 / 30)
    assert.same({ 61, 5 }, { asked, tally.updates })
    assert.near(world:time(), tally.time, 1e-9)
  end)

  it("lasts for as long as nothing happens", function()
    local world = worlds.new(boxes.field(20, 10))
    local part, tally = sleeper(math.huge)
    world:spawn { position = { 5, 5 }, behaviour = B.priority { B.chase(), B.search(), B.investigate(), part } }
    run(world, 20)
    assert.equal(1, tally.updates)
  end)

  it("ends within a second of the game stopping or removing an agent that was on its way", function()
    local world, patrol, list = worlds.new(boxes.field(100, 20)), B.patrol { points = { { 95, 10 }, { 2, 2 } } }, {}
    local faults = worlds.record(world, "script_error")
    for i = 1, 7 do
      list[i] = world:spawn { position = { 20, 2 * i }, behaviour = patrol }
    end
    run(world, 2)
    list[1].agent:remove()
    for i = 2, 7 do
      list[i].agent:stop()
    end
    run(world, 1 + 2 / 30)
    assert.equal(1, #faults)
    for i = 2, 7 do
      assert.same({ 2, 2 }, { list[i].agent:goal() })
    end
  end)

  it("ends with a noise, unless nothing in the behaviour listens", function()
    for _, is_deaf in ipairs { false, true } do
      local world = worlds.new(boxes.field(20, 10))
      local part, tally = sleeper(0.9, is_deaf)
      world:spawn { position = { 5, 5 }, behaviour = B.loop(part) }
      run(world, 0.2)
      world:noise(6, 5, 5)
      run(world, 1 / 30)
      assert.equal(is_deaf and 1 or 2, tally.updates)
    end
  end)

  it("ends within a quarter of a second of a team-mate's news coming into range, and not before", function()
    local world = worlds.new(boxes.field(100, 20))
    local part, tally = sleeper(math.huge)
    world:spawn { position = { 90, 5 }, sight = { radius = 80 } }
    local guard = world:spawn { position = { 20, 15 }, behaviour = B.priority { B.chase { range = 10 }, part } }
    local thief = world:spawn { position = { 80, 5 }, team = 2, driven = true }
    run(world, 4)
    assert.is_true(tally.updates <= 6)
    thief.agent:set_position(28, 15)
    assert(run(world, 0.3, function() return doing(guard) == "chase" end))
    thief.agent:set_position(40, 15)
    run(world, 1 / 30)
    assert.equal("sleeper", doing(guard))
  end)

  it("does not keep a chaser from turning to nearer prey", function()
    local world = worlds.new(boxes.field(60, 20))
    local guard = world:spawn { position = { 30, 10 }, sight = { radius = 30 }, behaviour = B.chase() }
    world:spawn { position = { 50, 10 }, team = 2 }
    local other = world:spawn { position = { -100, 10 }, team = 2, driven = true }
    run(world, 0.1)
    other.agent:set_position(25, 10)
    run(world, 0.3)
    assert.equal(25, (guard.agent:goal()))
  end)
end)

describe("a world with a focus", function()
  it("has those far from it think less often, for all the time that passed, and still see", function()
    local world, tallies = worlds.new(boxes.field(100, 20)), {}
    local hero = world:spawn { position = { 5, 5 }, driven = true }
    local spotted = worlds.record(world, "spotted")
    for i, x in ipairs { 10, 90 } do
      tallies[i] = { updates = 0, time = 0 }
      local function act(_, dt)
        tallies[i].updates, tallies[i].time = tallies[i].updates + 1, tallies[i].time + dt
        return "running"
      end
      world:spawn { position = { x, 15 }, sight = { radius = 8 }, behaviour = B.action(act) }
    end
    world:spawn { position = { 95, 15 }, team = 2 }
    world:set_focus(hero, 20)
    run(world, 3)
    assert.is_true(tallies[1].updates == 90 and tallies[2].updates <= 18 and #spotted == 1)
    assert.near(3, tallies[2].time, 0.3)
    hero.agent:set_position(85, 5)
    run(world, 0.3)
    local before = { tallies[1].updates, tallies[2].updates }
    run(world, 1)
    assert.is_true(tallies[1].updates - before[1] <= 6 and tallies[2].updates - before[2] == 30)
  end)
end)

describe("an army that is spawned at once", function()
  it("starts over a few updates, except for the game's own functions", function()
    local world, calls, wander = worlds.new(boxes.field(60, 60)), 0, B.wander()
    local count = B.action(function() calls = calls + 1 end)
    for i = 1, 600 do
      world:spawn { position = { 1 + i % 25 * 2, 1 + i / 12 }, behaviour = i % 100 == 0 and count or wander }
    end
    local function started()
      local total = 0
      for npc in world:each() do
        total = total + (npc.agent:order() and 1 or 0)
      end
      return total
    end
    run(world, 1 / 60, nil, 60)
    assert.is_true(calls == 6 and started() < 260)
    run(world, 0.1, nil, 60)
    assert.equal(594, started())
  end)
end)

describe("scripts that are started at once", function()
  it("all begin within 16 updates, whether or not the world is restored meanwhile", function()
    local script = B.script(function(npc)
      npc.memory.began_at = npc:time()
      npc:wait(9)
    end)
    local function start_times(is_restored)
      local world, times = worlds.new(boxes.field(60, 60), { behaviours = { it = script } }), {}
      for i = 1, 200 do
        world:spawn { position = { 1 + i % 25 * 2, 1 + i / 12 }, behaviour = "it" }
      end
      world:update(1 / 64)
      if is_restored then assert(world:restore(world:encode())) end
      run(world, 15 / 64, nil, 64)
      for npc in world:each() do
        times[#times + 1] = assert(npc.memory.began_at)
      end
      return times
    end
    local times = start_times(false)
    assert.is_true(times[50] == 1 / 64 and times[200] > 1 / 64)
    assert.same(times, start_times(true))
  end)
end)

describe("an update that has overdrawn its work", function()
  local function dormitory()
    local field = { x = 0, y = 0, width = 60, height = 60 }
    local zone = assert(prowl.zone.from_shapes { walkable = { field }, walls = { { 0, 30, 55, 30 } } })
    local world = prowl.world.new { zone = zone, defaults = { radius = 0.3, speed = 1 } }
    for i = 0, 199 do
      world:add_object { tags = "bed", position = { 1 + i % 50, 40 + math.floor(i / 50) } }
    end
    return world
  end

  local function count_sleepers(world)
    local count = 0
    for npc in world:each() do
      count = count + (npc.agent:state() == "idle" and 0 or 1)
    end
    return count
  end

  it("spreads a garrison's search for beds over 16 updates at most", function()
    local world = dormitory()
    for i = 0, 199 do
      world:spawn { position = { 1 + i % 50, 10 + math.floor(i / 50) }, behaviour = B.use "bed" }
    end
    world:update(1 / 64)
    assert.is_true(count_sleepers(world) < 100, count_sleepers(world))
    for _ = 2, 16 do
      world:update(1 / 64)
    end
    assert.equal(200, count_sleepers(world))
  end)

  it("still calls the game's functions, and starves nobody behind them", function()
    local world, calls = dormitory(), 0
    local greedy = B.action(function(npc)
      for _ = 1, 40 do
        npc:find_object "bed"
      end
      calls = calls + 1
      return "running"
    end)
    for i = 1, 12 do
      world:spawn { position = { i, 10 }, behaviour = i <= 2 and greedy or B.move_to { i, 20 } }
    end
    world:update(1 / 64)
    assert.is_true(count_sleepers(world) < 10)
    for _ = 2, 16 do
      world:update(1 / 64)
    end
    assert.same({ 32, 10 }, { calls, count_sleepers(world) })
  end)
end)

describe("an update's work", function()
  -- Half of them can find no cover, so they search again and again.
  local function hiders()
    local open, yard = { x = 0, y = 0, width = 200, height = 60 }, { x = 0, y = 70, width = 200, height = 20 }
    local posts = {}
    for i = 1, 20 do
      posts[i] = { x = 10 * i - 6, y = 78, width = 3, height = 3 }
    end
    local zone = assert(prowl.zone.from_shapes { walkable = { open, yard }, obstacles = posts })
    local defaults = { radius = 0.3, speed = 0.01, sight = { radius = 5, angle = 2 * math.pi }, shares = false }
    local world = prowl.world.new { zone = zone, defaults = defaults, behaviours = { hide = B.hide() } }
    for i = 0, 39 do
      local x, y = 10 * (i % 20) + 5, i < 20 and 30 or 76
      world:spawn { id = i + 1, position = { x, y }, behaviour = "hide" }
      world:spawn { id = -i - 1, position = { x, y - 3 }, team = 2, blind = true }
    end
    return world
  end

  local function list_covered(world)
    local ids = {}
    for id = 1, 40 do
      ids[#ids + 1] = select(3, world:get(id):status()) == "going to cover" and id or nil
    end
    return ids
  end

  it("goes round, so that those who keep searching starve nobody", function()
    local world = hiders()
    run(world, 0.1, nil, 60)
    assert.same({}, list_covered(world))
    run(world, 1.4, nil, 60)
    assert.equal(20, #list_covered(world))
  end)

  it("goes on from the same NPC after a restore", function()
    local world, other = hiders(), hiders()
    run(world, 0.2, nil, 60)
    assert(other:restore(world:encode()))
    for _ = 1, 40 do
      world:update(1 / 60)
      other:update(1 / 60)
      assert.same(list_covered(world), list_covered(other))
    end
    assert.is_true(#list_covered(world) > 0)
  end)
end)
