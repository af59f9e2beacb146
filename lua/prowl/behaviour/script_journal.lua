-- Records what script_replay.lua needs to bring a new coroutine to where a script is waiting.
--
-- A *turn* is a script's run from one wait to the next. The journal has, for each turn, the site where it began, the
-- script's locals and a copy of its surroundings as they were then, and what each call into Prowl gave.
-- When a turn begins at the site of an earlier one, the turns between were a loop, and are dropped. So the journal is a
-- short way from the script's start to its present site, however long it has run.
local library = require "prowl.mod.library"
local native = require("prowl.core").sandbox
local surroundings = require "prowl.behaviour.script_surroundings"

local journal = {}

local unpack, running = rawget(table, "unpack") or rawget(_G, "unpack"), coroutine.running

local MOST_TURNS, MOST_CALLS_A_TURN = 1000, 4096
local FIRST_TURNS = 12 -- in which waits on one line are never taken for a loop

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

---A deep copy of plain tables, which keeps whatever else they hold.
---@param value any
---@param copies? table
---@return any
function journal.copy_result(value, copies)
  if type(value) ~= "table" or getmetatable(value) ~= nil then return value end
  copies = copies or {}
  if not copies[value] then
    copies[value] = {}
    for key, item in next, value do
      copies[value][key] = journal.copy_result(item, copies)
    end
  end
  return copies[value]
end

---The table in which an NPC keeps the tables that its methods fill again at each call.
---@param self any
---@return table?
function journal.owner_of(self)
  local npc = current.npc --[[@as prowl.Npc]]
  return npc.mod and npc.mod_results or type(self) == "table" and self or nil
end

-- `filled` says which table the first result is: an argument, by its position, or the NPC's own, by its key.
local function record(name, results, ...)
  local turn, first = current.turn, results[2]
  if not turn then return end
  local call = { name = name, n = results.n }
  if type(first) == "table" then
    local owner = journal.owner_of((...))
    if getmetatable(first) then surroundings.copy_named(turn, { first }) end
    call.filled = owner and rawequal(rawget(owner, "npc:" .. name), first) and "npc:" .. name or nil
    for i = 2, select("#", ...) do
      if rawequal(first, (select(i, ...))) then call.filled = i end
    end
  end
  for i = 1, results.n do
    call[i] = journal.copy_result(results[i])
  end
  turn.calls[#turn.calls + 1] = call
  if #turn.calls > MOST_CALLS_A_TURN then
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
  journal.unwatched[recorded] = true
  return recorded
end

-- While a game's script runs, Prowl's objects have methods that record, and so has math.random. `pairs` goes in order,
-- since Lua's own order differs from one run of the game to the next.
local swaps, swap_depth, classes = {}, 0, {}

local function ordered(pairs)
  return function(source)
    local is_ordered = current.thread == running() and type(source) == "table" and not getmetatable(source)
    if is_ordered then return library.pairs(source) end
    return pairs(source)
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

local function swap(from, to)
  for i = 1, #swaps do
    local each = swaps[i]
    if each[1][each[2]] == each[from] then each[1][each[2]] = each[to] end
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
  local outer_thread, outer_npc, outer_turn, was_paused = current.thread, current.npc, current.turn, current.paused
  local is_games = turn and not npc.mod
  if is_games then
    if not swaps[1] then list_swaps(npc) end
    swap_depth = swap_depth + 1
    swap(3, 4)
  end
  current.thread, current.npc, current.turn, current.paused, current.answer = turn and thread, npc, turn, false, answer
  npc.script = thread
  local ok, first, second = resume(...)
  npc.script = false
  if turn and current.paused then turn.is_lost = true end -- it raised or waited inside a function that was lent
  current.thread, current.npc, current.turn = outer_thread, outer_npc, outer_turn
  current.paused, current.answer = was_paused, false
  if is_games then
    swap_depth = swap_depth - 1
    if swap_depth == 0 then swap(4, 3) end
  end
  return ok, first, second
end

-- LuaJIT's compiled code leaves rubbish in locals that it will not read again, which would get into saves.
local jit, interpreted = package.loaded.jit, setmetatable({}, { __mode = "k" })

local function keep_interpreted(functions)
  for i = 1, #functions do
    if not interpreted[functions[i]] then jit.off(functions[i]) end
    interpreted[functions[i]] = true
  end
end

---Where a script's coroutine is, with its locals.
---@param task table
---@return table site
---@return function[] functions those under way
function journal.site(task)
  if not task.call then return { locals = {}, count = 0 }, {} end
  local locals, count, functions, names, lines, spans, place =
    native.locals(task.thread, next, journal.LEFT_ALONE, journal.unwatched)
  local site = { call = task.call, locals = locals, count = count, names = names, lines = lines, spans = spans }
  site.place = place
  if jit then keep_interpreted(functions) end
  return site, functions
end

---Begins the record of a turn.
---@param task table
---@param npc prowl.Npc
---@return table turn
function journal.new_turn(task, npc)
  local turn, functions = journal.site(task)
  turn.calls, turn.time = {}, npc.world.now
  surroundings.copy(turn, task, npc, functions)
  return turn
end

-- Lua tells only the line of a wait, so two on one line look alike. A stretch in which the same line came twice running
-- is dropped only at a length that any likely number of waits on a line would divide.
local function start_of_loop(turns, turn, is_young)
  local has_twins, found = false, nil
  for i = #turns, 2, -1 do
    local earlier, length = turns[i], #turns + 1 - i
    has_twins = has_twins or earlier.lines == (turns[i + 1] or turn).lines
    local is_whole = not has_twins or length % (earlier.hint == turn.hint and 6 or 12) == 0 or length >= 48
    if has_twins and is_young then break end
    if earlier.place == turn.place and earlier.call == turn.call and is_whole then found = i end
  end
  return found
end

---Adds a turn to a script's journal, and drops the loop that it closes.
---@param task table
---@param turn table
function journal.add(task, turn)
  local turns = task.turns
  task.turns_taken = math.min(task.turns_taken + 1, FIRST_TURNS)
  local first = turn.place and start_of_loop(turns, turn, task.turns_taken < FIRST_TURNS) or #turns + 1
  for i = #turns, first, -1 do
    turns[i] = nil
  end
  turns[first] = turn
  if first > MOST_TURNS then task.turns = false end
end

return journal
