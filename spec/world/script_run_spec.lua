-- What npc:run remembers from one run to the next.
local B = require "prowl.behaviour"
local scripts = require "spec.support.scripts"

local new_scene = scripts.new_scene

describe("npc:run", function()
  it("looks into one noise once, whether the behaviour is kept or made afresh, and across a restore", function()
    local kept = B.investigate { wait = 0.5 }
    for _, look in ipairs { function() return kept end, function() return B.investigate { wait = 0.5 } end } do
      local scene = new_scene(B.loop(B.script(function(npc)
        if npc:run(B.timeout(20, look())) then npc:emit "said" end
      end)))
      scene:spawn("a", { behaviour = "it" })
      scene.world:noise(4, 4, 30)
      scene:run(5)
      assert(scene.world:restore(scene.world:encode()))
      scene:run(5)
      assert.equal(1, #scene.said)
    end
  end)

  it("keeps one guard's post, and gives a new guard a new one", function()
    local places = {}
    local scene = new_scene(B.script(function(npc)
      local post = B.guard()
      for i = 1, 3 do
        npc:run(B.timeout(4, i < 3 and post or B.guard()))
        places[i] = npc:position()
        npc:move_to(6, 4)
      end
    end))
    scene:spawn("a", { behaviour = "it" })
    scene:run(20)
    assert.near(places[1], places[2], 0.3)
    assert.near(6, places[3], 0.3)
  end)
end)
