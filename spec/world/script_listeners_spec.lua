-- The functions that a script gives to the game, through a restore.
local B = require "prowl.behaviour"
local scripts = require "spec.support.scripts"

local new_scene = scripts.new_scene

describe("a function that a script gave away", function()
  local function play(body, is_fresh, saves_at, is_prompt)
    local function set_up()
      local game = { listeners = { function() end } }
      local events = assert((loadstring or load)("local all = {} return { on = function(f) all[1] = f end }", "=far"))()
      return game, new_scene(B.script(function(npc) return body(npc, game, events) end))
    end
    local game, scene = set_up()
    local words = {}
    scene:spawn("a", { id = "g", behaviour = "it" })
    for update = 1, 30 do
      scene:run(0.1)
      if saves_at[update] then
        local bytes = scene.world:encode()
        if is_fresh then
          game, scene = set_up()
        end
        assert(scene.world:restore(bytes))
      end
      if update % 9 == 0 and not is_prompt then scene:run(0.1) end
      for _, listener in ipairs(game.listeners) do
        listener()
      end
      scene.world:get("g"):emit "bell"
      words[update] = scene.said[1] and scene.said[#scene.said].detail
    end
    return words[30], #game.listeners, scene.restarts[1] and scene.restarts[1].detail
  end

  local function counter(give)
    return function(npc, game, events)
      local heard = 0
      give(npc, game, events, function() heard = heard + 1 end)
      while npc:wait(0.3) do
        npc:emit("said", heard)
      end
    end
  end

  for name, give in pairs {
    ["to a table of the game's"] = function(_, game, _, listener) table.insert(game.listeners, listener) end,
    ["to world:on"] = function(npc, _, _, listener) npc.world:on("bell", listener) end,
    ["and took back"] = function(npc, game, _, listener)
      game.listeners[2] = npc.world:on("bell", listener)
      npc:wait(0.5)
      game.listeners[2] = npc.world:off("bell", listener)
    end,
  } do
    it(name .. " is where it was after a restore, and only once", function()
      local expected = { play(counter(give), false, {}) }
      assert.is_true(expected[1] > 3)
      assert.same(expected, { play(counter(give), false, { [9] = true, [18] = true }) })
      assert.same(expected, { play(counter(give), true, { [9] = true, [18] = true }) })
    end)

    it(name .. " is called between a restore and the next update", function()
      local expected = { play(counter(give), false, {}, true) }
      assert.same(expected, { play(counter(give), false, { [9] = true, [18] = true }, true) })
      assert.same(expected, { play(counter(give), true, { [9] = true, [18] = true }, true) })
    end)
  end

  it("hears an event that is delivered before the first update after a restore", function()
    local function make()
      return B.script(function(npc)
        npc.world:on("knocked", function() npc.memory.knocks = (npc.memory.knocks or 0) + 1 end)
        npc:wait(9)
      end)
    end
    local before, after = new_scene(make()), new_scene(make())
    before:spawn("a", { id = "porter", behaviour = "it" })
    before:spawn("d", { id = "caller" })
    before:run(0.1)
    assert(after.world:restore(before.world:encode()))
    after.world:get("caller"):emit "knocked"
    after.world:flush()
    assert.equal(1, after.world:get("porter").memory.knocks)
  end)

  it("leaves nothing behind if its script has to start again", function()
    local game = { listeners = {} }
    local function make(is_edited)
      return B.script(function(npc)
        table.insert(game.listeners, function() npc:emit "said" end)
        if is_edited then npc:face(1, 1) end
        npc:wait(9)
      end)
    end
    local before, after = new_scene(make(false)), new_scene(make(true))
    before:spawn("a", { behaviour = "it" })
    before:run(0.1)
    local bytes = before.world:encode()
    game.listeners = {}
    assert(after.world:restore(bytes):restore(bytes))
    assert.equal(1, #game.listeners)
    after:run(0.2)
    game.listeners[1]()
    after:run(0.1)
    assert.same({ 1, 1, 1 }, { #after.restarts, #game.listeners, #after.said })
  end)

  it("out of sight starts it again, with the event", function()
    local _, _, reason = play(counter(function(_, _, events, listener) events.on(listener) end), true, { [9] = true })
    assert.matches("gave the game a function", reason)
  end)
end)
