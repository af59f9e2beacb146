local B = require "prowl.behaviour"
local draw_world = require "prowl.love.world"
local levels = require "spec.support.levels"
local testing = require "prowl.testing"

local function nothing() end

describe("draw_world", function()
  -- The text that a drawing prints, and how much deeper it leaves the graphics stack.
  local function printed(world, options)
    local texts, depth = {}, 0
    local graphics = {
      print = function(text) texts[#texts + 1] = text end,
      push = function() depth = depth + 1 end,
      pop = function() depth = depth - 1 end,
      transformPoint = function(x, y) return x, y end,
      getFont = function()
        return { getHeight = function() return 12 end, getWidth = function() return 99 end }
      end,
    }
    setmetatable(graphics, { __index = function() return nothing end })
    rawset(_G, "love", { graphics = graphics, math = { isConvex = function() return true end } })
    local ok, problem = pcall(draw_world, world, options)
    rawset(_G, "love", nil)
    assert(ok, problem)
    return table.concat(texts, "|"), depth
  end

  it("says what each NPC is doing and why, and changes nothing", function()
    local scene = testing.scene(levels.yard)
    local guard = scene:spawn("a", { id = "guard", behaviour = B.priority { B.investigate(), B.chase() } })
    scene:spawn("d", { team = 2 })
    scene:run(0.2)
    local before = scene.world:encode()
    assert.same({ "suspicious|chase|closing in|suspicious|idle", 0 }, { printed(scene.world) })
    assert.equal("suspicious|idle", (printed(scene.world, { team = 2 })))
    local outline = "NPC(guard)\npriority: running\n  investigate: failure (no_noise)\n  chase: running (closing in)"
    assert.equal(outline, (printed(scene.world, { labels = false, explain = guard })))
    assert.is_true(before == scene.world:encode())
  end)
end)
