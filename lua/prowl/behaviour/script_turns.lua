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
local sandbox = require "prowl.mod.sandbox"
local sites = require "prowl.behaviour.script_site"
local surroundings = require "prowl.behaviour.script_surroundings"
local swaps = require "prowl.behaviour.script_swaps"
local tree = require "prowl.behaviour.tree"

local turns = {}

local MOST_TURNS = 1000
local FIRST_TURNS = 12 -- in which waits on one line are never taken for a loop
-- Lua 5.1 cannot put back the values of `...`, so there a replay must make the call. A loop inside it is dropped only
-- after so many turns.
local HIDDEN_TURNS = 200
local NONE = {}

-- What a finished turn has, in the order of its bytes. Its `gap` is "loop" if one was dropped just before it, or "call"
-- if that may have had a call with `...` that is still under way. `made` has each object's position, and its line.
-- stylua: ignore
local FIELDS = {
  "call", "names", "lines", "spans", "place", "gap", "time", "ok", "reason", "hint", "held_count", "has_replacements",
  "made", "values", "snapshots", "calls",
}
local get_fields, set_fields = plain.accessor("return { %s }", FIELDS), plain.accessor("%s = ...", FIELDS)
local unpack = rawget(table, "unpack") or rawget(_G, "unpack")

---`bytes` has each finished turn, and `heads` what the next needs to know of it. `lost_at` is the first turn that could
---not be recorded, and `incomplete_at` the first that was near more than it could take. `calls_at` has the first turn
---in each call whose `...` is hidden, from the outermost.
---@return table journal
function turns.new() return { bytes = {}, heads = {}, held = {}, site = sites.START, taken = 0 } end

-- Lua tells only the line of a wait, so two on one line look alike. A stretch in which the same line came twice running
-- is dropped only at a length that any likely number of waits on a line would divide.
local function start_of_loop(log, turn, earliest)
  local heads, has_twins, found = log.heads, false, nil
  for i = #heads, earliest, -1 do
    local earlier, length = heads[i], #heads + 1 - i
    has_twins = has_twins or earlier.lines == (heads[i + 1] or turn).lines
    local is_whole = not has_twins or length % (earlier.hint == turn.hint and 6 or 12) == 0 or length >= 48
    if has_twins and log.taken < FIRST_TURNS then break end
    if earlier.place == turn.place and earlier.call == turn.call and is_whole then found = i end
  end
  return found
end

-- The first turn in a hidden call is kept if it can be, since that one tells which tables were passed.
local function drop_loop(log, turn, site)
  local heads, held, first = log.heads, log.held, start_of_loop(log, turn, 2)
  if not first or site.hidden and #heads - first < HIDDEN_TURNS then return end
  local call_at = site.hidden and log.calls_at[site.hidden] or 0
  first = call_at >= first and start_of_loop(log, turn, call_at + 1) or first
  turn.gap = (call_at > first or site.shows_arguments or heads[first].gap == "call") and "call" or "loop"
  for i = #held, heads[first].held_count + 1, -1 do
    held[held[i]], held[i] = nil, nil
  end
  for i = #heads, first, -1 do
    heads[i], log.bytes[i] = nil, nil
  end
  if log.lost_at and log.lost_at >= first then log.lost_at = nil end
  if log.incomplete_at and log.incomplete_at >= first then log.incomplete_at = nil end
end

---Begins the record of a turn, and drops the loop that it closes.
---@param task table
---@param npc prowl.Npc
---@param ok boolean what its wait gave
---@param reason? string
---@param locals? table by default its coroutine's
---@return table|false turn
function turns.begin(task, npc, ok, reason, locals)
  local log = task.turns --[[@as table]]
  local site, turn = log.site, surroundings.new_turn(task, npc, log.held)
  turn.call, turn.time, turn.ok, turn.reason, turn.hint = task.call, npc.world.now, ok, reason, task.hint
  turn.names, turn.lines, turn.spans, turn.place = site.names, site.lines, site.spans, site.place
  log.taken = math.min(log.taken + 1, FIRST_TURNS)
  if site.place then drop_loop(log, turn, site) end
  if #log.heads == MOST_TURNS then
    task.turns = false
    return false
  end
  turn.held_count, turn.made = #log.held, site.made[1] and {}
  for i, object in ipairs(site.made) do
    turn.made[2 * i - 1], turn.made[2 * i] = surroundings.hold(turn, object), sites.line_of(object)
  end
  surroundings.take(turn, site, locals)
  turn.values = native.pack(turn.locals, log.held, turn.named, math.huge)
  return turn
end

local function run(task, npc, turn, meet, ...)
  local thread, log = task.thread, task.turns
  local ok, value, detail = journal.run(npc, thread, turn, sandbox.run, npc.mod, thread, meet, ...)
  if not ok or coroutine.status(thread) == "dead" then return ok, value, detail end
  task.call = type(detail) == "string" and detail or "yield"
  if not turn then return ok, value, detail end
  local site = sites.read(task, turn, (detail == "run" or detail == "wait_until") and tree.node(value) or nil)
  log.site = site
  for depth = site.hidden and site.hidden - site.unseen + 1 or 1, site.hidden or 0 do
    log.calls_at = log.calls_at or {}
    log.calls_at[depth] = #log.heads + 2
  end
  return ok, value, detail
end

---Runs a script to its next wait, and notes its `call` and its site.
---@param task table
---@param npc prowl.Npc
---@param turn table|false
---@param meet? function watches a replay
---@param ... any what its wait gave
---@return boolean ok, any first, any second as `coroutine.resume` gives them
function turns.play(task, npc, turn, meet, ...)
  if not turn then return run(task, npc, turn, meet, ...) end
  if not npc.mod then swaps.usual(1) end
  swaps.natives(turn.natives or NONE, true)
  local has_run, ok, first, second = pcall(sites.noting, run, task, npc, turn, meet, ...)
  swaps.natives(turn.natives or NONE, false)
  if not npc.mod then swaps.usual(-1) end
  if not has_run then error(ok, 0) end
  return ok, first, second
end

---@param log table
---@param turn table
function turns.add_head(log, turn)
  -- stylua: ignore
  log.heads[#log.heads + 1] = {
    call = turn.call, place = turn.place, gap = turn.gap, lines = turn.lines, hint = turn.hint,
    held_count = math.max(math.floor(turn.held_count), 0),
  }
end

---@param turn table
---@return string
function turns.encode(turn)
  local list = get_fields(turn)
  for i = 1, #FIELDS do
    list[i] = list[i] or false
  end
  return (plain.encode(list))
end

---Raises if they are damaged.
---@param bytes string
---@param turn table to fill
---@return table turn
function turns.decode(bytes, turn)
  set_fields(turn, unpack(assert(plain.decode(bytes)), 1, #FIELDS))
  return turn
end

---@param log table
---@param turn table which `begin` gave, and which is not to be used again
function turns.finish(log, turn)
  turns.add_head(log, turn)
  log.bytes[#log.heads] = turns.encode(turn)
  log.lost_at = log.lost_at or turn.is_lost and #log.heads or nil
  log.incomplete_at = log.incomplete_at or turn.is_incomplete and #log.heads or nil
  surroundings.put_away(turn)
end

return turns
