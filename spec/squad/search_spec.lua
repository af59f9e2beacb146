local B = require "prowl.behaviour"
local levels = require "spec.support.levels"
local prowl = require "prowl"
local scenes = require "spec.squad.scenes"
local testing = require "prowl.testing"

local function doing(npc) return (select(3, npc:status())) end

-- A guard who cannot move or see is told of a thief, so that the map only spreads.
local function watch_it_spread(zone, guard_at, thief_at, options)
  local world = prowl.world.new { zone = zone, defaults = { radius = 0.3, speed = 2 }, forget = 1000 }
  local thief = assert(world:spawn { position = thief_at, team = 2 })
  local settings = {
    position = guard_at,
    squad = "s",
    speed = 0,
    behaviour = B.search { radius = 60 },
    keys = options and options.keys,
  }
  assert(world:spawn(settings)):inform(thief)
  return function(seconds)
    for _ = 1, seconds * 10 do
      world:update(0.1)
    end
    local cells, points = world:search_map "s", {}
    for at = 1, #cells, #thief_at + 1 do
      points[#points + 1] = { cells[at], cells[at + 1], thief_at[3] and cells[at + 2] }
    end
    return points, world
  end
end

local function count(points, holds)
  local found = 0
  for _, point in ipairs(points) do
    found = found + (holds(point) and 1 or 0)
  end
  return found
end

local function is_east(point) return point[1] > 11.5 end

describe("a squad's search map", function()
  it("spreads at the target's speed, by the way that it would have to walk", function()
    local scene = testing.scene(levels.house, { fog = false })
    local zone, from = scene.zone, scene:point "H"
    local run = watch_it_spread(zone, { 2, 2 }, from)
    for seconds = 3, 9, 3 do
      local points = run(3)
      for _, point in ipairs(points) do
        assert.is_true(zone:find_path(from, point):length() <= 1.15 * (2 * seconds + 2.5))
      end
      for seed = 1, 100 do
        local place = { zone:random_point { seed = seed } }
        local function is_near(point) return math.abs(point[1] - place[1]) + math.abs(point[2] - place[2]) < 1.5 end
        if zone:find_path(from, place):length() < 2 * seconds * 0.85 then assert.is_true(count(points, is_near) > 0) end
      end
    end
  end)

  it("goes through doors that can be opened and over links, and follows changes", function()
    local function rooms(state, options)
      local zone = testing.scene(levels.rooms, { fog = false }).zone
      local door = zone:add_door(
        { x = 10.2, y = 5.8, width = 0.6, height = 1.4 },
        { state = state, keys = options and "iron" or nil }
      )
      return watch_it_spread(zone, { 2, 2 }, { 8, 3 }, options), zone, door
    end
    assert.is_true(count(rooms "shut"(5), is_east) > 10)
    assert.is_true(count(rooms("locked", { keys = "iron" })(5), is_east) > 10)
    local run, zone = rooms "locked"
    assert.are.equal(0, count(run(5), is_east))
    zone:add_link { from = { 9.5, 1.5 }, to = { 18, 2 }, cost = 1 }
    assert.is_true(count(run(3), function(point) return point[1] > 16 end) > 10)
  end)

  it("keeps floors apart", function()
    local zone = assert(prowl.zone.new {
      vertices = {
        { 0, 0, 0 },
        { 0, 0, 9 },
        { 9, 0, 9 },
        { 9, 0, 0 },
        { 0, 3, 0 },
        { 0, 3, 9 },
        { 9, 3, 9 },
        { 9, 3, 0 },
      },
      faces = { { 1, 2, 3, 4 }, { 5, 6, 7, 8 } },
    })
    zone:add_link { from = { 8, 0, 8 }, to = { 8, 3, 8 }, both_ways = true }
    local run = watch_it_spread(zone, { 8, 0, 1 }, { 1, 0, 1 })
    local function is_upstairs(point) return point[2] > 2 end
    assert.are.equal(0, count(run(3), is_upstairs))
    assert.is_true(count(run(5), is_upstairs) > 10)
  end)
end)

describe("behaviour.search in a squad", function()
  local function hunt(thief_at, options, size)
    local scene = testing.scene(levels.house, { fog = false, defaults = { sight = { radius = 8, angle = 2 } } })
    local thief, guards = scene:spawn("H", { team = 2, sight = false }), {}
    for i = 1, size or 4 do
      guards[i] = scene:spawn("S", { squad = "s", behaviour = B.priority { B.search(options), B.guard() } })
      guards[i].agent:teleport(2 + i, 9.5)
      guards[i]:inform(thief)
    end
    thief.agent:teleport(thief_at)
    thief:set { ignored = true }
    return scene, guards, scene:events "search_ended", thief
  end

  it("divides the ground, looks at all of it, ends when none is left, and does not begin again", function()
    local scene, guards, ended = hunt({ 2, 2 }, { duration = 300 })
    local unseen, widest, was_posted = {}, 0, false
    for seed = 1, 60 do
      unseen[seed] = { scene.zone:random_point { seed = seed, near = { 33, 12 }, radius = 7 } }
    end
    assert(scene:run_until(function()
      widest = math.max(widest, guards[1]:distance_to(guards[2]))
      for _, guard in ipairs(guards) do
        was_posted = was_posted or doing(guard) == "watching an exit"
        for seed, point in pairs(unseen) do
          if guard:can_see(point) then unseen[seed] = nil end
        end
      end
      return ended[1]
    end, 300))
    assert.are.same({ "s", "empty", true }, { ended[1].detail, ended[1][1], was_posted })
    assert.is_true(widest > 15)
    assert.is_nil(next(unseen))
    scene:run(3)
    assert.are.same({ 1, "guard", 0 }, { #ended, select(2, guards[1]:status()), #scene.world:search_map "s" })
  end)

  it("reads no hidden position, and carries on exactly after a restore", function()
    local function story(thief_at, restores)
      local scene, guards = hunt(thief_at)
      for _ = 1, 8 do
        scene:run(1.1)
        if restores then assert(scene.world:restore(scene.world:encode())) end
      end
      return { { guards[1]:position() }, { guards[4]:position() }, scene.world:search_map "s" }
    end
    assert.are.same(story({ 37, 2 }, false), story({ 37, 24 }, true))
  end)

  it("posts members at the game's own exits", function()
    local scene, guards = hunt({ 2, 2 }, { exits = 2 })
    local gates = { { 22.5, 1.5 }, { 22.5, 24.5 } }
    for _, gate in ipairs(gates) do
      scene.world:add_object { tags = "exit", position = gate }
    end
    scene:run(14)
    for _, gate in ipairs(gates) do
      assert.are.equal(
        1,
        count(guards, function(guard) return doing(guard) == "watching an exit" and guard:distance_to(gate) < 1 end)
      )
    end
  end)

  it("stops when its time is up, or the target is forgotten or removed", function()
    local scene, _, ended = hunt({ 2, 2 }, { duration = 2 })
    scene:run(2.5)
    assert.are.equal("timeout", ended[1][1])
    local function forget(thief) thief.world:clear_contacts(thief) end
    for _, stop in ipairs { forget, function(thief) thief:remove() end } do
      local other, guards, _, thief = hunt({ 2, 2 }, nil, 2)
      other:run(1)
      assert.are.equal("search", (select(2, guards[1]:status())))
      stop(thief)
      other:run(0.6)
      assert.are.equal("guard", (select(2, guards[1]:status())))
    end
  end)

  it("looks closer for a target that is hard to see", function()
    local scene = testing.scene(levels.yard, { fog = false, defaults = { sight = { radius = 12 } } })
    local thief, guard =
      scene:spawn("m", { team = 2, visibility = 0.05 }), scene:spawn("a", { squad = "s", behaviour = B.search() })
    guard:inform(thief)
    thief.agent:teleport(12, 5)
    assert(scene:run_until(function() return guard:can_see(thief) end, 30))
  end)

  it("outlasts a member whose agent the game has removed, and any option", function()
    for _, size in ipairs { 1e-15, 1e15 } do
      local scene, guards = hunt({ 2, 2 }, { radius = size, speed = size })
      scene.world:set_squad("s", { news = "shout" })
      guards[4]:set_behaviour(nil)
      scene:run(0.5)
      guards[4].agent:remove()
      for _ = 1, 10 do
        scene.world:update(0.1)
      end
      assert.are.equal(3, #scene.world:squad "s")
    end
  end)

  it("finds a hider sooner than four who search apart", function()
    local together, apart = 0, 0
    for seed = 10001, 10016 do
      local zone = scenes.levels.dungeon(seed)
      together, apart =
        together + scenes.search(zone, seed, "together", 60), apart + scenes.search(zone, seed, "apart", 60)
    end
    assert.is_true(together < 0.75 * apart)
  end)
end)
