-- Records the calls that a script makes in a turn, and has a replay answer them from the record.
local contents = require "prowl.world.save_contents"
local library = require "prowl.mod.library"
local native = require("prowl.core").sandbox
local surroundings = require "prowl.behaviour.script_surroundings"

local journal = {}

local unpack, running = rawget(table, "unpack") or rawget(_G, "unpack"), coroutine.running

local MOST_CALLS_A_TURN, MOST_CALLED_BACK = 65536, 256

---Stands for a local that a replay leaves as it finds it.
journal.LEFT_ALONE = setmetatable({}, {})

---The script that is running. Its calls are recorded, or else answered by `answer`, unless it is `paused`.
local current = { thread = false, npc = false, turn = false, paused = false, answer = false }
journal.current = current

---Stands for what a save could not hold, and for the result of a C function that a replay held back. In a replay
---anything may be done with it. Afterwards, any use of it raises.
journal.UNKNOWN = setmetatable({}, {})
for event in ("index newindex call add sub mul div mod pow unm idiv concat"):gmatch "%a+" do
  getmetatable(journal.UNKNOWN)["__" .. event] = function()
    return current.answer and journal.UNKNOWN or error("this value could not be saved", 2)
  end
end

---Tables and functions of Prowl's own, which a replay need not watch and must not put back.
journal.unwatched = setmetatable({ [current] = true, [journal] = true }, { __mode = "k" })

---@param ... any
---@return table
function journal.pack(...) return { n = select("#", ...), ... } end

---Tables that were made for one script alone, so that a save need not look for them among the game's.
journal.private = setmetatable({}, { __mode = "k" })

---The C functions that change nothing and give the same answers at every run.
journal.harmless = { [ipairs {}] = true, [coroutine.yield] = true, [coroutine.running] = true }
local BASE_FUNCTIONS = [[assert error getmetatable hash ipairs next pairs pcall rawequal rawget rawlen rawset select
  setmetatable tonumber tostring type unpack xpcall]]
for name in BASE_FUNCTIONS:gmatch "%a+" do
  journal.harmless[rawget(_G, name) or next] = true
end
local libraries = { string, table, math, require("prowl.core").math, native }
for _, name in ipairs { "bit", "utf8", "vmath" } do
  libraries[#libraries + 1] = rawget(_G, name)
end
for _, functions in ipairs(libraries) do
  for name, value in next, functions do
    journal.harmless[value] = type(value) == "function" and name ~= "random" and name ~= "randomseed"
  end
end

---The table in which an NPC keeps the tables that its methods fill again at each call.
---@param self any
---@return table?
function journal.owner_of(self)
  local npc = current.npc --[[@as prowl.Npc]]
  return npc.mod and npc.mod_results or type(self) == "table" and self or nil
end

-- A replay does not repeat the script's functions that a call ran, so it is told what their upvalues and the NPC's
-- memory then were. Each is a call named "=", with its entries, and its position among what is held or else its place.
local function record_callbacks(turn)
  local calls, held = turn.calls, turn.journal.held
  table.insert(turn.callbacks, current.npc.memory)
  for _, container in ipairs(turn.callbacks) do
    local bytes, at = native.pack(contents.of(container), held, turn.named, MOST_CALLED_BACK), #calls
    local place = held[container] or type(container) == "function" and surroundings.place_of(container)
    if bytes and place then
      calls[at + 1], calls[at + 2], calls[at + 3] = "=", bytes, place
    end
  end
  turn.callbacks = nil
end

---Notes that Prowl is calling one of a user's functions.
---@param callback function
function journal.note_callback(callback)
  local turn = current.paused and current.turn
  if not turn or turn.callbacks and turn.callbacks[callback] then return end
  turn.callbacks = turn.callbacks or {}
  turn.callbacks[#turn.callbacks + 1], turn.callbacks[callback] = callback, true
end

-- A call is its name, its results, and which table the first of those is: an argument, by its position, or the NPC's
-- own, by its key. The tables that a C function of the game's gives are the game's, and any others are copied.
local function record(name, results, ...)
  local turn, first, filled = current.turn, results[2], nil
  if not turn then return end
  if type(first) == "table" and name ~= "C" then
    local owner = journal.owner_of((...))
    filled = owner and rawequal(rawget(owner, "npc:" .. name), first) and "npc:" .. name
    for i = 2, select("#", ...) do
      if rawequal(first, (select(i, ...))) then filled = i end
    end
  end
  local calls, at = turn.calls, #turn.calls
  calls[at + 1] = name
  calls[at + 2] = native.pack(results, turn.journal.held, turn.named, name == "C" and math.huge or nil)
  calls[at + 3] = filled or false
  if turn.callbacks then record_callbacks(turn) end
  if type(first) == "table" and getmetatable(first) then surroundings.take_named(turn, { first }) end
  if at >= 3 * MOST_CALLS_A_TURN then
    turn.calls, turn.is_lost, current.thread = {}, true, false
  end
end

---Makes a function whose calls from a script are recorded, and are answered from the record in a replay.
---@param name string
---@param method function
---@param may_block? boolean then it cannot be called under pcall
---@return function
function journal.wrap(name, method, may_block)
  local function wrapper(...)
    if current.paused or not current.thread or current.thread ~= running() then return method(...) end
    local results
    if current.answer then
      results = select(2, assert(native.unwatched(current.answer, name, ...)))
    else
      current.paused = true
      results = may_block and journal.pack(true, method(...)) or journal.pack(pcall(method, ...))
      current.paused = false
      record(name, results, ...)
    end
    if not results[1] then error(results[2], 2) end
    return unpack(results, 2, results.n)
  end
  journal.unwatched[wrapper] = true
  return wrapper
end

-- An iterator changes nothing and cannot be saved, so a replay makes it again.
local function wrap_iterator(method)
  local function mark(iterator, ...)
    journal.unwatched[iterator] = true
    return iterator, ...
  end
  return function(...) return mark(select(2, assert(native.unwatched(method, ...)))) end
end

local function recorded_methods(methods)
  local blocking = require "prowl.behaviour.script_calls"
  local recorded = setmetatable({}, {
    __index = function(recorded, name)
      local method = methods[name]
      if type(method) ~= "function" or method == blocking[name] then return method end
      recorded[name] = (name == "each" or name == "events") and wrap_iterator(method) or journal.wrap(name, method)
      return recorded[name]
    end,
  })
  journal.unwatched[recorded], journal.unwatched[getmetatable(recorded).__index] = true, true
  return recorded
end

-- While a game's script runs, Prowl's objects have methods that record, and so has math.random. `pairs` goes in order,
-- since Lua's own order differs from one run of the game to the next.
local swaps, swap_depth, classes = {}, 0, {}

local function ordered(pairs)
  return function(source)
    local is_ordered = current.thread == running() and type(source) == "table" and not getmetatable(source)
    if not is_ordered then return pairs(source) end
    local step, walk, key = library.pairs(source)
    journal.private[walk] = true
    return step, walk, key
  end
end

---Has the calls that a game's script makes to the methods of a class recorded, so that a replay repeats none.
---@param metatable table whose `__index` is the table of methods
function journal.add_class(metatable)
  classes[#classes + 1] = metatable
  if not swaps[1] then return end
  swaps[#swaps + 1] = { metatable, "__index", metatable.__index, recorded_methods(metatable.__index) }
end

local function list_swaps(npc)
  local metatables = { getmetatable(npc), getmetatable(npc.world), unpack(classes) }
  for _, metatable in next, debug.getregistry()["prowl.types"] do
    metatables[#metatables + 1] = metatable
  end
  for i, metatable in ipairs(metatables) do
    swaps[i] = { metatable, "__index", metatable.__index, recorded_methods(metatable.__index) }
  end
  swaps[#swaps + 1] = { math, "random", math.random, journal.wrap("math.random", math.random) }
  swaps[#swaps + 1] = { _G, "pairs", pairs, ordered(pairs) }
end

---Gives Prowl's objects the methods that record, or takes them back, once it has been asked as often.
---@param npc prowl.Npc
---@param change 1|-1
function journal.swap_methods(npc, change)
  if npc.mod then return end
  if not swaps[1] then list_swaps(npc) end
  swap_depth = swap_depth + change
  if swap_depth ~= math.max(change, 0) then return end
  local from, to = change > 0 and 3 or 4, change > 0 and 4 or 3
  for i = 1, #swaps do
    local each = swaps[i]
    if each[1][each[2]] == each[from] then each[1][each[2]] = each[to] end
  end
end

-- These look at their caller, or give what is not to be saved.
local unrecorded = {}
for name in ("dofile getfenv load loadfile loadstring module newproxy require setfenv"):gmatch "%a+" do
  unrecorded[rawget(_G, name) or next] = true
end
for _, functions in ipairs { coroutine, debug } do
  for _, value in next, functions do
    unrecorded[value] = true
  end
end

local recorders = setmetatable({}, { __mode = "v" })

-- `natives` has a table or function, a key, and the C function that is there.
local function swap_natives(natives, is_recording)
  for i = 1, natives and #natives or 0, 3 do
    local container, key, code = natives[i], natives[i + 1], natives[i + 2]
    if not (journal.harmless[code] or unrecorded[code]) then
      local recorder = recorders[code] or journal.wrap("C", code)
      local from, to = is_recording and code or recorder, is_recording and recorder or code
      recorders[code] = recorder
      if rawget(contents.of(container), key) == from then contents.put(container, key, to) end
    end
  end
end

---Calls `resume(...)`, which runs a turn and does not raise.
---@param npc prowl.Npc
---@param thread thread
---@param turn table|false
---@param answer function|false in a replay
---@param resume function
---@param ... any
---@return any, any, any
function journal.run(npc, thread, turn, answer, resume, ...)
  local outer_thread, outer_npc, outer_turn = current.thread, current.npc, current.turn
  local was_paused, outer_answer = current.paused, current.answer
  if turn then
    journal.swap_methods(npc, 1)
    swap_natives(turn.natives, true)
  end
  current.thread, current.npc, current.turn, current.paused, current.answer = turn and thread, npc, turn, false, answer
  npc.script = thread
  local ok, first, second = resume(...)
  npc.script = false
  if turn and current.paused then turn.is_lost = true end -- it raised or waited inside a function that was lent
  current.thread, current.npc, current.turn = outer_thread, outer_npc, outer_turn
  current.paused, current.answer = was_paused, outer_answer
  if turn then
    swap_natives(turn.natives, false)
    journal.swap_methods(npc, -1)
  end
  return ok, first, second
end

return journal
