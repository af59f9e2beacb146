local B = require "prowl.behaviour"
local levels = require "spec.support.levels"
local library = require "prowl.mod.library"
local mods = require "prowl.mod"
local raises = require "spec.support.raises"
local testing = require "prowl.testing"

local SMALL = { instructions = 200000, bytes = 1000000 }

-- Runs a mod beside a sound NPC, and gives its NPC, its one error if any, and the scene.
local function play(source, options, seconds)
  local scene = testing.scene(levels.yard, { allow_errors = true, fog = false, dt = 0.1 })
  local npc = scene:spawn("a", { behaviour = assert(mods.compile(source, "mods/test.lua", options or SMALL)) })
  local bystander = scene:spawn("b", { behaviour = assert(mods.compile("return behaviour.wander()", "sound")) })
  scene:run(seconds or 0.5)
  assert.equal("running", (bystander:status()))
  assert.is_true(#scene.errors <= 1)
  return npc, scene.errors[1], scene
end

local function script(body) return "return behaviour.script(function(npc)\n" .. body .. "\nend)" end
local function failure(body, options, seconds) return (select(2, play(script(body), options, seconds))) end

describe("a mod", function()
  it("drives its NPC, keeps a memory and emits copies", function()
    local npc, problem, scene = play(
      script [[
      npc:move_to(4, 4)
      npc.memory.note = { ("%s %d"):format("team", npc.team):upper() }
      npc:wait(1)
      npc:emit("done", npc.memory.note)]],
      nil,
      2
    )
    local done = scene:events "done"
    scene:run(2)
    assert.is_nil(problem)
    assert.same({ "TEAM 1" }, done[1].detail)
    assert.are_not.equal(npc.memory.note, done[1].detail)
  end)

  it("sees nothing of the host", function()
    local names = "io os debug require package load loadstring dofile loadfile getfenv setfenv getmetatable "
      .. "setmetatable behaviour.wait(1).kind "
      .. "rawget rawset collectgarbage coroutine jit ffi newproxy print prowl love string.dump ('').dump math.random "
      .. "npc.agent npc.world npc.explorer npc.stalker npc.remove npc.set npc.set_behaviour _G.io"
    for name in names:gmatch "%S+" do
      assert.is_nil(failure("assert(" .. name .. " == nil)"), name)
    end
  end)

  it("changes neither the host nor another mod", function()
    local lent = { rules = { gold = 1 } }
    play(
      [[
      leaked, string.upper, math.floor, behaviour.wander, rules.gold = 1, nil, nil, nil, 99
      return behaviour.wait(1)]],
      { env = lent }
    )
    assert.is_nil(rawget(_G, "leaked"))
    assert.same({ "A", 1 }, { ("a"):upper(), lent.rules.gold })
    assert.is_nil(
      failure("assert(not leaked and string.upper and behaviour.wander and rules.gold == 1)", { env = lent })
    )
    assert.matches("test.lua:2: an NPC cannot be changed", failure "npc.team = 2")
    assert.matches("test.lua:2: an NPC cannot be changed", failure "table.insert(npc, 1)")
    assert.matches("test.lua:2: a behaviour cannot be changed", failure "behaviour.wait(1).kind = 2")
    assert.matches("none of the world's own events", failure "npc:emit 'caught'")
    assert.matches("must be plain data", failure "npc:emit('gift', { npc.wait })")
  end)

  it("cannot use another NPC's senses, or reach further than its own", function()
    local scene = testing.scene(levels.yard, { allow_errors = true })
    local spy = mods.compile("return behaviour.action(function(npc) first = first or npc; first:target() end)", "spy")
    scene:spawn("a", { behaviour = spy })
    scene:spawn("d", { behaviour = spy, team = 2 })
    scene:spawn("m", { behaviour = mods.compile("return behaviour.chase { reach = 99 }", "long"), team = 3 })
    scene:run(0.5)
    assert.same({ "spy:1: npc:target: call it with ':', on the NPC that this function was given" }, scene.errors)
    assert.same({}, scene:events "caught")
  end)

  it("is refused with its file and line when it is broken", function()
    local function refusal(source)
      local behaviour, message = mods.compile(source, "bad.lua", SMALL)
      assert.is_nil(behaviour)
      return message
    end
    assert.matches("^bad.lua:2: ", refusal "\nreturn (")
    assert.matches("^bad.lua:2: behaviour.patrol: 'points'", refusal "\nlocal patrol = behaviour.patrol {}")
    assert.matches("^bad.lua:1: ran more than", refusal "while true do end")
    assert.matches("^bad.lua: a mod must return a behaviour", refusal "return {}")
    assert.matches("UTF%-16", refusal "\255\254r\0")
    local bytecode = string.dump(function() end)
    for _, prefix in ipairs { "", "\239\187\191", "\239\187\191\239\187\191", "#\n" } do
      assert.matches("must be Lua text", refusal(prefix .. bytecode))
    end
    assert.is_not_nil(mods.compile("\239\187\191-- note\r\nreturn behaviour.seek()\r\n", "notepad.lua"))
    assert.matches("^no/such.lua: ", select(2, mods.load "no/such.lua"))
    raises("'bytes' must be", function() mods.compile("", "x", { bytes = -1 }) end)
  end)

  it("fails with its file and line", function()
    assert.equal("mods/test.lua:3: oops", failure "npc:wait(0.1)\nerror 'oops'")
    assert.equal("mods/test.lua:2: raised a table as an error", failure "error {}")
    assert.matches("^mods/test.lua:2: npc:move_to: 'point' must be a 2D point", failure "npc:move_to('home')")
    assert.matches("^mods/test.lua:2: malformed pattern", failure "string.match('a', '[')")
    assert.matches("^mods/test.lua:2: .*yield", failure "assert(pcall(npc.wait, npc, 1))")
    assert.matches(
      "^mods/test.lua:1: an action must return",
      select(2, play "local a = behaviour.action(tostring) return a")
    )
    assert.is_true(#failure "error(('x'):rep(9999))" < 600)
  end)

  for name, body in pairs {
    ["an endless loop"] = "while true do end",
    ["a loop that LuaJIT would compile"] = "local n = 0 for i = 1, 1e15 do n = n + i end",
    ["a loop under pcall"] = "while true do pcall(function() while true do pcall(error) end end) end",
    ["endless tail calls"] = "local function again() return again() end again()",
    ["a loop of the NPC's own calls"] = "while true do npc:contacts() npc:random() end",
    ["a flood of events"] = "while true do npc:emit 'spam' end",
    ["a pattern that backtracks"] = "string.find(('a'):rep(60), ('a*'):rep(30) .. 'b')",
    ["that pattern as a method"] = "local text = ('a'):rep(60):gsub(('a-'):rep(30) .. 'b', '')",
    ["that pattern under pcall"] = "pcall(('').match, ('a'):rep(60), ('a*'):rep(30) .. 'b')",
    ["a slow plain search"] = "local text = ('a'):rep(1e5) text:find(text:sub(5e4) .. 'b', 1, true)",
    ["a long concat of nothing"] = "local t = {} for i = 1, 9999 do t[i] = '' end while true do table.concat(t) end",
    ["an endless sort"] = "table.sort({ 1, 2 }, function() while true do end end)",
  } do
    it("is stopped in " .. name, function()
      local budget = { instructions = 200000, seconds = 30 } -- errors are slow under Wine
      assert.matches("^mods/test.lua:2: ran more than 200000 instructions", failure(body, budget))
    end)
  end

  for name, body in pairs {
    ["a huge string"] = "local text = ('x'):rep(2 ^ 23)",
    ["a doubling string"] = "local text = 'x' while true do text = text .. text end",
    ["a doubling string under pcall"] = "local s = 'x' while true do pcall(function() s = s .. s .. s .. s end) end",
    ["a growing table"] = "local list = {} for i = 1, 1e9 do list[i] = { i } end",
    ["a swelling gsub"] = "local text = ('x'):rep(5e4) text = text:sub(1, 99):gsub('.', { x = text })",
    ["a swelling format"] = "local text = ('x'):rep(1e5) while true do text = ('%s%s%q'):format(text, text, text) end",
  } do
    it("is stopped in " .. name, function()
      local message = failure(body, { bytes = 1000000 })
      assert.matches("^mods/test.lua:?%d*: used more than 1000000 bytes", message)
    end)
  end

  for name, store in pairs {
    ["its memory"] = "npc.memory[i] = text",
    ["a global"] = "_G[i] = text",
    ["a local"] = "kept[i] = text",
    ["closures"] = "local before = kept kept = function() return before, text end",
    ["behaviours"] = "kept[i] = behaviour.action(function() return text end)",
    ["iterators"] = "kept[i] = text:gmatch 'x'",
  } do
    it("is stopped from hoarding in " .. name, function()
      local body = "local kept = {} for i = 1, 99 do local text = ('x'):rep(1e5) .. i " .. store .. " npc:wait(0.1) end"
      assert.matches("^mods/test.lua: keeps more than 1000000 bytes", failure(body, nil, 4))
    end)
  end

  it(
    "may make garbage for ever",
    function()
      assert.is_nil(failure("while true do local text = ('x'):rep(1e5) .. npc:time() npc:wait(0.1) end", nil, 6))
    end
  )

  it("cannot have its code called outside the meter, as a point's position", function()
    local called = false
    local env = { mark = function() called = true end }
    for _, use in ipairs { "move_to 'trap'", "guard { point = 'trap' }", "patrol { points = 'traps' }" } do
      local body = "npc.memory.trap = { position = mark } npc.memory.traps = { npc.memory.trap } npc:run(behaviour.%s)"
      assert.matches("^mods/test.lua:2: a point must be", failure(body:format(use), { env = env }))
    end
    assert.is_false(called)
  end)

  it("is stopped in recursion of every kind", function()
    for _, body in ipairs {
      "local function deeper() return 1 + deeper() end deeper()",
      "local function deeper() assert(pcall(deeper)) end deeper()",
      "local function deeper() return (('a'):gsub('.', deeper)) end deeper()",
      "local function deeper() table.sort({ 1, 2 }, deeper) end deeper()",
      "local point = {} function point.position() return math.heading(point) end point.position()",
      "string.find(('a'):rep(9999), ('a?'):rep(9999))",
      "local me me = behaviour.script(function(n) n:run(behaviour.parallel { me, me }) end) npc:run(me)",
    } do
      assert.matches("^mods/test.lua", failure(body, {}))
    end
  end)

  it("is stopped by the clock where single instructions are slow", function()
    local body = "local a = ('x'):rep(1e6) local b = a .. 'y' while a < b do end"
    assert.matches("ran more than 0.02 seconds", failure(body, { seconds = 0.02, instructions = 1e12 }))
  end)

  it("cannot stall in the table and string functions", function()
    assert.is_nil(failure "assert(string.rep('', 1e15) == '')")
    assert.matches("out of bounds", failure "table.insert({}, -2 ^ 31, 1)")
    assert.matches("too many results", failure "unpack({}, 1, 2 ^ 31 - 1)")
    assert.matches("ran more than", failure "string.rep('x', 2 ^ 40)")
  end)

  it("lets what the game lends finish, rather than leave it half done", function()
    local entered, left = 0, 0
    local function lent()
      entered = entered + 1
      for _ = 1, 700 do
        left = left + 0
      end
      left = left + 1
    end
    assert.matches(
      "ran more than",
      failure("while true do lent() end", { instructions = 50000, env = { lent = lent } })
    )
    assert.equal(entered, left)
  end)

  it("leaves the host's hook, compiler and strings as they were", function()
    local function hook() end
    local before, compiling = { debug.gethook() }, jit and jit.status()
    debug.sethook(hook, "", 123456)
    failure "while true do end"
    failure "local text = 'x' while true do text = text .. text end"
    local after = { debug.gethook() }
    debug.sethook(before[1], before[2], before[3])
    assert.same({ hook, "", 123456 }, after)
    assert.equal(compiling, jit and jit.status())
    assert.equal(string, getmetatable("").__index)
    assert.equal(2 ^ 24, #("x"):rep(2 ^ 24))
  end)

  it("reloads, keeps the old behaviour if the new is broken, and revives a stopped NPC", function()
    local path = os.tmpname()
    local function write(text) assert(require("prowl.files").write(path, text)) end
    write "return behaviour.wait(99)"
    local scene, behaviour = testing.scene(levels.yard, { allow_errors = true }), assert(mods.load(path))
    local npc = scene:spawn("a", { behaviour = B.sequence { behaviour }, memory = { kept = 1 } })
    local function after(text)
      write(text)
      local reloaded = mods.reload(behaviour)
      scene:run(0.4)
      return { reloaded ~= nil, (select(2, npc:status())) }
    end
    assert.same({ true, "wander" }, after "return behaviour.wander()")
    assert.same({ false, "wander" }, after "return behaviour.")
    assert.same({ true, "idle" }, after "return behaviour.action(error)")
    assert.same({ true, "guard" }, after "return behaviour.guard()")
    assert.same({ kept = 1 }, npc.memory)
    os.remove(path)
  end)
end)

describe("the mods' library", function()
  it("matches patterns as Lua does", function()
    local draw = require "spec.support.random"(3)
    local pieces =
      { "a", "b", ".", "%a", "%D", "%s", "%p", "[ab]", "[^a]", "[a-c%d]", "[]]", "(a)", "(.-)", "()", "%b()" }
    local endings = { "", "", "*", "+", "-", "?", "%f[%w]" }
    for _ = 1, 1500 do
      local text, pattern = "", draw.pick { "", "", "^" }
      for _ = 1, draw.integer(0, 8) do
        text = text .. draw.pick { "a", "a", "b", "c", " ", "1", "(", ")", "]" }
      end
      for _ = 1, draw.integer(1, 3) do
        pattern = pattern .. draw.pick(pieces) .. draw.pick(endings)
      end
      pattern = pattern .. draw.pick { "", "", "$", pattern:find("(a)", 1, true) and "%1" or "" }
      local from = draw.integer(-3, #text + 1)
      assert.same({ text:find(pattern, from) }, { library.string.find(text, pattern, from) }, pattern)
      assert.same({ text:match(pattern) }, { library.string.match(text, pattern) }, pattern)
      if _VERSION == "Lua 5.4" or not (text .. "\0"):gsub(pattern, "<%0>"):find "<>" then
        assert.same({ text:gsub(pattern, "<%0%%%1>") }, { library.string.gsub(text, pattern, "<%0%%%1>") }, pattern)
      end
    end
  end)

  it("iterates, replaces, repeats and sorts", function()
    local strings, tables, words = library.string, library.table, {}
    for key, value in strings.gmatch("b=1, a=2, c=1", "(%a)=(%d)") do
      tables.insert(words, 1, key .. value)
    end
    tables.sort(words, function(a, b) return a:sub(2) < b:sub(2) end)
    assert.equal("c1 b1 a2", tables.concat(words, " "))
    assert.same({ "c1", "a2", { "b1" } }, { tables.remove(words, 1), tables.remove(words), words })
    assert.same({ "1 b a", 2 }, { strings.gsub("a b a", "%a", { a = 1 }, 2) })
    assert.equal("A-A", strings.gsub(strings.rep("a", 2, "-"), "a", string.upper))
  end)
end)

describe("the example mods", function()
  local function example(name) return assert(mods.load("examples/mods/" .. name .. ".lua")) end

  it("sentry raises the alarm once, and gives chase", function()
    local scene = testing.scene(levels.yard)
    local alarms = scene:events "alarm"
    scene:spawn("a", { behaviour = example "sentry" })
    scene:spawn("d", { team = 2, id = "thief" })
    assert(scene:run_until(function() return scene:events("caught")[1] end, 5))
    assert.same({ 1, "thief" }, { #alarms, alarms[1].detail.id })
  end)

  it("courier delivers", function()
    local scene = testing.scene(levels.rooms)
    local npc = scene:spawn(
      "g",
      { behaviour = example "courier", memory = { depot = scene:point "a", customer = scene:point "b" } }
    )
    assert(scene:run_until(function() return npc.memory.delivered == 2 end))
  end)

  it("prankster shouts and hides", function()
    local scene = testing.scene(levels.rooms)
    local shouts, npc = scene:events "boo", scene:spawn("a", { behaviour = example "prankster" })
    local victim = scene:spawn("b", { team = 2 })
    assert(scene:run_until(function() return shouts[1] and not victim:can_see(npc) end))
  end)
end)
