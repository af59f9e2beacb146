local B = require "prowl.behaviour"
local garbage = require "spec.support.garbage"
local levels = require "spec.support.levels"
local mods = require "prowl.mod"
local new_random = require "spec.support.random"
local prowl = require "prowl"
local scenes = require "spec.squad.scenes"
local testing = require "prowl.testing"

local FIELD = [[
  #####################
  #...................#
  #...................#
  #...................#
  #...................#
  #.aaaa.....t........#
  #...................#
  #...................#
  #...................#
  #...................#
  #####################
]]

local PILLARS = [[
  ##################
  #................#
  #....##..........#
  #....##..........#
  #..aa.......t....#
  #....##..........#
  #....##.........u#
  #................#
  ##################
]]

local function new_scene(map) return testing.scene(map, { fog = false, defaults = { sight = { radius = 14 } } }) end
local function doing(npc) return (select(3, npc:status())) end

local function spawn_all(scene, behaviour)
  local list = {}
  for i, point in ipairs(scene:points "a") do
    list[i] = assert(scene.world:spawn { position = point, behaviour = behaviour, squad = "s" })
  end
  return list
end

local function least_angle(list, target)
  local least, x, y = 360, target:position()
  local function bearing(npc) return math.deg(prowl.math.heading(npc:position() - x, select(2, npc:position()) - y)) end
  for i = 1, #list do
    for j = 1, i - 1 do
      local turn = math.abs(bearing(list[i]) - bearing(list[j])) % 360
      least = math.min(least, turn, 360 - turn)
    end
  end
  return least
end

describe("a position query", function()
  it("finds what scoring every candidate in full would", function()
    local scene, draw = testing.scene(levels.house, { fog = false }), new_random(5)
    local zone, npc = scene.zone, scene:spawn "S"
    local function somewhere() return { zone:random_point { seed = draw.integer(1, 1e9) } } end
    for _ = 1, 30 do
      local points, enemy, best, most = {}, somewhere(), nil, -math.huge
      local walk, far, seen, limit = -draw.number(0, 3), draw.number(-1, 1), draw.number(-1, 1), draw.number(15, 40)
      for i = 1, 20 do
        points[i] = somewhere()
        local length = zone:find_path(npc, points[i]):length()
        local gap = math.sqrt((points[i][1] - enemy[1]) ^ 2 + (points[i][2] - enemy[2]) ^ 2)
        local score = walk * math.min(length / 30, 1) + far * math.min(gap / 20, 1) ^ 2
        score = score + seen * zone:exposure(enemy, points[i], { radius = 0.3 }) + points[i][1] / 100
        if length <= limit and score > most then
          best, most = points[i], score
        end
      end
      local tests = {
        { "walk", weight = walk, to = 30 },
        { "walk", max = limit },
        { "distance", of = enemy, weight = far, to = 20, curve = "square" },
        { "sight", of = enemy, weight = seen },
        { function(_, point) return point.x end, to = 100 },
      }
      assert.are.same(
        best or { nil, "no_position" },
        { npc:find_position(B.position { points = points, tests = tests }) }
      )
    end
  end)

  it("keeps to the budget, goes on after a restore, and gives each NPC a place of its own", function()
    local scene, calls = new_scene(FIELD), 0
    local function count()
      calls = calls + 1
      return 0
    end
    local list = spawn_all(scene, B.position { around = scene:point "t", tests = { count, { "walk", weight = -1 } } })
    scene:run(1 / 30)
    local first_calls = calls
    assert.are.equal("choosing a place", doing(list[1]))
    assert(scene:run_until(function()
      assert(scene.world:restore(scene.world:encode()))
      return list[4].spot[1]
    end, 2))
    assert.is_true(first_calls > 5 and first_calls < calls / 4)
    for i = 2, 4 do
      for j = 1, i - 1 do
        assert.is_true(
          not list[j].spot[1]
            or math.abs(list[i].spot[1] - list[j].spot[1]) + math.abs(list[i].spot[2] - list[j].spot[2]) >= 0.9
        )
      end
    end
    assert(scene:run_until(function() return list[4]:status() == "success" end))
    assert.is_nil(list[4].spot[1])
  end)

  it("lays a lattice only where one can walk, and points along a path", function()
    local scene = new_scene(levels.rooms)
    local npc, east = scene:spawn "e", { function(_, point) return point[1] end }
    assert.is_true(npc:find_position(B.position { radius = 3, tests = { east } }) < 10)
    local halfway = { points = "path", around = scene:point "f", count = 4, tests = { { "distance" } } }
    assert.near(6, select(2, npc:find_position(B.position(halfway))), 0.6)
    assert.are.same({ nil, "no_target" }, { npc:find_position(B.position { points = "cover" }) })
  end)

  it("weighs exposure on the way, friends, reservations and influence", function()
    local scene = new_scene(PILLARS)
    local npc, friend, world = scene:spawn "a", scene:spawn "u", scene.world
    local north, south = { 3, 2 }, { 3, 7 }
    local function winner(test)
      return (select(2, npc:find_position(B.position { points = { north, south }, tests = { test } })))
    end
    assert.are.equal(7, winner { "exposure", of = { 8, 1.3 }, weight = -1 })
    assert.are.equal(2, winner { "friends", to = 20 })
    friend:reserve(3.2, 2)
    assert.are.equal(7, winner { "distance", of = north, weight = -1 })
    friend:reserve()
    world:add_influence("fire", north, { radius = 2, strength = 0.5 })
    friend:add_influence("fire", south, { radius = 2, fade = 2 })
    assert.are.equal(2, winner { "influence", map = "fire", weight = -1 })
    scene:run(1.5)
    assert(world:restore(world:encode()))
    assert.are.equal(7, winner { "influence", map = "fire", weight = -1 })
    assert.near(0.125, npc:influence("fire", { 4, 7 }), 1e-9)
    assert.are.equal(0, scene:spawn("t", { team = 2 }):influence("fire", south))
  end)

  it("calls a mod's test under its meter, either way", function()
    for _, use in ipairs { "query", "behaviour.action(function(npc) npc:find_position(query) end)" } do
      local scene = testing.scene(FIELD, { fog = false, allow_errors = true })
      local text = "local function spin(npc) while not npc.world do end end\n"
        .. "local query = behaviour.position { tests = { spin } }\nreturn "
      scene:spawn("a", { behaviour = assert(mods.compile(text .. use, "mod", { seconds = 30 })) })
      scene:run(0.1)
      assert.matches("^mod:1: ran more than", scene.errors[1])
    end
  end)

  it("names mistakes", function()
    for text, options in pairs {
      ['must be "distance", "walk"'] = { tests = { { "distanse" } } },
      ["did you mean 'weight'"] = { tests = { { "walk", wieght = 1 } } },
      ['such as { { "walk"'] = { tests = { "walk" } },
      ["'tests.map' must be"] = { tests = { { "influence" } } },
      ["at most 256"] = { count = 1000 },
    } do
      assert.matches(text, select(2, pcall(B.position, options)), 1, true)
    end
  end)
end)

describe("behaviour.flank", function()
  it("brings guards in from different sides, on generated levels", function()
    for seed = 10001, 10006 do
      local allows, degrees = scenes.flank(scenes.levels.offices(seed), seed, 2)
      assert.is_true(allows and degrees >= 60)
    end
  end)

  it("goes round the target, and not past it", function()
    local scene = new_scene(FIELD)
    local target, nearest = scene:spawn("t", { team = 2 }), math.huge
    local list = spawn_all(scene, B.flank { distance = 4 })
    assert(scene:run_until(function()
      local arrived = 0
      for _, npc in ipairs(list) do
        nearest, arrived = math.min(nearest, npc:distance_to(target)), arrived + (doing(npc) == "in place" and 1 or 0)
      end
      return arrived == 4
    end))
    assert.is_true(nearest > 1.9 and least_angle(list, target) >= 60)
  end)
end)

describe("behaviour.surround", function()
  it("makes an even ring, which follows the target, and makes no garbage", function()
    local scene = new_scene(FIELD)
    local target = scene:spawn("t", { team = 2 })
    local list = spawn_all(scene, B.surround { distance = 3 })
    for _, goal in ipairs { { 11.5, 5.5 }, { 15, 5.5 } } do
      target.agent:move_to(goal)
      scene:run(10)
      assert.is_true(least_angle(list, target) >= 70)
      for _, npc in ipairs(list) do
        assert.near(3, npc:distance_to(target), 1.05)
      end
    end
    target:set_behaviour(B.patrol { points = { { 8, 5.5 }, { 14, 5.5 } }, pace = 0.5 })
    scene.world.handlers = {} -- the scene keeps a log
    scene:run(40)
    assert.is_true(garbage(function() scene.world:update(1 / 30) end, 300) < 2000)
  end)
end)

describe("behaviour.keep_distance", function()
  it("closes in, and backs off", function()
    local scene = new_scene(FIELD)
    local target, npc =
      scene:spawn("t", { team = 2 }), scene:spawn("a", { behaviour = B.keep_distance { min = 3, max = 5 } })
    for _ = 1, 2 do
      scene:run(4)
      assert.are.equal("in range", doing(npc))
      assert.near(4, npc:distance_to(target), 1)
      target.agent:move_to(npc:position())
    end
  end)
end)

describe("behaviour.take_cover", function()
  it("hides, peeks and hides again, apart from its friend, and moves when it is outflanked", function()
    local scene = new_scene(PILLARS)
    local target, peeks = scene:spawn("t", { team = 2 }), scene:events "peeked"
    local list, seen = spawn_all(scene, B.take_cover()), {}
    for _ = 1, 300 do
      scene:run(1 / 30)
      for _, npc in ipairs(list) do
        seen[doing(npc)] = true
        if doing(npc) == "in cover" then assert.is_false(target:can_see(npc)) end
        if doing(npc) == "peeking" then assert.is_true(scene.zone:can_see(npc, target, { radius = 0.3 })) end
      end
    end
    assert.is_true(seen["in cover"] and seen.peeking and #peeks >= 4)
    target.agent:teleport(1.5, 4.5)
    scene:run(3)
    assert(scene:run_until(function() return doing(list[1]) == "in cover" and not target:can_see(list[1]) end, 6))
  end)

  it("fails in the open", function()
    local scene = new_scene(FIELD)
    scene:spawn("t", { team = 2 })
    local npc = scene:spawn("a", { behaviour = B.priority { B.take_cover(), B.flee() } })
    scene:run(0.5)
    assert.matches("take_cover: failure (no_cover)", npc:explain(), 1, true)
  end)
end)

describe("behaviour.ambush", function()
  it("gives each ambusher a lair of its own", function()
    local scene = new_scene(PILLARS)
    local list = spawn_all(scene, B.ambush { point = scene:point "t" })
    assert(
      scene:run_until(function() return doing(list[1]) == "lying in wait" and doing(list[2]) == "lying in wait" end)
    )
    assert.is_true(list[1]:distance_to(list[2]) > 1.5)
  end)
end)
