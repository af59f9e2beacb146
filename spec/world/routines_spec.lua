local B = require "prowl.behaviour"
local levels = require "spec.support.levels"
local prowl = require "prowl"
local testing = require "prowl.testing"

local function route(scene, marks)
  local points = {}
  for mark in marks:gmatch "." do
    points[#points + 1] = scene:point(mark)
  end
  return points
end

local function visits(scene, count)
  local events, order = scene:events "waypoint", {}
  local first = #events
  assert(scene:run_until(function() return #events == first + count end, 200))
  for i = 1, count do
    order[i] = events[first + i].detail
  end
  return table.concat(order)
end

describe("patrol", function()
  local function patrol(map, marks, options, settings)
    local scene = testing.scene(map, settings)
    options.points = route(scene, marks)
    return scene, scene:spawn("a", { behaviour = B.patrol(options) })
  end

  it("loops or goes to and fro, in metres and in pixels", function()
    for _, size in ipairs { 1, 32 } do
      assert.equal("1234123", visits(patrol(levels.yard, "abcd", {}, { cell_size = size }), 7))
      assert.equal("1232123", visits(patrol(levels.yard, "abc", { order = "ping_pong" }, { cell_size = size }), 7))
    end
    assert.equal("111", visits(patrol(levels.yard, "b", { order = "ping_pong" }), 3))
  end)

  it("picks at random by the seed, never the same point twice", function()
    local function order(seed) return visits(patrol(levels.yard, "abcd", { order = "random" }, { seed = seed }), 12) end
    assert.equal(order(1), order(1))
    assert.are_not.equal(order(1), order(2))
    assert.is_nil(order(3):find "(.)%1")
  end)

  it("pauses and looks to both sides", function()
    local scene, npc = patrol(levels.yard, "bc", { wait = 3 })
    visits(scene, 1)
    local least, most = 0, 0
    local seconds = scene:run_until(function()
      least, most = math.min(least, npc:heading()), math.max(most, npc:heading())
      return npc.agent:state() == "moving"
    end)
    assert.near(3, seconds, 0.1)
    assert.is_true(least < -0.9 and most > 0.9)
  end)

  it("skips a point while a door cuts it off", function()
    local scene = patrol(levels.rooms, "ahd", {})
    local door = scene.zone:add_obstacle { x = 10, y = 6, width = 1, height = 1 }
    assert.equal("1313", visits(scene, 4))
    door:set_enabled(false)
    assert.equal("1231", visits(scene, 4))
    door:set_enabled(true)
    assert.equal("31", visits(scene, 2))
  end)

  it("resumes at the point that is nearest on foot", function()
    local scene = testing.scene(levels.rooms)
    local errand = B.when(function(npc) return npc.memory.errand end, B.wait(99))
    local behaviour = B.priority { errand, B.patrol { points = "route" } }
    local npc = scene:spawn("a", { behaviour = behaviour, memory = { route = route(scene, "aehb") } })
    assert.equal("1", visits(scene, 1))
    npc.memory.errand = true
    npc.agent:teleport(scene:point "f") -- e is just through the wall
    scene:run(0.5)
    npc.memory.errand = false
    assert.equal("34", visits(scene, 2))
  end)

  it("walks a 3D zone, with y or z up", function()
    for _, up in ipairs { "y", "z" } do
      local function at(x, y, height) return up == "y" and { x = x, y = height, z = y } or { x, y, height } end
      local vertices = { at(0, 0, 0), at(20, 0, 4), at(20, 10, 4), at(0, 10, 0) }
      local zone = assert(prowl.zone.new { vertices = vertices, faces = { { 1, 2, 3, 4 } }, dimensions = 3, up = up })
      local world = prowl.world.new { zone = zone, defaults = { radius = 0.4, speed = 4 } }
      local behaviour = B.sequence { B.timeout(6.5, B.patrol { points = { at(15, 5, 3), at(5, 5, 1) }, wait = 9 }) }
      local npc = world:spawn { position = at(1, 5, 0.2), behaviour = behaviour }
      for _ = 1, 180 do
        world:update(1 / 30)
      end
      assert.is_true(npc:distance_to(at(15, 5, 3)) < 0.4)
      assert.near(math.pi / 3, npc:heading(), 0.1)
    end
  end)
end)

describe("routines", function()
  it("wander stays round its home", function()
    local scene = testing.scene(levels.yard)
    local npc, furthest = scene:spawn("m", { behaviour = B.wander { radius = 4 } }), 0
    scene:run_until(function() furthest = math.max(furthest, npc:distance_to(scene:point "m")) end, 60)
    assert.is_true(furthest > 2 and furthest < 4.5)
  end)

  it("guard goes back to its post", function()
    local scene = testing.scene(levels.yard)
    local npc = scene:spawn("m", { behaviour = B.guard { heading = 2, look = 0 } })
    scene:run(1)
    npc.agent:teleport(scene:point "c")
    scene:run(12)
    assert.is_true(npc:distance_to(scene:point "m") < 0.4)
    assert.near(2, npc:heading(), 0.05)
  end)

  it("follow keeps up with a friend, and fails once that is gone", function()
    local scene = testing.scene(levels.rooms)
    local leader = scene:spawn("g", { behaviour = B.move_to(scene:point "b") })
    local npc = scene:spawn("a", { behaviour = B.follow { target = leader, distance = 2 } })
    scene:run(15)
    assert.is_true(npc:distance_to(scene:point "b") < 3)
    leader:remove()
    scene:run(0.1)
    assert.same({ "failure", "idle", "no_target" }, { npc:status() })
  end)

  it("follow trails a hostile only to where it was last seen", function()
    local scene = testing.scene(levels.rooms)
    local prey = scene:spawn("g", { team = 2, id = "prey" })
    local npc = scene:spawn("a", { behaviour = B.follow { target = "prey" } })
    scene:run(0.1)
    prey.agent:teleport(scene:point "b")
    scene:run(10)
    assert.is_true(npc:distance_to(scene:point "g") < 1.5)
  end)

  it("explore uncovers every cell of the floor, and then succeeds", function()
    local scene = testing.scene(levels.house, { dt = 1 / 15 })
    local npc = scene:spawn("S", { behaviour = B.explore(), sight = { radius = 7, angle = 2 } })
    assert(scene:run_until(function() return npc:status() == "success" end, 900))
    local width, height = scene.fog:size()
    for row = 1, height do
      for column = 1, width do
        assert(scene.fog:is_opaque(column, row) or scene.fog:cell(column, row) ~= "hidden", column .. ", " .. row)
      end
    end
  end)

  it("explore uncovers every floor, and ends", function()
    local boxes, worlds = require "spec.sense.boxes", require "spec.world.worlds"
    local zone = boxes.bake { boxes.FLOOR, { 0, 2.8, 0, 8, 3, 10 }, { 3, 3, 2, 3.3, 5, 10 } }
    zone:add_link { from = { 9, 0, 5 }, to = { 7, 3, 5 }, both_ways = true }
    local world = worlds.new(zone, { fog = prowl.fog.new { zone = zone, cell_size = 0.5 } })
    local npc = world:spawn { position = { 18, 0, 5 }, sight = { radius = 7 }, behaviour = B.explore() }
    assert(worlds.run(world, 90, function() return npc:status() == "success" end, 10))
    for _, point in ipairs { { 1, 3, 9 }, { 1, 0, 9 }, { 19, 0, 1 } } do
      assert.are_not.equal("hidden", world.fog:state_at(point))
    end
  end)

  it("an explorer who is walled in leaves the rest of the ground to its friends", function()
    local worlds = require "spec.world.worlds"
    local hall, cell = { x = 0, y = 0, width = 60, height = 6 }, { x = 0, y = 8, width = 3, height = 3 }
    local world = worlds.new(assert(prowl.zone.from_shapes { walkable = { hall, cell } }))
    local prisoner = world:spawn { position = { 1, 9 }, sight = { radius = 4 }, behaviour = B.explore() }
    local scout = world:spawn { position = { 1, 3 }, sight = { radius = 4 }, behaviour = B.explore() }
    local has_seen_the_end = false
    assert(worlds.run(world, 200, function()
      has_seen_the_end = has_seen_the_end or scout:can_see(59, 3)
      return scout:status() == "success"
    end, 10))
    assert.same({ true, "success" }, { has_seen_the_end, (prisoner:status()) })
  end)

  it("explore clears a fog that is far finer than its landmarks, and its saves stay small", function()
    local worlds = require "spec.world.worlds"
    local zone = assert(prowl.zone.from_shapes { walkable = { { x = 0, y = 0, width = 40, height = 40 } } })
    local world = worlds.new(zone, { fog = prowl.fog.new { zone = zone, cell_size = 0.5 } })
    local npc = world:spawn { position = { 20, 20 }, sight = { radius = 7 }, behaviour = B.explore() }
    assert(
      worlds.run(world, 300, function() return select(3, npc:status()) ~= "exploring" and world:time() > 1 end, 10)
    )
    world.fog:reset() -- so that every cell is one that the landmarks missed
    local before, during = #world:encode(), nil
    assert(worlds.run(world, 900, function()
      if select(3, npc:status()) == "clearing corners" then during = during or #world:encode() end
      return npc:status() == "success"
    end, 10))
    assert.is_true(during < before + 10000, during - before)
    assert.is_true(world.fog:explored_fraction() > 0.85, world.fog:explored_fraction())
  end)

  it("explore leaves what it cannot reach, with or without a fog", function()
    for _, fog in ipairs { true, false } do
      local scene = testing.scene((levels.rooms:gsub("o", "#")), { fog = fog })
      local npc = scene:spawn("a", { behaviour = B.explore(), sight = { radius = 4 } })
      local unseen = { { 9.5, 1.5 }, { 9.5, 6.5 }, { 1.5, 6.5 } }
      assert(scene:run_until(function()
        for i = #unseen, 1, -1 do
          if npc:can_see(unseen[i]) then table.remove(unseen, i) end
        end
        return npc:status() == "success"
      end))
      assert.same({}, unseen)
      assert.equal(fog and "hidden", fog and scene.fog:state_at(scene:point "h"))
    end
  end)
end)
