local B = require "prowl.behaviour"
local castle = require "spec.squad.castle"
local draw_mind = require "prowl.love.mind"
local garbage = require "spec.support.garbage"

local function count(guards, holds)
  local found = 0
  for _, guard in ipairs(guards) do
    found = found + (holds(guard) and 1 or 0)
  end
  return found
end

local function is_asleep(guard) return guard:explain():find "sleep: running.-use: running %(using%)" end
local function is_calm(guard) return guard:state() == "calm" end

describe("the garrison mod", function()
  it("has under 150 lines", function()
    local lines = 0
    for _ in io.lines "examples/mods/garrison.lua" do
      lines = lines + 1
    end
    assert.is_true(lines < 150)
  end)

  it("changes shifts, faces the way of its posts, and makes no garbage", function()
    local scene, guards = castle(1)
    scene:run(30)
    assert.is_true(count(guards, is_asleep) == 4 and is_asleep(guards[2]) and true)
    scene.world:set_clock(24)
    scene:run(35)
    assert.is_true(count(guards, is_asleep) == 4 and is_asleep(guards[1]) and true)
    for _, post in ipairs(scene:points "P") do
      local function is_posted(guard)
        return guard:distance_to(post) < 0.5 and math.abs(guard:heading() - math.pi / 2) < 1.1
      end
      assert.are.equal(1, count(guards, is_posted))
    end
    scene.world:set_clock(0, 1)
    scene.world.handlers = {} -- the scene keeps a log
    scene:run(50)
    assert.is_true(garbage(function() scene.world:update(0.1) end, 240) < 500)
  end)

  for _, news in ipairs { false, "shout" } do
    it("rings the bell once, combs the castle and stands down, with news by " .. (news or "team"), function()
      local function play(restores)
        local scene, guards = castle(2, news or nil)
        local world, rung, ended = scene.world, 0, scene:events "search_ended"
        world:on("use_ended", function(_, id, _, is_done) rung = rung + (id == "bell" and is_done and 1 or 0) end)
        local function run_until(condition, seconds)
          assert(scene:run_until(function()
            if restores and world:time() % 1.3 < 0.033 then assert(world:restore(world:encode())) end
            return condition()
          end, seconds))
        end
        scene:run(20)
        local thief =
          scene:spawn("t", { id = "thief", team = 2, speed = 4, sight = { radius = 8 }, behaviour = B.hide() })
        thief.agent:teleport(guards[7]:position() + 2 * math.cos(guards[7]:heading()), 9.5)
        run_until(function() return rung > 0 and count(guards, is_calm) == 0 end, 20)
        thief:set { ignored = true }
        thief.agent:teleport(36, 2)
        run_until(function() return count(guards, is_calm) == 8 end, 90)
        assert.are.same({ 1, "empty" }, { rung, ended[#ended][1] })
        return world:encode()
      end
      assert.is_true(play(false) == play(true))
    end)
  end
end)

describe("draw_mind", function()
  it("shows the NPC under the mouse, or else the one that it is given, and changes nothing", function()
    local scene, guards = castle(1)
    scene:run(10)
    local thief = scene:spawn("h", { team = 2 })
    guards[7]:inform(thief)
    scene:run(3)
    guards[7]:find_position(B.position { tests = { { "search" } } })
    local texts, polygons, mouse = {}, 0, { guards[7]:position() }
    local graphics = {
      print = function(text) texts[#texts + 1] = text end,
      polygon = function() polygons = polygons + 1 end,
      transformPoint = function(x, y) return 40 * x, 40 * y end,
      getWidth = function() return 800 end,
      getFont = function()
        return { getHeight = function() return 12 end, getWidth = function() return 99 end }
      end,
    }
    setmetatable(graphics, {
      __index = function()
        return function() end
      end,
    })
    local function position() return 40 * mouse[1], 40 * mouse[2] end
    rawset(
      _G,
      "love",
      { graphics = graphics, mouse = { getPosition = position }, math = { isConvex = function() return true end } }
    )
    finally(function() rawset(_G, "love", nil) end)
    local before = scene.world:encode()
    assert.is_true(draw_mind(scene.world) == guards[7])
    local text = table.concat(texts, "\n")
    assert.matches("NPC%(7%) of 1:garrison\n%a+, %d+%%.*search: running.*history.*entered wary", text)
    assert.is_true(polygons > 60)
    mouse = { -5, -5 }
    assert.is_nil(draw_mind(scene.world))
    assert.is_true(draw_mind(scene.world, { npc = guards[2] }) == guards[2] and before == scene.world:encode())
  end)
end)
