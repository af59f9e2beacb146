-- Waits in functions with `...`, whose values Lua 5.1 hides.
local B = require "prowl.behaviour"
local scripts = require "spec.support.scripts"

local compare, new_scene = scripts.compare, scripts.new_scene

describe("a script that has long waited in functions with varying arguments", function()
  local can_set_them = _VERSION ~= "Lua 5.1" or package.loaded.jit ~= nil

  -- Saves at every update round the one where Lua 5.1 drops its loop. Counts the restores that started it again.
  local function count_restarts(body)
    local behaviour = B.script(body)
    local scene, saves, restarts = new_scene(behaviour), {}, 0
    scene:spawn("a", { id = "g", behaviour = "it", memory = { total = 0 } })
    for update = 1, 215 do
      scene:run(0.1)
      if update > 200 and update < 209 then saves[#saves + 1] = { scene.world:encode(), #scene.said } end
    end
    for _, save in ipairs(saves) do
      local other = new_scene(behaviour)
      assert(other.world:restore(save[1]))
      other:run(0.4)
      if other.restarts[1] then
        assert.matches("values of `...`", other.restarts[1].detail, 1, true)
        restarts = restarts + 1
      else
        assert.is_true(#other.said > 0)
        for i, event in ipairs(other.said) do
          assert.equal(scene.said[save[2] + i].detail, event.detail)
        end
      end
    end
    return restarts
  end

  local function say(npc, ...)
    coroutine.yield()
    coroutine.yield()
    npc.memory.total = npc.memory.total + ...
    npc:emit("said", npc.memory.total)
  end

  it("has their latest values, or starts again and says why", function()
    local restarts = count_restarts(function(npc)
      for i = 1, 999 do
        say(npc, i + npc.memory.total % 7)
      end
    end)
    assert.equal(can_set_them, restarts == 0)
  end)

  it("carries on if it also waits outside them", function()
    local function body(npc, ...)
      for i = 1, 999 do
        coroutine.yield()
        say(npc, i + select("#", ...))
      end
    end
    assert.equal(0, count_restarts(body))
  end)

  it("keeps what it has changed in a table among them", function()
    local function count(npc, ...)
      while true do
        npc:wait(0.1);
        (...).n = (...).n + 1
        npc:emit("said", (...).n)
      end
    end
    compare(function()
      return B.script(function(npc) count(npc, { n = 0 }) end)
    end, 3)
  end)

  it("carries on if it is all one call", function()
    local function count(npc, ...)
      for i = 1, 999 do
        coroutine.yield()
        npc:emit("said", i * ...)
      end
    end
    assert.equal(0, count_restarts(function(npc) count(npc, npc:random(2, 99)) end))
  end)
end)

describe("a restored script has one table where it passed as `...` one", function()
  local COUNT = [[
    local function count(times, ...)
      for _ = 1, times do
        npc:wait(0.1);
        (...).n = (...).n + 1
        npc:emit("said", (...).n .. " " .. tostring(... == npc.memory.kept))
      end
    end ]]
  for name, body in pairs {
    ["that it also names"] = "while true do local tally = { n = 0 } count(5, tally) npc:emit('said', tally.n) end",
    ["inside another"] = "local box = { { n = 0 } } while true do count(4, box[1]) npc:emit('said', box[1].n) end",
    ["that is in its memory"] = "while true do npc.memory.kept = { n = 0 } count(3, npc.memory.kept) end",
  } do
    scripts.compare_text(it, name, COUNT .. body, 2, 3)
  end

  scripts.compare_text(
    it,
    "of several, in a loop that is long enough to be dropped",
    [[
    local function patrol(...)
      while true do
        for _, post in ipairs { ... } do
          npc:wait(0.1)
          post.visits = post.visits + 1
          npc:emit("said", post.visits)
        end
      end
    end
    patrol({ visits = 0 }, { visits = 100 })]],
    22,
    211
  )

  scripts.compare_text(
    it,
    "after a long turn",
    [[
    local function rest(...)
      npc:wait(1)
      npc:emit("said", (...).n)
    end
    local sum = 0
    for i = 1, 20000 do sum = sum + i % 3 end
    rest { n = sum }]],
    2
  )

  it("that has no name, or else it starts again and says why", function()
    local text = "local B = ... return B.script(function(npc) " .. COUNT .. " count(999, { n = 0 }) end)"
    local scene = new_scene(assert((loadstring or load)(text))(B))
    scene:spawn("a", { behaviour = "it" })
    scene:run(21)
    assert(scene.world:restore(scene.world:encode()))
    scene:run(0.2)
    local is_hidden = _VERSION == "Lua 5.1" and not package.loaded.jit
    assert.equal(is_hidden, scene.restarts[1] ~= nil)
    assert.matches(is_hidden and "^%d " or "^" .. #scene.said .. " ", scene.said[#scene.said].detail)
  end)
end)
