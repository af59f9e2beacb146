-- While a game's script runs, some of the functions round it are swapped for others. Prowl's methods, `math.random` and
-- the game's C functions give way to ones that record. Those of Lua's whose state no save could hold give way to ones
-- in Lua. All are put back when its turn ends.
local arguments = require "prowl.world.arguments"
local contents = require "prowl.world.save_contents"
local journal = require "prowl.behaviour.script_journal"
local loops = require "prowl.mod.loops"
local native = require("prowl.core").sandbox

local swaps = {}

local current, unwatched, NONE = journal.current, journal.unwatched, {}
local create, resume, gmatch, pairs = coroutine.create, coroutine.resume, string.gmatch, pairs

---Lua's own tables, which are no part of any game's state.
swaps.LIBRARIES = {}
for name in ("bit coroutine debug io jit math os package string table utf8"):gmatch "%a+" do
  swaps.LIBRARIES[rawget(_G, name) or string] = true
end

---The C functions that change nothing and give the same answers at every run.
swaps.harmless = { [ipairs {}] = true, [coroutine.yield] = true, [coroutine.running] = true, [coroutine.status] = true }
local BASE_FUNCTIONS = [[assert error getmetatable hash ipairs next pairs pcall rawequal rawget rawlen rawset select
  setmetatable tonumber tostring type unpack xpcall]]
for name in BASE_FUNCTIONS:gmatch "%a+" do
  swaps.harmless[rawget(_G, name) or next] = true
end
local libraries = { string, table, math, require("prowl.core").math, native }
for _, name in ipairs { "bit", "utf8", "vmath" } do
  libraries[#libraries + 1] = rawget(_G, name)
end
for _, functions in ipairs(libraries) do
  for name, value in next, functions do
    swaps.harmless[value] = type(value) == "function" and name ~= "random" and name ~= "randomseed"
  end
end

-- Lua's own order differs from one run of the game to the next.
local function ordered_pairs(source)
  local is_ordered = current.thread and type(source) == "table"
  if not is_ordered or rawget(debug.getmetatable(source) or NONE, "__pairs") then return pairs(source) end
  local step, walk, key = loops.pairs(source)
  journal.private[walk] = true
  return step, walk, key
end

local function pass_on(ok, ...)
  if not ok then error((...), 0) end
  return ...
end

local function open_wrap(body)
  local thread = create(body)
  return function(...) return pass_on(resume(thread, ...)) end
end

-- Lua's iterator for each of those below, and how many matches it has given.
local matchers = setmetatable({}, { __mode = "k" })

local function next_match(iterator, taken, ...)
  local matcher = matchers[iterator]
  if not matcher or matcher.taken > taken or matcher[1] ~= ... or matcher[2] ~= select(2, ...) then
    matcher = { step = gmatch(...), taken = 0, ... }
    matchers[iterator] = matcher
  end
  for _ = matcher.taken + 1, taken do
    matcher.step()
  end
  matcher.taken = taken + 1
  return matcher.step()
end

local function open_gmatch(text, pattern, from)
  if not current.thread then return gmatch(text, pattern, from) end
  gmatch(text, pattern, from) -- which checks them
  local taken = -1
  local function iterator()
    taken = taken + 1
    return next_match(iterator, taken, text, pattern, from)
  end
  return iterator
end

---What takes the place of each C function. It is false for one that stays, and nil for one that is to be recorded.
swaps.REPLACEMENTS = { [pairs] = ordered_pairs, [coroutine.wrap] = open_wrap, [gmatch] = open_gmatch }
local REPLACEMENTS = swaps.REPLACEMENTS

local function let_stay(code) REPLACEMENTS[code] = REPLACEMENTS[code] or false end

for _, functions in ipairs { coroutine, debug } do
  for _, value in next, functions do
    let_stay(value)
  end
end
for name in ("dofile getfenv load loadfile loadstring module newproxy require setfenv"):gmatch "%a+" do
  let_stay(rawget(_G, name) or next) -- these look at their caller, or give what is not to be saved
end
for code, is_harmless in next, swaps.harmless do
  if is_harmless then let_stay(code) end
end

local function mark(own)
  unwatched[own] = true
  return own
end

local recorders = setmetatable({}, { __mode = "v" })

local function recorder_of(code, name)
  local recorder = recorders[code] or journal.wrap(name, code)
  recorders[code] = recorder
  return recorder
end

local function recorded_methods(methods)
  local blocking = require "prowl.behaviour.script_calls"
  local function add(recorded, name)
    local method = methods[name]
    if type(method) ~= "function" or method == blocking[name] then return method end
    local function start_loop(...)
      local step, state = pass_on(native.unwatched(method, ...))
      return pass_on(native.unwatched(recorder_of, step, "next")), state
    end
    recorded[name] = (name == "each" or name == "events") and mark(start_loop) or journal.wrap(name, method)
    return recorded[name]
  end
  return mark(setmetatable({}, mark { __index = mark(add) }))
end

for _, own in ipairs { next_match, arguments.npc_meta, arguments.world_meta } do
  mark(own)
end

-- The metatables of Prowl's userdata, each with its methods and those that record. And for the swaps that a game may
-- have made its own: a table, a key, what is usually there, and what takes its place.
local metatables, methods, recording, others, depth = {}, {}, {}, {}, 0

local function list_usual()
  for _, metatable in next, debug.getregistry()["prowl.types"] do
    local count = #metatables + 1
    metatables[count], methods[count], recording[count] =
      metatable, metatable.__index, recorded_methods(metatable.__index)
  end
  for i, metatable in ipairs { arguments.npc_meta, arguments.world_meta } do
    others[i] = { metatable, "__index", metatable.__index, recorded_methods(metatable.__index) }
  end
  others[3] = { math, "random", math.random, journal.wrap("math.random", math.random) }
  for container, key in next, { [_G] = "pairs", [string] = "gmatch", [coroutine] = "wrap" } do
    others[#others + 1] = { container, key, container[key], REPLACEMENTS[container[key]] or container[key] }
  end
end

---Makes the swaps that every script has, or takes them back once it has been asked as often.
---@param change 1|-1
function swaps.usual(change)
  if not others[1] then list_usual() end
  depth = depth + change
  if depth ~= (change > 0 and 1 or 0) then return end
  local indexes, from, to = change > 0 and recording or methods, change > 0 and 3 or 4, change > 0 and 4 or 3
  for i = 1, #metatables do
    metatables[i].__index = indexes[i]
  end
  for i = 1, #others do
    local each = others[i]
    if each[1][each[2]] == each[from] then each[1][each[2]] = each[to] end
  end
end

---Swaps the C functions that were found near a script, or puts them back.
---@param natives any[] for each a table or function, a key, and the C function that is there
---@param is_starting boolean
function swaps.natives(natives, is_starting)
  for i = 1, #natives, 3 do
    local container, key, code = natives[i], natives[i + 1], natives[i + 2]
    local other = REPLACEMENTS[code] or recorder_of(code, "C")
    local from, to = is_starting and code or other, is_starting and other or code
    if rawget(contents.of(container), key) == from then contents.put(container, key, to) end
  end
end

return swaps
