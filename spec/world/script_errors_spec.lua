local B = require "prowl.behaviour"
local levels = require "spec.support.levels"
local mods = require "prowl.mod"
local testing = require "prowl.testing"

local TEXT = [[local B = behaviour or ...
local function count(purse)
  return purse.gold + 1
end
local function pay(npc)
  npc.memory.gold = count(npc.memory.purse)
end
return B.%s(function(npc)
  pay(npc)
end)]]

local TRACEBACK = table.concat({
  "stack traceback:",
  "pay.lua:3: in function 'count'",
  "pay.lua:6: in function 'pay'",
  "pay.lua:9: in function <pay.lua:8>",
}, "\n\t")

local function first_error(behaviour)
  local scene = testing.scene(levels.yard, { allow_errors = true, fog = false })
  local errors = scene:events "script_error"
  scene:spawn("a", { behaviour = behaviour })
  assert(scene:run_until(function() return errors[1] end, 1))
  return errors[1].detail, errors[1][1], scene
end

describe("a script_error has a traceback of the user's calls", function()
  for _, kind in ipairs { "script", "action" } do
    local text = TEXT:format(kind)
    for owner, make in pairs {
      game = function() return assert((loadstring or load)(text, "@pay.lua"))(B) end,
      mod = function() return assert(mods.compile(text, "pay.lua")) end,
    } do
      it(("in a %s's %s"):format(owner, kind), function()
        local message, traceback = first_error(make())
        assert.matches("^pay.lua:3: attempt to index[^\n]*$", message)
        assert.equal(TRACEBACK, traceback)
      end)
    end
  end

  it("that is short after endless recursion", function()
    -- Lua drops any finalizer that falls due on a full stack, which would leak the zones of earlier specs.
    collectgarbage "stop"
    finally(function() collectgarbage "restart" end)
    local function dive() return 1 + dive() end
    for _, kind in ipairs { B.action, B.script } do
      local message, traceback = first_error(kind(dive))
      assert.matches("stack overflow", message)
      assert.is_true(#traceback < 3000)
    end
  end)

  it("or else names the behaviour, and a save keeps it", function()
    local _, traceback, scene = first_error(B.move_to "nowhere")
    assert.equal("stack traceback:\n\tin behaviour move_to", traceback)
    local copy = assert(testing.scene(levels.yard, { fog = false }).world:restore(scene.world:encode()))
    assert.matches(traceback, copy:get(1):explain(), 1, true)
  end)
end)
