-- The size of a script's journal, and when a script starts again.
local B = require "prowl.behaviour"
local scripts = require "spec.support.scripts"

local new_scene = scripts.new_scene

describe("a script's journal", function()
  it("stays small however long it loops", function()
    local scene = new_scene(B.script(function(npc)
      for lap = 1, math.huge do
        npc:wait(npc:random() / 10)
        if lap % 7 == 0 then npc:face(npc:random_point()) end
      end
    end))
    scene:spawn("a", { behaviour = "it" })
    local largest = 0
    for _ = 1, 100 do
      scene:run(3)
      largest = math.max(largest, #scene.world:encode())
    end
    assert.is_true(largest < 8000, largest)
  end)
end)

describe("a script that goes another way", function()
  local function after_edit(old, new)
    local before, after = new_scene(B.script(old)), new_scene(B.script(new))
    before:spawn("a", { id = "g", behaviour = "it" })
    before:run(0.5)
    assert(after.world:restore(before.world:encode()))
    after:run(6)
    return after, after.world:get "g"
  end

  it("starts again, with an event, if it was edited", function()
    local scene = after_edit(function(npc) npc:wait(9) end, function(npc)
      npc:emit "said"
      npc:face(1, 1)
    end)
    assert.same({ 1, 1, "g" }, { #scene.said, #scene.restarts, scene.restarts[1].npc:id() })
    assert.matches("edited", scene.restarts[1].detail)
  end)

  it("starts again if what it read of the game's has changed since the save", function()
    local function script(is_night)
      return function(npc)
        if is_night then
          npc:wait(2)
          npc:emit("said", "night")
        else
          npc:wait(2)
        end
      end
    end
    local scene = after_edit(script(false), script(true))
    assert.same({ 1, "night" }, { #scene.restarts, scene.said[1].detail })
  end)

  it("starts again once it uses a file that it had opened", function()
    local function script(npc)
      local file = assert(io.tmpfile())
      npc:wait(1)
      npc:emit("said", file:seek "end" + 5)
      file:close()
    end
    local scene = after_edit(script, script)
    assert.matches("could not be saved", scene.restarts[1].detail)
    assert.same({ 1, 5 }, { #scene.said, scene.said[1].detail })
  end)

  it("only changes its goal, if that is all that was edited", function()
    local function script(x)
      return function(npc)
        npc:emit "said"
        npc:move_to(x, 5)
      end
    end
    local scene, npc = after_edit(script(9), script(2))
    assert.same({ 0, 0 }, { #scene.said, #scene.restarts })
    assert.near(2, npc:position(), 0.3)
  end)
end)
