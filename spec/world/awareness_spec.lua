local B = require "prowl.behaviour"
local boxes = require "spec.sense.boxes"
local prowl = require "prowl"
local raises = require "spec.support.raises"
local worlds = require "spec.world.worlds"

local doing, run, rectangle = worlds.doing, worlds.run, boxes.rectangle
local EYES = { radius = 20, angle = math.rad(120) }

describe("awareness", function()
  -- The seconds until a guard at 5, 15 is alert. `options` are the thief's, and `each` is given it at every update.
  local function seconds_to_notice(options, zone, each)
    local world = worlds.new(zone or boxes.field(40, 30), { notice = 4 })
    local guard = world:spawn { position = { 5, 15 }, sight = EYES }
    options.team, options.driven = 2, true
    local thief = world:spawn(options)
    return run(world, 30, function(time) return each and each(thief, time) or guard:awareness(thief) == "alert" end, 10)
  end

  it("takes `notice` seconds at the edge of sight, and less up close", function()
    assert.near(4, seconds_to_notice { position = { 25, 15 } }, 0.15)
    assert.near(1.4, seconds_to_notice { position = { 6, 15 } }, 0.15)
  end)

  it(
    "rises slower in the corner of the eye, in the dark, in a bush and behind a corner, and faster on the move",
    function()
      local plain = seconds_to_notice { position = { 15, 15 } }
      assert.is_true(seconds_to_notice { position = { 11, 23 } } > 1.5 * plain)
      assert.is_true(seconds_to_notice { position = { 15, 15 }, visibility = 0.5 } > 2 * plain)
      assert.is_nil(seconds_to_notice { position = { 15, 15 }, visibility = 0.1 })
      assert.is_true(
        seconds_to_notice({ position = { 15, 15 } }, boxes.field(40, 30, { rectangle(13, 0, 14, 15.1) })) > 2 * plain
      )
      local garden = boxes.field(40, 30)
      garden:add_concealment({ x = 15, y = 15, radius = 1 }, { depth = 2 })
      assert.near(2 * plain, seconds_to_notice({ position = { 15, 15 } }, garden), 0.4)
      assert.is_true(garden:can_walk(5, 15, 20, 15))
      local function jog(thief, time) thief.agent:set_position(15, 15 + (time * 10 % 2 < 0.5 and 0.3 or 0)) end
      assert.is_true(seconds_to_notice({ position = { 15, 15 } }, nil, jog) < 0.6 * plain)
    end
  )

  it("goes through every stage and back, with an event at each change, for each target apart", function()
    local world = worlds.new(boxes.field(60, 30), { notice = 3, calm = 3 })
    local guard = world:spawn { position = { 5, 15 }, sight = EYES }
    local thief, other = world:spawn { position = { 20, 15 }, team = 2 }, world:spawn { position = { 50, 5 }, team = 2 }
    local changes = {}
    world:on("awareness", function(npc, subject, stage, previous)
      assert.is_true(npc == guard and subject == thief and npc:awareness(thief) == stage)
      changes[#changes + 1] = previous .. ">" .. stage
    end)
    run(world, 3)
    assert.same({ "alert", 1, thief:id() }, { guard:awareness() })
    assert.equal("unaware", (guard:awareness(other)))
    thief.agent:teleport(50, 25)
    run(world, 4)
    local up = "unaware>suspicious suspicious>searching searching>alert "
    assert.equal(up .. "alert>searching searching>suspicious suspicious>unaware", table.concat(changes, " "))
  end)

  it("rises alike at any frame rate, and in any order of spawning", function()
    local function suspicion(rate, ...)
      local world, guard = worlds.new(boxes.field(40, 30), { notice = 10 }), nil
      for _, x in ipairs { ... } do
        local npc = world:spawn { position = { x, 15 }, team = x == 5 and 1 or 2, sight = EYES }
        guard = x == 5 and npc or guard
      end
      run(world, 2, nil, rate)
      return guard:suspicion()
    end
    assert.equal(suspicion(30, 5, 24, 7), suspicion(30, 7, 24, 5))
    assert.near(suspicion(20, 5, 7), suspicion(240, 5, 7), 1e-6)
  end)

  it("is raised by noises, though never to alert", function()
    local world = worlds.new(boxes.field(40, 30))
    local guard, stages = world:spawn { position = { 5, 15 } }, {}
    for i = 1, 3 do
      world:noise(8, 15, 10)
      stages[i] = guard:awareness()
    end
    assert.same({ "suspicious", "searching", "searching" }, stages)
  end)
end)

describe("a team", function()
  local function garrison(chase)
    local world = worlds.new(boxes.field(100, 20), { notice = 5 })
    local behaviour = B.priority { B.chase(chase), B.search(), B.investigate(), B.guard() }
    local near = world:spawn { position = { 5, 5 }, sight = { radius = 8 }, behaviour = behaviour }
    local far = world:spawn { position = { 60, 15 }, sight = { radius = 8 }, behaviour = behaviour }
    return world, near, far, world:spawn { position = { 12, 5 }, team = 2, driven = true }
  end

  it("is not sent by a glimpse, but is once a member is sure", function()
    for _, chase in ipairs { {}, { suspicion = 1 } } do
      local world, near, far, thief = garrison(chase)
      run(world, 0.3)
      thief.agent:set_position(95, 1)
      run(world, 2, function() assert.equal("guard", doing(far)) end)
      thief.agent:set_position(near:position() + 1, 5)
      assert(run(world, 4, function() return near:awareness() == "alert" end))
      assert.equal(chase.suspicion and "guard" or "chase", doing(far))
    end
  end)

  it("is sent by an alert, at once and every time", function()
    local world, near, far, thief = garrison()
    for _, x in ipairs { 35, 80 } do
      thief.agent:set_position(x, 2)
      run(world, 25)
      world:alert(1, thief)
      run(world, 1 / 30)
      assert.same({ "search", "search", "searching" }, { doing(near), doing(far), (far:awareness(thief)) })
      assert(run(world, 12, function() return far:distance_to(thief) < 1 end))
      thief.agent:set_position(500, 500)
      run(world, 40, nil, 5)
    end
  end)
end)

describe("npc:set", function()
  it("changes only what it names", function()
    for _, fog in ipairs { false, true } do
      local world = worlds.new(boxes.field(40, 30), { fog = fog })
      local guard = world:spawn { position = { 5, 15 }, sight = EYES }
      local thief = world:spawn { position = { 15, 15 }, team = 2, visibility = 0.9, height = 1 }
      local behind = world:spawn { position = { 2, 15 }, team = 2 }
      run(world, 2)
      local events = worlds.record(world, "spotted", "lost", "awareness", "concealed")
      for _, options in ipairs { {}, { team = 1 }, { blind = false }, { sight = { radius = 18 } }, { height = 2 } } do
        guard:set(options)
        thief:set { ignored = false }
        run(world, 0.1)
        assert.same({ "alert", thief:id(), false }, { guard:awareness(), guard:target().id, guard:can_see(behind) })
      end
      assert.equal(0, #events)
      guard:set { blind = true }
      run(world, 0.1)
      assert.is_false(guard:target().visible)
      guard:set { blind = false }
      assert.same({ true, false }, { guard:can_see(22.5, 15), guard:can_see(23.5, 15) })
    end
  end)

  it("keeps what the game has set on the explorer", function()
    local world = worlds.new(boxes.field(40, 30), { fog = true })
    local guard = world:spawn { position = { 5, 15 }, sight = EYES }
    guard.explorer:set { radius = 6 }
    guard:set { team = 3, sight = { angle = 1 } }
    assert.same({ 6, true, false }, { guard.explorer:radius(), guard:can_see(10, 15), guard:can_see(12, 15) })
  end)
end)

describe("a mistake in an NPC's options", function()
  it("is named at once, with the remedy", function()
    local world = worlds.new(boxes.field(20, 10))
    local npc = world:spawn { position = { 5, 5 } }
    for remedy, options in pairs {
      ["did you mean 'behaviour'?"] = { behavior = B.wander() },
      ["write sight = { radius = 100 }"] = { sight = 100 },
      ["for degrees write math.rad(90)"] = { sight = { radius = 5, angle = 90 } },
      ["for degrees write math.rad(180)"] = { heading = 180 },
      ["write sight = { angle = ... }"] = { angle = 1 },
      ["'sight.radius' must be a positive number"] = { sight = { angle = 1 } },
      ["call it"] = { behaviour = B.wander },
      ["wrap the list in"] = { behaviour = { B.chase(), B.wander() } },
      ['no behaviour named "gaurd"'] = { behaviour = "gaurd" },
    } do
      options.position = { 5, 5 }
      raises(remedy, function() world:spawn(options) end)
    end
    raises("write position = { x, y }", function() world:spawn { x = 5, y = 5 } end)
    raises("did you mean 'behaviours'?", function() prowl.world.new { zone = world.zone, behaviors = {} } end)
    raises("npc.agent:set", function() npc:set { speed = 3 } end)
    raises("npc:set_behaviour", function() npc:set { behaviour = B.wander() } end)
    raises("prowl.behaviour", function() return prowl.behavior end)
    assert.equal(1, world:count())
  end)
end)
