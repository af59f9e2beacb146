-- For random worlds, mods and changes, saving at any update and restoring into a fresh world changes nothing that follows.
local B = require "prowl.behaviour"
local levels = require "spec.support.levels"
local mods = require "prowl.mod"
local new_random = require "spec.support.random"
local testing = require "prowl.testing"

local EVENTS = "arrived unreachable spotted lost heard caught waypoint said script_error script_restarted"
local UPDATES = 90

local CONDITIONS = {
  "npc:random(2) == 1",
  "shared % 2 == 0",
  "mine % 3 == 0",
  "npc.memory.flag",
  "npc:target()",
  "#book.pages > 2",
  "(count or 0) % 2 == 1",
}
local STATEMENTS = {
  "npc:wait(npc:random(0, 4) / 10)",
  "npc:wait(0.2)",
  "npc:move_to(npc:random_point(1.5))",
  "npc:face(npc:random_point())",
  "npc:run(B.timeout(0.6, look))",
  "npc:run(B.timeout(0.5, B.wander()))",
  "npc:wait_until(function() mine = mine + 1 return mine % 4 == 0 end, 1)",
  "nap(npc, mine % 3)",
  "shared = shared + 1",
  "count = (count or 0) + 1",
  "mine = mine + shared % 5",
  "npc.memory.flag = not npc.memory.flag",
  "npc.memory.weight = (npc.memory.weight or 1.0) * 2",
  "book.pages[mine % 4 + 1] = { by = npc:id() }",
  "npc.memory.book = book",
  'npc:emit("said", mine .. " " .. shared .. " " .. tostring(npc.memory.book == book))',
}

local function add_block(draw, lines, depth)
  for _ = 1, draw.integer(2, 4) do
    local form = depth < 2 and draw.integer(1, 6)
    if form == 1 or form == 2 then
      lines[#lines + 1] = form == 1 and "if " .. draw.pick(CONDITIONS) .. " then" or "for _ = 1, mine % 3 + 1 do"
      add_block(draw, lines, depth + 1)
      lines[#lines + 1] = form == 1 and "else" or ""
      add_block(draw, lines, depth + 1)
      lines[#lines + 1] = "end"
    else
      lines[#lines + 1] = draw.pick(STATEMENTS)
    end
  end
end

local function random_mod(draw, name)
  local lines = {
    "local B = behaviour",
    "local shared, book, look = 0, { pages = {} }, B.investigate { wait = 0.2 }",
    "local function nap(npc, times)\nfor _ = 1, times do\nnpc:wait(0.1)\nend\nend",
    "local script = B.script(function(npc)\nlocal mine = 1\nwhile true do",
  }
  add_block(draw, lines, 0)
  lines[#lines + 1] = STATEMENTS[#STATEMENTS] .. "\nnpc:wait(0)\nend\nend)"
  lines[#lines + 1] = draw.pick { "return script", "return B.priority { B.cooldown(3, B.chase()), script }" }
  return assert(mods.compile(table.concat(lines, "\n"), name, { seconds = 30 }))
end

local function new_scene(seed, log)
  local draw = new_random(seed)
  local route = B.patrol { points = { { 2, 2 }, { 18, 2 }, { 5, 5 } }, order = "random", wait = 0.3 }
  local scene = testing.scene(draw.pick { levels.yard, levels.rooms }, {
    seed = seed,
    dt = 0.1,
    fog = draw.chance(0.3),
    behaviours = {
      one = random_mod(draw, "one.lua"),
      two = random_mod(draw, "two.lua"),
      guard = B.priority { B.chase(), B.search { duration = 2 }, B.investigate(), route },
      thief = B.priority { B.flee(), B.seek() },
    },
  })
  for event in EVENTS:gmatch "%S+" do
    scene.world:on(event, function(npc, detail)
      log[#log + 1] = ("%.1f %s %s %s"):format(scene.world:time(), event, tostring(npc), tostring(detail))
    end)
  end
  return scene
end

local function change(world, draw)
  local zone, id, kind = world.zone, draw.integer(1, 5), draw.integer(1, 12)
  local x, y = draw.number(2, 8), draw.number(2, 5)
  local npc, member = world:get(id), zone:get("thing " .. id)
  local shape, options = { x = x, y = y, width = 0.6, height = 0.6 }, { id = "thing " .. id }
  if not npc then
    local behaviour = draw.pick { "one", "one", "two", "guard", "thief" }
    world:spawn { id = id, position = { x, y }, team = draw.integer(1, 2), behaviour = behaviour }
  elseif kind == 1 then
    npc:remove()
  elseif kind == 2 then
    npc:set_behaviour(B.sequence { B.move_to { x, y }, B.wander() })
  elseif kind <= 4 then
    world:noise(x, y, 10)
  elseif kind == 5 and member then
    member:remove()
  elseif kind == 6 and not member then
    zone:add_obstacle(shape, options)
  elseif kind == 7 and not member then
    zone:add_area("mud", shape, options)
  elseif kind == 8 and not member then
    zone:add_link { id = options.id, from = { x, y }, to = { 15, 3 } }
  end
end

local function play(seed, is_saved_at)
  local draw, log = new_random(seed + 1000), {}
  local scene = new_scene(seed, log)
  for update = 1, UPDATES do
    if update <= 4 or draw.chance(0.2) then change(scene.world, draw) end
    scene.world:flush()
    if is_saved_at(update) then
      local bytes = scene.world:encode()
      scene = new_scene(seed, log)
      assert(scene.world:restore(bytes))
    end
    scene.world:update(0.1)
  end
  for npc in scene.world:each() do
    log[#log + 1] = npc:explain() .. (" %.17g %.17g"):format(npc:position())
  end
  return log, scene.world:encode()
end

describe("a world that is saved and restored at random", function()
  local first = tonumber(os.getenv "PROWL_SEED") or 1
  for seed = first, first + (tonumber(os.getenv "PROWL_FUZZ_RUNS") or 10) - 1 do
    it("has the events and the last save of one that never was, with seed " .. seed, function()
      local draw = new_random(seed + 2000)
      local events, bytes = play(seed, function() return false end)
      local restored_events, restored_bytes = play(seed, function() return draw.chance(0.08) end)
      for i = 1, math.max(#events, #restored_events) do
        assert.equal(events[i], restored_events[i])
        assert.is_nil(events[i]:match "script_%a+ .*")
      end
      if os.getenv "DBG" and bytes ~= restored_bytes then dofile "/tmp/saves/diff.lua" print(seed) DIFF(bytes, restored_bytes) end
      assert.is_true(bytes == restored_bytes)
    end)
  end
end)
