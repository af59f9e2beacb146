-- The turns of a script's journal, which script_replay.lua needs to bring a new coroutine to where it is waiting.
--
-- A *turn* is a script's run from one wait to the next. The journal has, for each turn, the site where it began, the
-- script's locals and snapshots of its surroundings as they were then, and what each call gave. A finished turn is
-- bytes, and the journal's list `held` has whatever those refer to.
-- When a turn begins at the site of an earlier one, the turns between were a loop, and are dropped. So the journal is a
-- short way from the script's start to its present site, however long it has run.
local journal = require "prowl.behaviour.script_journal"
local native = require("prowl.core").sandbox
local plain = require "prowl.world.plain"
local surroundings = require "prowl.behaviour.script_surroundings"

local turns = {}

local MOST_TURNS = 1000
local FIRST_TURNS = 12 -- in which waits on one line are never taken for a loop
-- Lua 5.1 cannot put back the values of `...`, so there a replay must make the call. A loop inside it is dropped only
-- after so many turns. On any Lua, a turn has its `place` negated if it follows a gap that may have had the call.
local HIDDEN_TURNS = 200

-- What a finished turn has, in the order of its bytes.
local FIELDS = {}
for field in
  ("call names lines spans place time ok reason hint values upvalues snapshots calls held_count"):gmatch "%S+"
do
  FIELDS[#FIELDS + 1] = field
end

---`bytes` has each finished turn, and `heads` what the next needs to know of it. `latest` has the last snapshot of each
---table. `lost_at` is the first turn that could not be recorded, and `incomplete_at` the first that was near more than
---it could take. `calls_at` has the first turn in each call whose `...` is hidden, from the outermost.
---@return table journal
function turns.new() return { bytes = {}, heads = {}, held = {}, latest = {}, taken = 0 } end

-- LuaJIT's compiled code leaves rubbish in locals that it will not read again, which would get into saves.
local jit, interpreted = package.loaded.jit, setmetatable({}, { __mode = "k" })

-- Some builds of LuaJIT keep a slot after a function that is about to be called. `native.locals` is told so.
if jit then
  local thread = coroutine.create(function() return (type(coroutine.yield())) end)
  coroutine.resume(thread)
  journal.unwatched[1] = debug.getlocal(thread, 1, 2) and true
end

local function keep_interpreted(functions)
  for i = 1, #functions do
    if not interpreted[functions[i]] then jit.off(functions[i]) end
    interpreted[functions[i]] = true
  end
end

---Where a script's coroutine is, with its locals.
---@param task table
---@param number? integer of the turn that begins there, if the journal has it already
---@return table site
---@return function[] functions those under way
function turns.site(task, number)
  local locals, functions = {}, {}
  if not task.call then return { call = false, locals = locals, count = 0 }, functions end
  local count, names, lines, spans, _, place, shows_arguments, hidden, unseen =
    native.locals(task.thread, next, journal.LEFT_ALONE, journal.unwatched, locals, functions)
  if jit then keep_interpreted(functions) end
  local site = { call = task.call, locals = locals, count = count, names = names, lines = lines, spans = spans }
  site.place, site.shows_arguments, site.hidden = place, shows_arguments or nil, hidden > 0 and hidden or nil
  for depth = hidden - unseen + 1, hidden do
    task.turns.calls_at = task.turns.calls_at or {}
    task.turns.calls_at[depth] = number or #task.turns.heads + 1
  end
  return site, functions
end

-- Lua tells only the line of a wait, so two on one line look alike. A stretch in which the same line came twice running
-- is dropped only at a length that any likely number of waits on a line would divide.
local function start_of_loop(heads, turn, is_young)
  local has_twins, found = false, nil
  for i = #heads, 2, -1 do
    local earlier, length = heads[i], #heads + 1 - i
    has_twins = has_twins or earlier.lines == (heads[i + 1] or turn).lines
    local is_whole = not has_twins or length % (earlier.hint == turn.hint and 6 or 12) == 0 or length >= 48
    if has_twins and is_young then break end
    if earlier.place == turn.place and earlier.call == turn.call and is_whole then found = i end
  end
  return found
end

local function drop_from(log, first)
  local heads, held = log.heads, log.held
  for i = #heads, first, -1 do
    for key, earlier in next, heads[i].replaced do
      log.latest[key] = earlier or nil
    end
    heads[i], log.bytes[i] = nil, nil
  end
  for i = #held, heads[first - 1].held_count + 1, -1 do
    held[held[i]], held[i] = nil, nil
  end
  if log.lost_at and log.lost_at >= first then log.lost_at = nil end
  if log.incomplete_at and log.incomplete_at >= first then log.incomplete_at = nil end
end

---Begins the record of a turn, and drops the loop that it closes.
---@param task table
---@param npc prowl.Npc
---@param turn table a site, with its `time`, `ok`, `reason` and `hint`
---@param roots any[] the functions under way
---@return table|false turn
function turns.begin(task, npc, turn, roots)
  local log = task.turns --[[@as table]]
  log.taken = math.min(log.taken + 1, FIRST_TURNS)
  local first = turn.place and start_of_loop(log.heads, turn, log.taken < FIRST_TURNS)
  local drops_call = first and turn.hidden and log.calls_at and (log.calls_at[turn.hidden] or 0) > first
  if first and not (turn.hidden and #log.heads - first < HIDDEN_TURNS) then
    if drops_call or turn.shows_arguments or log.heads[first].follows_gap then turn.place = -turn.place end
    drop_from(log, first)
  end
  if #log.heads == MOST_TURNS then
    task.turns = false
    return false
  end
  turn.journal, turn.task, turn.npc, turn.calls = log, task, npc, {}
  surroundings.take(turn, roots)
  turn.values = native.pack(turn.locals, log.held, turn.named, math.huge)
  for i = 1, next(turn.closures) and turn.count or 0 do
    local upvalues = type(turn.locals[i]) == "function" and turn.closures[turn.locals[i]]
    if upvalues then
      turn.upvalues = turn.upvalues or {}
      turn.upvalues[i] = upvalues
    end
  end
  return turn
end

local function add_head(log, turn)
  log.heads[#log.heads + 1] = {
    call = turn.call,
    place = turn.place and math.abs(turn.place),
    follows_gap = turn.place and turn.place < 0 or nil,
    lines = turn.lines,
    hint = turn.hint,
    held_count = turn.held_count,
    replaced = turn.replaced,
  }
end

---@param turn table
---@return string
function turns.encode(turn)
  local list = {}
  for i, field in ipairs(FIELDS) do
    list[i] = turn[field] or false
  end
  return (plain.encode(list))
end

---Raises if they are damaged.
---@param bytes string
---@return table turn
function turns.decode(bytes)
  local list, turn = assert(plain.decode(bytes)), {}
  for i, field in ipairs(FIELDS) do
    turn[field] = list[i] or nil
  end
  turn.call = turn.call or false
  return turn
end

---@param turn table which `begin` gave
function turns.finish(turn)
  local log = turn.journal
  turn.held_count = #log.held
  add_head(log, turn)
  log.bytes[#log.heads] = turns.encode(turn)
  log.lost_at = log.lost_at or turn.is_lost and #log.heads or nil
  log.incomplete_at = log.incomplete_at or turn.is_incomplete and #log.heads or nil
end

---Gives the next turn of a journal that has only its bytes, with every snapshot in full. Raises if it is damaged.
---@param log table
---@return table turn
function turns.reopen(log)
  local turn = turns.decode(log.bytes[#log.heads + 1])
  local snapshots = turn.snapshots
  turn.replaced, turn.held_count = {}, math.max(math.floor(turn.held_count), 0)
  for i = 1, #snapshots, 2 do
    local key, latest = snapshots[i], log.latest[snapshots[i]]
    if snapshots[i + 1] == true then
      snapshots[i + 1] = latest
    else
      turn.replaced[key], log.latest[key] = latest or false, snapshots[i + 1]
    end
  end
  add_head(log, turn)
  return turn
end

return turns
