local B = require "prowl.behaviour"
local levels = require "spec.support.levels"
local raises = require "spec.support.raises"
local testing = require "prowl.testing"

describe("composing behaviours", function()
  local scene, log
  before_each(function()
    scene, log = testing.scene(levels.yard, { dt = 0.1, fog = false, allow_errors = true }), {}
  end)

  local function note(text, status)
    return B.action(function()
      log[#log + 1] = text
      return status
    end)
  end

  local function finish(behaviour)
    local npc = scene:spawn("a", { behaviour = behaviour })
    local seconds = assert(scene:run_until(function() return npc:status() ~= "running" end))
    local status, _, reason = npc:status()
    return status, seconds, reason, npc
  end

  it("runs a sequence in order, and stops at a failure", function()
    local status, seconds = finish(B.sequence { note "a", B.wait(1), note("b", "failure"), note "c" })
    assert.same({ "failure", "a", "b" }, { status, log[1], log[2], log[3] })
    assert.near(1.1, seconds, 1e-6)
    scene:run(1)
    assert.equal(2, #log)
  end)

  it("ends a parallel when all succeed or one fails", function()
    assert.near(2, select(2, finish(B.parallel { B.wait(1), note "once", B.wait(2) })), 1e-6)
    assert.equal(1, #log)
    local status, _, reason, npc = finish(B.parallel { B.move_to(scene:point "c"), B.timeout(1, B.wait(5)) })
    assert.same({ "failure", "timeout", "idle" }, { status, reason, npc.agent:state() })
  end)

  it("takes the first of a priority that does not fail", function()
    assert.equal("success", (finish(B.priority { note("a", "failure"), note "b", note "c" })))
    assert.same({ "a", "b" }, log)
  end)

  it("interrupts the lower priority, and starts it afresh afterwards", function()
    local urgent = B.when(function(npc) return npc.memory.urgent end, B.wait(99))
    local walk = B.sequence { note "start", B.move_to(scene:point "c", { pace = 0.5 }) }
    local npc = scene:spawn("a", { behaviour = B.priority { urgent, walk } })
    scene:run(1)
    assert.same({ "moving", 1.5 }, { npc.agent:state(), npc.agent:speed() })
    npc.memory.urgent = true
    scene:run(0.1)
    assert.same({ "idle", 3 }, { npc.agent:state(), npc.agent:speed() })
    assert.matches("  when: running\n    wait: running\n  sequence: interrupted", npc:explain())
    npc.memory.urgent = false
    scene:run(0.1)
    assert.same({ "start", "start" }, log)
    assert.same({ "running", "move_to", "moving" }, { npc:status() })
  end)

  it("leaves the order of the behaviour that takes over", function()
    local back = B.when(function(npc) return npc:time() > 2 end, B.move_to(scene:point "d"))
    local status, _, _, npc = finish(B.priority { back, B.move_to(scene:point "b") })
    assert.equal("success", status)
    assert.is_true(npc:distance_to(scene:point "d") < 0.3)
  end)

  it("loops once an update, and cools down", function()
    scene:spawn("a", { behaviour = B.loop(B.priority { B.cooldown(1, note "shot"), B.wait(0) }) })
    scene:run(3.5)
    assert.equal(4, #log)
  end)

  it("keeps each NPC's progress apart", function()
    local shared = B.wait(1)
    local first = scene:spawn("a", { behaviour = shared })
    scene:run(0.5)
    local second = scene:spawn("b", { behaviour = shared })
    scene:run(0.5)
    assert.same({ "success", "running" }, { (first:status()), (second:status()) })
  end)

  it("runs a script, whose calls block and give results", function()
    scene.zone:add_obstacle { x = 14, y = 0, width = 1, height = 7 }
    local status, _, reason = finish(B.script(function(npc)
      log.moved = { npc:move_to(5.5, 3.5, { within = 0.1 }) }
      log.gap = npc:distance_to(5.5, 3.5)
      log.faced = { npc:face(5.5, 0) }
      log.heading = npc:heading()
      log.blocked = { npc:move_to(scene:point "b") }
      local start = npc:time()
      npc:wait(1)
      npc:wait_until(function(me) return me:time() > start + 1.95 end)
      log.waited = npc:time() - start
      log.timed_out = { npc:wait_until(function() end, 1) }
      log.ran = { npc:run(B.script(function(me) return me:wait(0.2) end)) }
      return nil, "bored"
    end))
    assert.same({ "failure", "bored" }, { status, reason })
    assert.same({ { true }, { true }, { true } }, { log.moved, log.faced, log.ran })
    assert.same({ { nil, "unreachable" }, { nil, "timeout" } }, { log.blocked, log.timed_out })
    assert.is_true(log.gap <= 0.11)
    assert.near(-math.pi / 2, log.heading, 0.1)
    assert.near(2, log.waited, 1e-6)
  end)

  it("does not hang on a script whose calls never take time", function()
    local npc = scene:spawn("a", {
      behaviour = B.script(function(me)
        repeat
        until not me:wait(0)
      end),
    })
    scene:run(1)
    assert.equal("running", (npc:status()))
  end)

  it("stops only the NPC whose code fails, and says so once", function()
    local broken = scene:spawn("a", { behaviour = B.parallel { B.wander(), B.action(function(npc) npc:wait(1) end) } })
    local sound = scene:spawn("b", { behaviour = B.wait(0.5) })
    scene:run(1)
    assert.equal(1, #scene.errors)
    assert.matches("compose_spec.lua:%d+: npc:wait: it blocks", scene.errors[1])
    assert.same({ "failure", "idle", "success" }, { broken:status(), broken.agent:state(), (sound:status()) })
  end)

  it("lets a behaviour remove its NPC or replace itself", function()
    local gone = scene:spawn("a", { behaviour = B.sequence { B.action(function(npc) npc:remove() end), B.wander() } })
    scene:spawn("b", { behaviour = B.script(function(npc) npc:set_behaviour(note "next") end) })
    scene:run(0.3)
    assert.same({ { "next" }, {}, 1 }, { log, scene.errors, scene.world:count() })
    raises("this NPC was removed", function() gone:position() end)
  end)

  it("refuses misuse at the caller's line", function()
    raises("behaviour.sequence: 'behaviour' must be a behaviour (call it", function() B.sequence { B.chase } end)
    raises("'behaviour' must be a behaviour, got nil", function() B.priority { B.chase(), nil, B.chase() } end)
    raises("'list' must be a list of behaviours", function() B.priority(B.chase()) end)
    raises("'seconds' must be", function() B.wait(0 / 0) end)
    raises("'seconds' must be", function() B.timeout(B.chase(), 1) end)
    raises("behaviour.patrol: 'points' must be", function() B.patrol {} end)
    raises("unknown option 'wiat'", function() B.patrol { points = { { 1, 1 } }, wiat = 1 } end)
    raises("'order' must be", function() B.patrol { points = { { 1, 1 } }, order = "pingpong" } end)
    raises("at most 1000 parts", function()
      local doubled = B.wait(1)
      for _ = 1, 10 do
        doubled = B.parallel { doubled, doubled }
      end
    end)
  end)
end)
