-- What a restored script does with the game's own tables, objects and C functions.
local B = require "prowl.behaviour"
local scripts = require "spec.support.scripts"

local compare, new_scene = scripts.compare, scripts.new_scene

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

  it("who was in the world, and in a loop over a zone's members", function()
    compare(function()
      return B.script(function(npc)
        local world = npc.world
        for i = 1, 9 do
          for other in world:each() do
            other:position()
          end
          world:spawn { position = { 2 + i, 3 } }
          world.zone:add_obstacle({ x = 2 + i, y = 5, radius = 0.1 }, { id = i })
          for obstacle in world.zone:each() do
            npc:wait(0.1)
            npc:emit("said", obstacle:id())
          end
        end
      end)
    end, 4)
  end)

  it("a queue of its own, whose class is the game's", function()
    local Queue = { push = table.insert }
    Queue.__index = Queue
    compare(function()
      return B.script(function(npc)
        local queue = setmetatable({}, Queue)
        while true do
          queue:push(npc:random(9))
          if #queue % 3 == 0 then npc:wait(0.2) end
          npc:face(npc:random_point())
          npc:emit("said", queue[#queue])
        end
      end)
    end, 4)
  end)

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
