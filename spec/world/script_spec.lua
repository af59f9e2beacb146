local B = require "prowl.behaviour"
local levels = require "spec.support.levels"
local mods = require "prowl.mod"
local testing = require "prowl.testing"

local function new_scene(behaviour)
  local scene = testing.scene(levels.yard, { behaviours = { it = behaviour }, fog = false, dt = 0.1 })
  scene.said, scene.restarts = scene:events "said", scene:events "script_restarted"
  return scene
end

local function words_of(scene, words)
  for _, event in ipairs(scene.said) do
    words[#words + 1] = ("%.1f %s"):format(event.time, tostring(event.detail))
  end
  return words
end

-- Plays a behaviour straight through, and again moving to a new world every few updates. `make(game)` gives it.
-- Both must say the same things at the same times, and leave the same memory and the same game.
local function compare(make, seconds)
  local results = {}
  for run, interval in ipairs { math.huge, 7 } do
    local game, words = { gold = 0, doors = { { opened = 0 }, { opened = 0 }, { opened = 0 } } }, {}
    local scene = new_scene(make(game))
    scene:spawn("a", { id = "g", behaviour = "it", memory = { gold = 0 } })
    scene:spawn("d", { id = "thief", team = 2 })
    for update = 1, seconds * 10 do
      scene:run(0.1)
      if update % interval == 0 then
        local bytes = scene.world:encode()
        words_of(scene, words)
        scene = new_scene(make(game))
        assert(scene.world:restore(bytes))
        scene.world:flush()
        assert.is_nil(scene.restarts[1] and scene.restarts[1].detail)
      end
    end
    local npc = scene.world:get "g"
    results[run] = { words_of(scene, words), npc.memory, game, { npc:position() }, { npc:status() } }
  end
  assert.same(results[1], results[2])
  assert.is_true(#results[1][1] > 0)
  return results[2][2], results[2][3]
end

local SCRIPTS = {
  ["pays once"] = [[
    npc.memory.gold = npc.memory.gold + 100
    npc:emit("said", "paid")
    npc:wait(3)
    npc:emit("said", npc.memory.gold)]],
  ["branches on a memory that it then changes"] = [[
    if not npc.memory.paid then
      npc.memory.paid = true
      npc:wait(2)
      npc:emit("said", "first")
    else
      npc:wait(2)
      npc:emit("said", "again")
    end]],
  ["counts in nested loops"] = [[
    local total = 0.0
    for i = 1, 6 do
      for _, step in ipairs { 0.1, 0.2, 0.3 } do
        total = total + i * step
        npc:wait(step)
      end
      if i % 4 == 0 then npc:move_to(npc:random_point(3)) end
      npc:emit("said", total)
    end]],
  ["counts down, in fractions, and with an iterator whose state is a number"] = [[
    local function upto(limit, i) return i < limit and i + 1 or nil end
    for i = 40, 1, -3 do
      for share = 0.5, 1.2, 0.25 do
        for k in upto, 2, 0 do
          npc:wait(0.1)
          npc:emit("said", i .. " " .. share .. " " .. k)
        end
      end
    end]],
  ["waits several times on one line"] = [[
    local a, b = 0, 0
    while true do a = a + 1 npc:wait(0.1) b = b + a npc:wait(0.1) npc:emit("said", b) end]],
  ["waits in functions that it passes round"] = [[
    local walk, rest
    local laps = 0
    function walk()
      npc:move_to(npc:random_point(1))
      laps = laps + 1
      return rest
    end
    function rest()
      npc:wait(npc:random(1, 3) / 10)
      npc:emit("said", laps)
      return npc:random(2) == 1 and walk or rest
    end
    local state = walk
    while true do
      state = state()
    end]],
  ["keeps functions in a table, and a count in a closure"] = [[
    local steps = {
      function() npc:emit("said", "one") end,
      function() npc:emit("said", "two") end,
    }
    local count
    do
      local n = 0
      function count()
        n = n + 1
        return n
      end
    end
    while true do
      steps[count() % 2 + 1]()
      npc:wait(0.1)
      npc:emit("said", count() + count())
    end]],
  ["shares a table with its memory"] = [[
    local log = {}
    npc.memory.log = log
    for i = 1, 50 do
      log[#log + 1] = i
      npc:wait(0.2)
      npc:emit("said", #npc.memory.log)
    end]],
  ["holds the table that npc:target fills"] = [[
    npc:wait_until(function() return npc:target() end)
    local stranger, list = npc:target(), {}
    while true do
      npc:wait(0.3)
      npc:target()
      npc:contacts(list)
      if list[1] then npc:emit("said", stranger.id .. #list .. tostring(stranger == npc:target())) end
    end]],
  ["catches an error of Prowl's"] = [[
    while not pcall(npc.random, npc, "many") do
      npc:wait(0.5)
      npc:emit("said", "caught")
    end]],
  ["loops over pairs"] = [[
    local posts = { gate = { 2, 2 }, well = { 4, 2 }, inn = { 2, 4 }, barn = { 3, 3 } }
    while true do
      for name, post in pairs(posts) do
        npc:move_to(post)
        npc:emit("said", name)
      end
    end]],
  ["branches on a large memory"] = [[
    local memory = npc.memory
    memory.queue = {}
    for i = 1, 400 do memory["flag " .. i], memory.queue[i] = true, i end
    while true do
      if table.remove(memory.queue, 1) % 3 == 0 then
        npc:wait(0.4)
      else
        npc:face(npc:random_point())
      end
      npc:emit("said", #memory.queue)
    end]],
  ["waits in the middle of expressions"] = [[
    local chests = { { gold = 0 }, { gold = 0 }, { gold = 0 } }
    local function dig()
      npc:wait(0.2)
      npc:face(npc:random_point())
      return npc:random(9)
    end
    while true do
      npc.memory.gold = npc.memory.gold + dig()
      local chest = npc:random(3)
      chests[chest].gold, npc.memory.last = chests[chest].gold + dig(), { npc.memory.gold, dig() }
      npc:emit("said", npc.memory.gold .. " " .. chests[2].gold .. " " .. npc.memory.last[1] .. " " .. dig())
    end]],
  ["waits in a function that has varying arguments"] = [[
    local function say(first, ...)
      npc:wait(0.2)
      npc:wait(0.3)
      npc:emit("said", table.concat({ first, ... }, " "))
    end
    for i = 1, 99 do
      say(i, i * 2, "and " .. i)
    end]],
  ["runs behaviours, scripts among them"] = [[
    local post = B.guard()
    for round = 1, 9 do
      npc:run(B.timeout(1.5, post))
      npc:run(B.script(function(me)
        me:move_to(me:random_point(2))
        me:emit("said", round)
      end))
    end]],
}

describe("a restored script carries on where it", function()
  for name, body in pairs(SCRIPTS) do
    local text = "return B.script(function(npc)\n" .. body .. "\nend)"
    it(name .. ", in a game", function()
      compare(function() return assert((loadstring or load)("local B = ... " .. text, "=game"))(B) end, 10)
    end)
    it(name .. ", in a mod", function()
      compare(function() return assert(mods.compile("local B = behaviour " .. text, "mod.lua")) end, 10)
    end)
  end

  it("loops over pairs, in a mod", function()
    local text = [[
      local prices = { ale = 1, bread = 2, cheese = 3, dates = 4, 5, 6 }
      return behaviour.script(function(npc)
        while true do
          for name, price in pairs(prices) do
            prices[name] = price + 1
            npc:wait(0.2)
            npc:emit("said", name .. price)
          end
        end
      end)]]
    compare(function() return assert(mods.compile(text, "mod.lua")) end, 8)
  end)

  it("branched on a function that the game lent", function()
    local text = [[
      return behaviour.script(function(npc)
        while true do
          if roll() % 3 == 0 then npc:wait(0.4) else npc:face(npc:random_point()) end
          npc:emit("said", "next")
        end
      end)]]
    compare(function(game)
      local function roll()
        game.gold = game.gold + 1
        return game.gold
      end
      return assert(mods.compile(text, "mod.lua", { env = { roll = roll } }))
    end, 8)
  end)
end)

describe("a game's script repeats no effect", function()
  it("on the game's tables, variables, globals, objects or files", function()
    local file, calls = assert(io.tmpfile()), 0
    local Purse = {}
    Purse.__index = Purse
    function Purse:add(gold) self.game.gold = self.game.gold + gold end
    local _, game = compare(function(game)
      local purse = setmetatable({ game = game }, Purse)
      return B.script(function(npc)
        purse:add(100)
        table.insert(game.doors, { opened = 0 })
        calls, _G.script_spec_count = calls + 1, (_G.script_spec_count or 0) + 1
        file:write "x"
        npc:wait(3)
        npc:emit("said", "done")
      end)
    end, 4)
    assert.same({ 100, 4, 2, 2, 2 }, { game.gold, #game.doors, calls, _G.script_spec_count, file:seek "end" })
    _G.script_spec_count = nil
    file:close()
  end)

  it("in code that LuaJIT has compiled", function()
    local function pay(game)
      for _ = 1, 300 do
        game.gold = game.gold + 1
      end
    end
    local _, game = compare(function(game)
      return B.script(function(npc)
        pay(game)
        npc:wait(2)
        npc:emit("said", "done")
      end)
    end, 3)
    assert.equal(300, game.gold)
  end)

  it("on the world, and gets the answers that it had", function()
    compare(function()
      return B.script(function(npc)
        local world = npc.world
        local crate = world.zone:add_obstacle({ x = 6, y = 5, radius = 0.2 }, { id = "crate" })
        local friend = world:spawn { position = { 3, 3 } }
        for _ = 1, 20 do
          crate:set_enabled(not crate:is_enabled())
          if crate:is_enabled() then
            npc:wait(0.2)
          else
            npc:move_to(friend, { within = 2 })
          end
          for other in world:each() do
            if other == friend then npc:emit("said", world:count() .. tostring(crate:is_enabled())) end
          end
        end
      end)
    end, 6)
  end)

  it("and still holds the game's own tables, and objects that it made", function()
    local Vector = {}
    Vector.__index = Vector
    function Vector:grow() return setmetatable({ x = self.x + 1 }, Vector) end
    local _, game = compare(function(game)
      return B.script(function(npc)
        local door, size, todo = game.doors[1], setmetatable({ x = 0 }, Vector), {}
        while true do
          npc:wait(0.1)
          door.opened, size = door.opened + 1, size:grow()
          if size.x % 20 == 0 then
            todo[#todo + 1], door = door, game.doors[npc:random(3)]
            todo[1].opened = todo[1].opened + 1000
          end
          npc:emit("said", size.x)
        end
      end)
    end, 9)
    assert.is_true(game.doors[1].opened > 3000)
  end)

  it("after a branch on math.random, or a wait of a length that only the game knew", function()
    local clock, started = os.clock, 0
    local scene = new_scene(B.script(function(npc)
      started = started + 1
      if math.random() < 2 then npc:wait(clock() * 0 + 1) end
      npc:emit "said"
    end))
    scene:spawn("a", { behaviour = "it" })
    scene:run(0.5)
    assert(scene.world:restore(scene.world:encode()))
    scene:run(1)
    assert.same({ 1, 0 }, { started, #scene.restarts })
    assert.near(1, scene.said[1].time, 0.01)
  end)
end)

describe("a game's script carries on after a branch on", function()
  local PLACES = {
    ["the world's memory"] = "npc.world.memory.paid",
    ["another NPC's memory"] = 'npc.world:get("thief").memory.paid',
    ["a global table"] = "Game.quests.paid",
    ["an object of the game's"] = "bank.paid",
  }
  after_each(function() _G.Game = nil end)
  for name, place in pairs(PLACES) do
    it(name, function()
      local text = ([[
        local B, bank = ...
        return B.script(function(npc)
          npc:wait(0.2)
          if not PLACE then
            PLACE = true
            npc:wait(3)
            npc:emit("said", "paid")
          end
          npc:wait(1)
        end)]]):gsub("PLACE", place)
      compare(function(game)
        game.bank = game.bank or setmetatable({}, {})
        _G.Game = { quests = game }
        return assert((loadstring or load)(text, "=game"))(B, game.bank)
      end, 4)
    end)
  end

  it("its team, which it changes", function()
    compare(function()
      return B.script(function(npc)
        if npc.team == 1 then
          npc:set { team = 3 }
          npc:wait(3)
          npc:emit("said", npc.team)
        end
      end)
    end, 4)
  end)
end)

describe("a game's script carries on after a branch on", function()
  it("what C functions gave: a library's, one in a variable, and an object's method", function()
    local files = {}
    compare(function(game)
      if not game.is_set_up then
        files[#files + 1], game.is_set_up = assert(io.tmpfile()), true
        files[#files]:write(("abbaaabab"):rep(99))
        files[#files]:seek "set"
      end
      local file = files[#files]
      local read, engine = file.read, { input = { read = file.read } }
      return B.script(function(npc)
        while true do
          if file:read(1) == "a" then npc:wait(0.2) end
          if read(file, 1) == "a" then npc:face(npc:random_point()) end
          if engine.input.read(file, 1) == "b" then npc:wait(0.3) end
          npc:emit("said", file:seek())
        end
      end)
    end, 8)
    for _, file in ipairs(files) do
      file:close()
    end
  end)

  it("math.random, kept in a variable", function()
    local random = math.random
    local scene = new_scene(B.script(function(npc)
      while true do
        if random() < 0.5 then npc:wait(0.2) end
        npc:face(npc:random_point())
      end
    end))
    scene:spawn("a", { behaviour = "it" })
    for _ = 1, 20 do
      scene:run(0.3)
      assert(scene.world:restore(scene.world:encode()))
    end
    assert.same({}, scene.restarts)
  end)

  it("a key that it computed, in a large table", function()
    compare(function(game)
      for i = 1, game.taken and 0 or 500 do
        game.taken = game.taken or {}
        game.taken["npc " .. i] = true
      end
      local taken = game.taken
      return B.script(function(npc)
        local name = "chest"
        npc:wait(0.1)
        if not taken[npc:id()] and not taken[name] then
          taken[npc:id()], taken[name] = true, true
          npc:wait(2)
          npc:emit("said", "found")
        end
      end)
    end, 3)
  end)

  it("thousands of calls in one turn", function()
    compare(function()
      return B.script(function(npc)
        local sum = 0
        for _ = 1, 4500 do
          sum = sum + npc:random(9)
        end
        npc:wait(0.8)
        npc:emit("said", sum)
      end)
    end, 1)
  end)
end)

describe("a game's script still holds", function()
  it("its NPC's data, which the game gives only after the restore", function()
    local script = B.script(function(npc)
      local sprite = npc.data.sprite
      while true do
        npc.data.steps = npc.data.steps + 1
        npc:wait_until(function() return npc:random(3) == 1 end)
        sprite.frame = npc.data.steps
      end
    end)
    local old, new = new_scene(script), new_scene(script)
    local npc = old:spawn("a", { id = "g", behaviour = "it" })
    npc.data = { steps = 0, sprite = {} }
    old:run(2)
    assert(new.world:restore(old.world:encode()))
    local data = { steps = npc.data.steps, sprite = { frame = npc.data.sprite.frame } }
    new.world:get("g").data = data
    old:run(2)
    new:run(2)
    assert.same({ npc.data, {} }, { data, new.restarts })
  end)

  it("a table of the game's, however far away that is", function()
    local game = { tiles = {} }
    for i = 1, 250000 do
      game.tiles[i] = 0
    end
    game.tiles[250001] = { chest = { gold = 0 } }
    local scene = new_scene(B.script(function(npc)
      local chest = game.tiles[#game.tiles].chest
      npc:wait(0.2)
      chest.gold = 5
    end))
    scene:spawn("a", { behaviour = "it" })
    scene:run(0.1)
    assert(scene.world:restore(scene.world:encode()))
    scene:run(0.3)
    assert.equal(5, game.tiles[250001].chest.gold)
  end)

  it("a path with its links, a removed NPC, and a closed file that it never uses again", function()
    compare(function()
      return B.script(function(npc)
        local world, file = npc.world, assert(io.tmpfile())
        local link, friend =
          world.zone:add_link { from = { 3, 2 }, to = { 17, 4 }, cost = 1 }, world:spawn { position = { 3, 3 } }
        local path = world.zone:find_path(npc, 18, 5)
        file:close()
        friend:remove()
        for i = 1, #path do
          npc:wait(1)
          npc:emit(
            "said",
            ("%s %s %.9f %.9f"):format(tostring(friend), tostring(path:link(i) == link), path:length(), path:at(i))
          )
        end
      end)
    end, 5)
  end)
end)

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

  it("starts again once it uses something that cannot be saved", function()
    local function script(npc)
      local count = coroutine.wrap(function() return 5 end)
      npc:wait(1)
      npc:emit("said", count())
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
