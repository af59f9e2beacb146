-- The closures and coroutines that a script makes are restored with it.
local B = require "prowl.behaviour"
local scripts = require "spec.support.scripts"

local compare, new_scene = scripts.compare, scripts.new_scene

local SCRIPTS = {
  ["loops over a closure"] = [[
    local function countdown(n)
      return function()
        n = n - 1
        return n >= 0 and n or nil
      end
    end
    local function evens(source)
      return function()
        local n = source()
        return n and n % 2 == 1 and source() or n
      end
    end
    while true do
      for n in evens(countdown(npc:random(9, 40))) do
        npc:wait(0.1)
        npc:emit("said", n)
      end
    end]],
  ["loops over next, and changes what it has yet to visit"] = [[
    while true do
      local stock, total = { bread = 1, ale = 1, cheese = 1, eggs = 1, 1, 1, [0.5] = 1, [true] = 1 }, 0
      for key, count in next, stock do
        npc:wait(0.1)
        total, stock[key] = total + count, nil
        for other in next, stock do stock[other] = stock[other] * 2 end
      end
      npc:emit("said", total)
    end]],
  ["loops over next within such a loop, in its memory"] = [[
    local next = next
    npc.memory.rows = { a = { x = 1, y = 2 }, b = { x = 4, y = 8 }, c = { x = 16, y = 32 } }
    while true do
      local total = 0
      for _, row in next, npc.memory.rows do
        for name in next, row do
          npc:wait(0.1)
          total, row[name] = total + row[name], row[name] + 1
        end
      end
      npc:emit("said", total)
    end]],
  ["loops over matches"] = [[
    while true do
      for word, mark in (("halt, who goes there? "):rep(npc:random(4))):gmatch "(%a+)(%p?)" do
        npc:wait(0.1)
        npc:emit("said", mark .. word)
      end
    end]],
  ["waits for a test that counts"] = [[
    local function after(updates)
      return function()
        updates = updates - 1
        return updates <= 0
      end
    end
    while true do
      npc:wait_until(after(npc:random(20)))
      npc:run(B.sequence { B.wait(0.1), B.wait_until(after(9)) })
      npc:emit("said", "now")
    end]],
  ["keeps a queue of closures"] = [[
    local queue = {}
    for i = 1, 999 do
      local times = 0
      queue[#queue + 1] = function()
        times = times + 1
        npc:emit("said", i .. " " .. times)
      end
      npc:wait(0.1)
      queue[npc:random(#queue)]()
      for _ = 1, #queue > 3 and npc:random(3) or 0 do table.remove(queue, npc:random(#queue)) end
    end]],
  ["keeps behaviours that hold its functions"] = [[
    local function ticker(every)
      local ticks = 0
      return B.action(function()
        ticks = ticks + 1
        if ticks % every > 0 then return "running" end
        npc:emit("said", every .. " " .. ticks)
      end)
    end
    local plans = { slow = { B.timeout(0.4, ticker(5)) }, quick = { ticker(2) } }
    while true do
      npc:run(plans[npc:random(2) == 1 and "slow" or "quick"][1])
      if npc:random(4) == 1 then plans.slow[1] = B.timeout(npc:random(3, 9) / 10, ticker(npc:random(4, 6))) end
      npc:wait(0.1)
    end]],
  ["goes from state to state by tail calls"] = [[
    local steps, left, right = 0
    function left() npc:wait(0.1) return right(30) end
    function right(more)
      steps = steps + 1
      if more > 0 then return right(more - 1) end
      npc:emit("said", steps)
      return left()
    end
    left()
    npc:wait(1)]],
  ["loops over a coroutine"] = [[
    local function walk(depth, path)
      if depth == 0 then return coroutine.yield(path .. npc:random(9)) end
      for _, turn in ipairs { "l", "r" } do walk(depth - 1, path .. turn) end
    end
    while true do
      for path in coroutine.wrap(function() walk(3, "") end) do
        npc:wait(0.1)
        npc:emit("said", path)
        if npc:random(9) == 1 then break end
      end
    end]],
  ["runs coroutines of its own in turn, which change its memory"] = [[
    local jobs, turns = {}, {}
    local function work(name, steps)
      for step = 1, steps do
        npc.memory.gold = npc.memory.gold + step
        name = name .. coroutine.yield(name)
      end
    end
    for round = 1, 999 do
      if #jobs < 3 then jobs[#jobs + 1] = coroutine.create(work) end
      npc:wait(0.1)
      local job = table.remove(jobs, 1)
      turns[job] = (turns[job] or 0) + 1
      local _, name = coroutine.resume(job, round, npc:random(4))
      npc:emit("said", tostring(name) .. " " .. turns[job])
      if coroutine.status(job) == "dead" then turns[job] = nil else jobs[#jobs + 1] = job end
    end]],
  ["counts in a table with a metatable of its own"] = [[
    local seen = setmetatable({}, { __index = function() return 0 end })
    while true do
      local key = npc:random(3)
      seen[key] = seen[key] + 1
      if seen[key] % 2 == 0 then npc:wait(0.2) else npc:face(npc:random_point()) end
      npc:emit("said", key .. " " .. seen[key])
    end]],
  ["has objects of classes of its own"] = [[
    local Animal, Dog = {}, {}
    Animal.__index, Dog.__index = Animal, setmetatable(Dog, Animal)
    function Animal:grow() self.age = self.age + 1 end
    function Dog:bark() npc:emit("said", self.age) end
    local dogs = {}
    while npc:wait(0.1) do
      dogs[npc:random(#dogs + 1) % 4 + 1] = setmetatable({ age = 0 }, Dog)
      for _, dog in pairs(dogs) do dog:grow() dog:bark() end
    end]],
  ["keeps a coroutine deep in a table"] = [[
    local dealer = {}
    dealer.hand = { deal = coroutine.wrap(function() for card = 1, 999 do coroutine.yield(card) end end) }
    while true do
      npc:wait(0.1)
      npc:emit("said", dealer.hand.deal())
    end]],
}

describe("a restored script carries on where it", function()
  for name, body in pairs(SCRIPTS) do
    scripts.compare_text(it, name, body, 6)
  end

  scripts.compare_text(
    it,
    "that a call has run, in a turn too long to be watched",
    [[
    local tried = 0
    for _ = 1, 30000 do tried = tried * 1 end
    npc:find_position(B.position { radius = 1, tests = { function() tried = tried + 1 return 1 end } })
    if tried == 0 then npc:wait(9) end
    npc:wait(1)
    npc:emit("said", tried)]],
    2
  )

  it("loops over functions that it took from Lua's library beforehand", function()
    local wrap, gmatch, yield = coroutine.wrap, string.gmatch, coroutine.yield
    compare(function()
      return B.script(function(npc)
        local next_letter = wrap(function()
          for letter in gmatch(("abcdefg"):rep(9), ".") do
            yield(letter)
          end
        end)
        while npc:wait(0.1) do
          npc:emit("said", next_letter())
        end
      end)
    end, 4)
  end)
end)

describe("a script's journal stays short however long it", function()
  for _, name in ipairs { "loops over a closure", "loops over matches", "loops over a coroutine" } do
    it(name, function()
      local body = assert((loadstring or load)("return function(npc) " .. SCRIPTS[name] .. " end", "=game"))()
      local scene = new_scene(B.script(body))
      scene:spawn("a", { behaviour = "it" })
      scene:run(110)
      local bytes = scene.world:encode()
      assert(scene.world:restore(bytes))
      scene:run(0.3)
      assert.same({ true, {} }, { #bytes < 20000, scene.restarts })
    end)
  end
end)

describe("a replay leaves alone", function()
  it("a coroutine of the game's, and the game's variables in the script's closures", function()
    local tickets, total = 0, 0
    local dispenser = coroutine.create(function()
      while true do
        tickets = tickets + 1
        coroutine.yield()
      end
    end)
    local function adder(amount)
      return function() total = total + amount end
    end
    local scene = new_scene(B.script(function(npc)
      local add = adder(5)
      coroutine.resume(dispenser)
      add()
      npc:wait(1)
      add()
    end))
    scene:spawn("a", { behaviour = "it" })
    scene:run(0.3)
    local bytes = scene.world:encode()
    total = 100
    assert(scene.world:restore(bytes))
    scene:run(1)
    assert.same({ 1, 105, {} }, { tickets, total, scene.restarts })
  end)
end)
