-- A restored script carries on from its wait, whatever its control flow.
local mods = require "prowl.mod"
local scripts = require "spec.support.scripts"

local compare = scripts.compare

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
    scripts.compare_text(it, name, body, 10)
  end

  it("loops over pairs of a table that it changes, in a mod", function()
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
    compare(function() return assert(mods.compile(text, "mod.lua", { seconds = 30 })) end, 8)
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
      return assert(mods.compile(text, "mod.lua", { env = { roll = roll }, seconds = 30 }))
    end, 8)
  end)
end)
