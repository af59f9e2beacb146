local B = require "prowl.behaviour"
local boxes = require "spec.sense.boxes"
local prowl = require "prowl"
local raises = require "spec.support.raises"
local worlds = require "spec.world.worlds"

local doing, run, rectangle = worlds.doing, worlds.run, boxes.rectangle
local EYES = { radius = 15 }

describe("a driven NPC", function()
  it("goes where the game puts it, takes no default behaviour, and is seen off the mesh", function()
    local world =
      worlds.new(boxes.field(20, 10, nil, 1), { defaults = { radius = 0.3, speed = 3, behaviour = B.wander() } })
    local hero = world:spawn { position = { 12, 0.1 }, driven = true }
    local guard = world:spawn { position = { 5, 5 }, team = 2, sight = EYES, behaviour = B.wait(9) }
    run(world, 1, function(time) hero.agent:set_position(12 + time, 0.1) end)
    assert.same({ 13, 0.1 }, { hero:position() })
    assert.equal("idle", doing(hero))
    assert.equal(hero:id(), guard:target().id)
    assert.near(0, guard:target().heading, 1e-6)
  end)

  it("is refused a behaviour that walks, with the remedy", function()
    local world = worlds.new(boxes.field(20, 10))
    local errors = worlds.record(world, "script_error")
    world:spawn { position = { 2, 2 }, driven = true, behaviour = B.wander() }
    run(world, 0.1)
    assert.matches("driven = false", errors[1][2])
  end)

  it("is caught across a door of bars only once that has been opened, however near it stands", function()
    for _, gap in ipairs { 0.05, 0.31, 0.5 } do
      local zone = boxes.field(20, 10, { rectangle(10, -1, 10.05, 4), rectangle(10, 6, 10.05, 11) })
      local world = worlds.new(zone)
      zone:add_door { x = 10, y = 4, width = 0.05, height = 2, see_through = true }
      local log = worlds.record(world, "door_opened", "caught")
      world:spawn { position = { 10.05 + gap, 5 }, driven = true }
      world:spawn { position = { 9.68, 5 }, team = 2, sight = EYES, behaviour = B.chase() }
      run(world, 2)
      assert.same({ "door_opened", "caught" }, { log[1].event, log[2].event })
    end
  end)

  it("sends a hider to other cover by standing in a doorway, whether it is a friend or not", function()
    for team = 1, 2 do
      for _, came_late in ipairs { false, true } do
        local walls = { rectangle(30, -1, 30.4, 4.4), rectangle(30, 5.6, 30.4, 11), rectangle(2, 3, 3, 7) }
        local world = worlds.new(boxes.field(40, 10, walls))
        local player = world:spawn { position = { came_late and 35 or 30.2, 5 }, driven = true, team = team }
        world:spawn { position = { 22, 5 }, driven = true, team = 2 }
        local hider = world:spawn { position = { 27, 5.5 }, sight = EYES, behaviour = B.hide() }
        run(world, 0.3)
        player.agent:set_position(30.2, 5)
        run(world, 16)
        assert.equal("arrived", hider.agent:state())
        assert.is_true(hider:position() < 3)
      end
    end
  end)

  it("is caught where it hugs a wall that the guard keeps off, but not through a railing", function()
    local railing = { x = 10, y = -1, width = 0.05, height = 12, see_through = true }
    for _, case in ipairs { { { 8, 0.1 }, 1 }, { { 10.16, 5 }, 0 } } do
      local world = worlds.new(boxes.field(20, 10, { railing }, 0.3))
      local catches = worlds.record(world, "caught")
      world:spawn { position = case[1], driven = true }
      world:spawn { position = { 5, 5 }, team = 2, sight = EYES, behaviour = B.chase() }
      run(world, 4)
      assert.equal(case[2], #catches)
    end
  end)
end)

describe("a chase", function()
  local MOVES = {
    set_velocity = function(agent) agent:set_velocity(-50, 0) end,
    teleport = function(agent, time) agent:teleport(3500 - 50 * time, 300) end,
    set_position = function(agent, time) agent:set_position(3500 - 50 * time, 300) end,
  }
  for how, move in pairs(MOVES) do
    for _, rate in ipairs { 20, 240 } do
      it(("catches a slower player moved by %s, at %d frames a second"):format(how, rate), function()
        local world = worlds.new(boxes.field(4000, 600, nil, 12), { defaults = { radius = 12, speed = 100 } })
        local hero = world:spawn { position = { 3500, 300 }, speed = 50, driven = how == "set_position" }
        local behaviour = B.priority { B.chase(), B.guard() }
        local guard =
          world:spawn { position = { 3680, 300 }, team = 2, sight = { radius = 200 }, behaviour = behaviour }
        local status
        world:on("caught", function() status = { guard:status() } end)
        assert.near(3.1, run(world, 10, function(time) return move(hero.agent, time) or status end, rate), 0.5)
        assert.same({ "running", "chase", "caught" }, status)
      end)
    end
  end

  it("heads off prey that crosses in front of it", function()
    local world = worlds.new(boxes.field(60, 30))
    local hero, catches = world:spawn { position = { 5, 15 }, driven = true }, worlds.record(world, "caught")
    world:spawn { position = { 15, 5 }, team = 2, sight = { radius = 30 }, behaviour = B.chase() }
    local seconds = run(world, 12, function(time) return hero.agent:set_position(5 + 2.8 * time, 15) or catches[1] end)
    assert.near(3.3, seconds, 0.4) -- running at where it is would take more than twice as long
  end)

  it("catches on a steep slope, and round a corner", function()
    local ramp = { vertices = { { 0, 0, 0 }, { 0, 0, 9 }, { 12, 11, 9 }, { 12, 11, 0 } }, faces = { { 1, 2, 3, 4 } } }
    for _, case in ipairs {
      { assert(prowl.zone.new(ramp)), { 6, 5.5, 4 }, { 1.2, 1.1, 4 } },
      { boxes.field(20, 10, { rectangle(10, 0, 20, 5) }), { 10.2, 5.01 }, { 9.69, 4.6 } },
    } do
      local world = worlds.new(case[1])
      local catches = worlds.record(world, "caught")
      world:spawn { position = case[2], driven = true }
      world:spawn { position = case[3], team = 2, sight = EYES, behaviour = B.chase() }
      run(world, 4)
      assert.equal(1, #catches)
    end
  end)

  it("keeps a narrow cone on its prey", function()
    local world = worlds.new(boxes.field(20, 10))
    local losses, catches = worlds.record(world, "lost"), worlds.record(world, "caught")
    world:spawn { position = { 12, 5 } }
    world:spawn { position = { 5, 5 }, team = 2, sight = { radius = 9, angle = 0.5 }, behaviour = B.chase() }
    run(world, 5)
    assert.same({ 0, 1 }, { #losses, #catches })
  end)

  it("gives way to the next behaviour while its prey is out of reach, and takes over when it is not", function()
    local zone = boxes.field(20, 10)
    local railing, world = zone:add_obstacle(rectangle(10, -1, 11, 11), { see_through = true }), worlds.new(zone)
    local behaviour = B.priority { B.chase(), B.search(), B.guard() }
    local guard, catches =
      world:spawn { position = { 5, 5 }, sight = EYES, behaviour = behaviour }, worlds.record(world, "caught")
    world:spawn { position = { 15, 5 }, team = 2 }
    run(world, 8)
    run(world, 5, function() assert.equal("guard", doing(guard)) end)
    railing:remove()
    assert.is_true(run(world, 6, function() return catches[1] end) ~= nil)
  end)
end)

describe("an NPC at a door", function()
  local function rooms(options)
    local zone = boxes.field(20, 10, { rectangle(10, -1, 10.2, 4), rectangle(10, 6, 10.2, 11) }, 0.3)
    return worlds.new(zone), zone:add_door(rectangle(10, 4, 10.2, 6), options)
  end

  it("opens it, passes and shuts it, with events", function()
    local world, door = rooms { shut_behind = true }
    local log = worlds.record(world, "door_opening", "door_opened", "door_shut")
    local npc = world:spawn { position = { 5, 5 }, behaviour = B.move_to { 15, 5 } }
    assert(run(world, 3, function() return select(3, npc:status()) == "opening a door" end))
    run(world, 4)
    assert.equal("success", (npc:status()))
    assert.same({ "door_opening", "door_opened", "door_shut" }, { log[1].event, log[2].event, log[3].event })
    assert.is_true(log[3][1] == npc and log[3][2] == door and door:state() == "shut")
  end)

  it("patrols through it only with its key", function()
    for _, keys in ipairs { { "brass" }, {} } do
      local world = rooms { state = "locked", keys = { "brass" } }
      local reached = worlds.record(world, "waypoint")
      local patrol = B.patrol { points = { { 15, 5 }, { 2, 2 }, { 2, 8 } } }
      local npc = world:spawn { position = { 5, 5 }, keys = keys, behaviour = patrol }
      assert.equal(keys[1] ~= nil, npc:can_reach(15, 5))
      assert(run(world, 8, function() return reached[1] end))
      assert.equal(keys[1] and 1 or 2, reached[1][2])
    end
  end)

  it("turns back from its patrol as soon as it is locked", function()
    local world, door = rooms { state = "open" }
    local npc = world:spawn { position = { 2, 5 }, behaviour = B.patrol { points = { { 15, 5 }, { 2, 2 } } } }
    run(world, 0.5)
    door:set_state "locked"
    run(world, 1.5, function() assert.is_true(npc:position() < 5) end)
  end)

  it("neither sees nor catches through it while it is shut", function()
    local world = rooms { state = "locked", see_through = true }
    local catches = worlds.record(world, "caught")
    world:spawn { position = { 10.52, 5 }, driven = true }
    world:spawn { position = { 9.6, 5 }, team = 2, sight = EYES, behaviour = B.chase { reach = 2 } }
    run(world, 2)
    assert.equal(0, #catches)

    local door
    world, door = rooms()
    catches = worlds.record(world, "caught")
    local hero = world:spawn { position = { 10.52, 5 }, driven = true }
    local guard =
      world:spawn { position = { 7, 5 }, team = 2, sight = EYES, behaviour = B.priority { B.chase(), B.search() } }
    assert.is_false(guard:can_see(hero))
    world:alert(2, hero)
    assert(run(world, 5, function() return catches[1] end))
    assert.equal("open", door:state())
  end)
end)

describe("NPCs", function()
  it("queue for a ladder, and take their time on it", function()
    local zone = boxes.storeys()
    local ladder, world = zone:add_link { from = { 10, 0, 5 }, to = { 10, 3, 5 }, capacity = 1 }, worlds.new(zone)
    local log, npcs, has_waited = worlds.record(world, "link_entered", "link_left"), {}, false
    for i = 1, 3 do
      npcs[i] = world:spawn { position = { 8, 0, 3 + i }, behaviour = B.move_to { 15, 3, 3 + i } }
    end
    run(world, 10, function() has_waited = has_waited or select(3, npcs[1]:status()) == "waiting for a link" end)
    assert.is_true(has_waited)
    for i = 1, 3 do
      local entered, left = log[2 * i - 1], log[2 * i]
      assert.is_true(left.event == "link_left" and left[1] == entered[1] and left[2] == ladder)
      assert.near(1, left.time - entered.time, 0.1)
      assert.equal("success", (npcs[i]:status()))
    end
  end)

  it("say that they are trapped, and carry on once freed", function()
    local zone = boxes.field(20, 10)
    local world = worlds.new(zone)
    local log = worlds.record(world, "trapped", "freed", "waypoint")
    local npc = world:spawn { position = { 5, 5 }, behaviour = B.patrol { points = { { 15, 5 }, { 5, 5 } } } }
    run(world, 0.5)
    local lid = zone:add_obstacle(rectangle(-1, -1, 21, 11))
    run(world, 2)
    assert.same({ "running", "patrol", "trapped" }, { npc:status() })
    lid:remove()
    run(world, 5)
    assert.same({ "trapped", "freed", "waypoint", 1 }, { log[1].event, log[2].event, log[3].event, log[3][2] })
  end)

  it("wait where their ground has gone, and carry on when it is back", function()
    local zone = boxes.field(10, 10)
    local pier, world = zone:add_ground(rectangle(9, 4, 30, 6)), worlds.new(zone)
    local log = worlds.record(world, "stranded", "freed")
    local npc = world:spawn { position = { 25, 5 }, behaviour = B.move_to { 5, 5 } }
    run(world, 0.5)
    pier:remove()
    run(world, 2)
    assert.same({ "running", "move_to", "stranded" }, { npc:status() })
    zone:add_ground(rectangle(9, 4, 30, 6))
    run(world, 8)
    assert.same({ "stranded", "freed", "success" }, { log[1].event, log[2].event, (npc:status()) })
  end)

  it("spread along the near side of a building, however it is named, and keep going there after a load", function()
    local zone = boxes.field(40, 20, nil, 0.3)
    local hall, world, npcs = zone:add_obstacle(rectangle(10, 8, 14, 12), { id = "hall" }), worlds.new(zone), {}
    for i, behaviour in ipairs {
      B.move_to(hall),
      B.move_to "work",
      B.follow { target = hall },
      B.script(function(npc) npc:move_to(hall) end),
    } do
      npcs[i] =
        world:spawn { position = { 24 + i, 10 }, behaviour = behaviour, memory = { work = { obstacle = "hall" } } }
    end
    run(world, 1)
    assert(world:restore(world:encode()))
    run(world, 8)
    for i, npc in ipairs(npcs) do
      assert.equal(i == 3 and "running" or "success", (npc:status()))
      assert.near(14.6, npc:position(), i == 3 and 1.5 or 0.4)
    end
    hall:remove()
    npcs[1]:set_behaviour(B.move_to { obstacle = "hall" })
    run(world, 0.5)
    assert.same({ "no_target", "no_target" }, { select(3, npcs[1]:status()), (select(3, npcs[3]:status())) })
    raises("or an obstacle, got boolean", function() B.move_to(true) end)
  end)

  it("move as a group, and a patrol does not take that goal for its own", function()
    local world = worlds.new(boxes.field(30, 10))
    local reached = worlds.record(world, "waypoint")
    local idler = world:spawn { position = { 2, 2 } }
    local patroller = world:spawn { position = { 2, 4 }, behaviour = B.patrol { points = { { 28, 5 }, { 2, 5 } } } }
    run(world, 0.1)
    world.crowd:move_group({ idler, patroller }, 8, 8)
    assert(run(world, 4, function() return idler:distance_to(8, 8) < 1 and patroller:distance_to(8, 8) < 1 end))
    assert(run(world, 10, function() return reached[1] end))
    assert.is_true(patroller:distance_to(28, 5) < 1)
  end)
end)
