-- Brings a restored script's coroutine to where it was waiting.
--
-- No Lua can make a coroutine that is already under way. So a new one is run through the turns of the journal, each
-- with the locals, surroundings and answers that it had, and then every effect is undone. That only finds the place:
-- the locals are then set to what they were at the save.
local contents = require "prowl.world.save_contents"
local journal = require "prowl.behaviour.script_journal"
local native = require("prowl.core").sandbox
local references = require "prowl.world.references"
local sandbox = require "prowl.mod.sandbox"
local surroundings = require "prowl.behaviour.script_surroundings"
local tree = require "prowl.behaviour.tree"
local turns = require "prowl.behaviour.script_turns"
local undo = require "prowl.behaviour.script_undo"

local replay = {}

local LEFT_ALONE, UNKNOWN, NONE = journal.LEFT_ALONE, journal.UNKNOWN, {}
local MOST_WATCHED = 20000 -- instructions of a mod's script

replay.ANOTHER_WAY = "it went another way: it was edited, or it reads something of the game's that has changed"

local function diverge(reason) error({ reason = reason or replay.ANOTHER_WAY }, 0) end

local function open(turn, bytes) return assert(native.unpack(bytes, turn.journal.held, LEFT_ALONE)) end

local function put_entries(container, entries)
  for key, value in next, entries do
    if value ~= LEFT_ALONE and key ~= LEFT_ALONE then contents.put(container, key, value) end
  end
end

local TEAM = { { "team" } }

local function rewind_named(turn, container, entries)
  for _, keys in ipairs(getmetatable(container) == getmetatable(turn.npc) and TEAM or surroundings.keys_of(turn)) do
    for i = 1, #keys do
      local old, new = entries[keys[i]], rawget(container, keys[i])
      if old ~= new and old ~= LEFT_ALONE and (old ~= nil or type(new) ~= "function") then
        undo.keep(turn.undo, container)
        rawset(container, keys[i], old)
      end
    end
  end
end

-- Makes a table or a function hold what a snapshot has.
local function rewind(turn, container, entries)
  local edit = contents.difference(contents.of(container), entries)
  if not edit then return end
  undo.keep(turn.undo, container)
  put_entries(container, edit.set)
  edit.set = NONE
  contents.edit(container, edit)
end

-- Repeats what the script's own functions did within a call.
local function apply_callbacks(turn)
  local calls = turn.calls
  while calls[turn.answered + 1] == "=" do
    local entries, place = open(turn, calls[turn.answered + 2]), calls[turn.answered + 3]
    local container = type(place) == "number" and turn.journal.held[place]
    if container and container ~= LEFT_ALONE then rewind(turn, container, entries) end
    for code in next, container and NONE or turn.undo.known do
      if type(code) == "function" and surroundings.place_of(code) == place then rewind(turn, code, entries) end
    end
    turn.answered = turn.answered + 3
  end
end

-- Gives each call what it gave before. One that a held-back function made is passed over.
local function answer(name, ...)
  local turn = journal.current.turn --[[@as table]]
  local calls, at = turn.calls, turn.answered
  while turn.is_unsure and calls[at + 1] and calls[at + 1] ~= name do
    at = at + 3
  end
  turn.answered = calls[at + 1] == name and at + 3 or math.huge
  if calls[at + 1] ~= name then error(replay.ANOTHER_WAY, 0) end
  local results, filled = open(turn, calls[at + 2]), calls[at + 3]
  for i = 2, results.n do
    if results[i] == LEFT_ALONE then
      results[i], turn.is_unsure = UNKNOWN, true
    end
  end
  local target = type(filled) == "number" and select(filled, ...)
  if type(filled) == "string" then
    local owner = assert(journal.owner_of((...)))
    undo.keep(turn.undo, owner)
    target = rawget(owner, filled) or {}
    rawset(owner, filled, target)
  end
  if target then
    undo.keep(turn.undo, target)
    contents.reset(target, results[2])
    results[2] = target
  end
  apply_callbacks(turn)
  return results
end

journal.unwatched[answer] = true

-- Functions that the script keeps in tables are found among those that the replay has met. True if all were.
local function fill_holes(holes, log)
  if not holes[1] then return true end
  local by_place, is_whole = {}, true
  for value in next, log.known do
    local place = type(value) == "function" and surroundings.place_of(value)
    if place then by_place[place] = by_place[place] == nil and value end
  end
  for _, hole in ipairs(holes) do
    local is_open = rawget(hole.table, hole.key) == LEFT_ALONE
    if is_open and by_place[hole.place] then rawset(hole.table, hole.key, by_place[hole.place]) end
    is_whole = is_whole and (by_place[hole.place] or hole.is_stale)
  end
  return is_whole
end

-- Checks that the coroutine is at a saved site, and gives it the locals that it had there.
-- Past a gap, hidden values of `...` are an earlier call's. So may be those of any call made while they are in reach.
local function arrive(task, log, saved, locals, upvalues)
  local site = turns.site(task, saved ~= task.saved and #task.turns.heads or nil)
  log.has_old_arguments = site.hidden and (log.has_old_arguments or (saved.place or 0) < 0)
  local is_edited = site.spans ~= saved.spans
  if site.call ~= saved.call or site.names ~= saved.names or not is_edited and site.lines ~= saved.lines then
    diverge()
  end
  for i, entries in next, upvalues or NONE do
    local age = type(site.locals[i]) == "function" and log.known[site.locals[i]]
    if age == "new" or age == nil and not log.meet then put_entries(site.locals[i], entries) end
  end
  if site.call then native.set_locals(task.thread, next, LEFT_ALONE, journal.unwatched, locals) end
  return site, is_edited
end

-- The game's C functions that were recorded are found as they were then, by a walk that is otherwise thrown away.
local function find_natives(turn)
  for i = 1, #turn.calls, 3 do
    if turn.calls[i] == "C" then
      local walk, roots = turns.site(turn.task)
      walk.journal, walk.task, walk.npc = turns.new(), turn.task, turn.npc
      surroundings.take(walk, roots)
      for at = 1, walk.natives and #walk.natives or 0, 3 do
        undo.keep(turn.undo, walk.natives[at])
      end
      return walk.natives
    end
  end
end

-- Gives the behaviour for which the turn ended up waiting, and whether it had to guess.
local function play_turn(task, npc, log, snapshots)
  local turn = turns.reopen(task.turns)
  turn.journal, turn.task, turn.npc, turn.undo, turn.answered = task.turns, task, npc, log, 0
  turn.is_last, turn.locals = #task.turns.heads == #task.turns.bytes, open(turn, turn.values)
  for i, bytes in next, turn.upvalues or NONE do
    turn.upvalues[i] = open(turn, bytes)
  end
  turn.count = arrive(task, log, turn, turn.locals, turn.upvalues).count
  for i = 1, #turn.snapshots, 2 do
    local key, bytes = turn.snapshots[i], turn.snapshots[i + 1]
    local container = task.turns.held[math.abs(key)]
    if container ~= LEFT_ALONE then
      snapshots[bytes] = snapshots[bytes] or open(turn, bytes)
      local put_back = key < 0 and rewind_named or rewind
      put_back(turn, container, snapshots[bytes])
    end
  end
  fill_holes(task.saved.holes, log)
  turn.natives, journal.unwatched[turn] = not task.mod and find_natives(turn), true
  local given = task.call and turn.ok or not task.call and sandbox.view(npc) or nil
  local ok, behaviour, call =
    journal.run(npc, task.thread, turn, answer, sandbox.run, npc.mod, task.thread, log.meet, given, turn.reason)
  local has_strayed = turn.answered > #turn.calls or turn.answered < #turn.calls and not turn.is_unsure
  if not ok or has_strayed or coroutine.status(task.thread) == "dead" then diverge() end
  task.call = type(call) == "string" and call or "yield"
  return behaviour, turn.is_unsure
end

-- Counts the time of a mod's replay as its meter does, so that a pause of the collector cannot end it.
local function charge(mod, log)
  local exceeded, _, _, seconds_left, instructions_left = native.spend(mod.meter, 0)
  log.seconds = mod.replay_seconds - seconds_left
  native.refill(mod.meter, true, seconds_left)
  return exceeded, instructions_left
end

local function play_turns(task, npc, log, most_watched)
  local mod, snapshots, count = task.mod, {}, #task.turns.bytes
  local behaviour, is_unsure
  task.thread, task.call, task.turns.heads, task.turns.latest = sandbox.thread(task.node.body), false, {}, {}
  for _ = 1, count do
    if mod then native.spend(mod.meter, most_watched and math.max(mod.instructions - most_watched, 0) or 0) end
    behaviour, is_unsure = play_turn(task, npc, log, snapshots)
    local instructions_left = mod and select(2, charge(mod, log))
    most_watched = most_watched and instructions_left
  end
  return behaviour, is_unsure
end

-- A watch is slow, so a mod's long replay is stopped, to be played again without one.
local function play_mods_turns(task, npc, log)
  local mod, watch = task.mod, log.meet
  local ok, behaviour, is_unsure = pcall(play_turns, task, npc, log, MOST_WATCHED)
  if ok then return behaviour, is_unsure end
  local exceeded = charge(mod, log)
  if exceeded == "seconds" then diverge "it took too long to follow" end
  if exceeded ~= "instructions" then error(behaviour, 0) end
  undo.put_back(log)
  local lent = getmetatable(mod.globals).__index
  local roots = { task.node.body, mod.globals, lent, npc.memory, npc.mod_results, task.turns.held }
  if not undo.keep_all(log, mod, roots) then log.meet = watch end
  return play_turns(task, npc, log)
end

local function play(task, npc, log)
  local saved = task.saved
  local behaviour, is_unsure = (task.mod and play_mods_turns or play_turns)(task, npc, log)
  undo.put_back(log)
  local site, is_edited = arrive(task, log, saved, saved.locals, saved.upvalues)
  if log.has_old_arguments then diverge "Lua 5.1 cannot give it back the values of `...`" end
  local is_whole = fill_holes(saved.holes, log)
  for i = 1, site.count do
    is_whole = is_whole and not (site.locals[i] == UNKNOWN and saved.locals[i] == LEFT_ALONE)
  end
  task.has_gaps = not is_whole
  return { node = tree.node(behaviour), is_unsure = is_unsure, is_edited = is_edited }
end

---Runs a restored script up to where it was saved.
---@param task table with its journal, and what script_save.lua has `saved` of its site
---@param npc prowl.Npc
---@return { node: table?, is_unsure: boolean?, is_edited: boolean }? wait what it asked to wait for
---@return string? reason why it must start again
function replay.run(task, npc)
  local log, outer, call, loading = undo.new(npc), npc.mod, task.call, task.saved.loading
  local budgets = task.mod and require "prowl.mod.budgets"
  if budgets and budgets.end_replay(task.mod, loading, 0) then
    references.give_up(task.saved.holes)
    task.saved = nil
    return nil, "its mod's scripts took too long to follow"
  end
  if budgets then native.refill(task.mod.meter, true, task.mod.replay_seconds) end
  npc.mod = task.mod and sandbox.guest(task.mod, npc) or false
  task.guest = npc.mod
  journal.swap_methods(npc, 1)
  local ok, result = pcall(play, task, npc, log)
  undo.put_back(log)
  journal.swap_methods(npc, -1)
  references.give_up(task.saved.holes, UNKNOWN)
  if budgets then
    charge(task.mod, log)
    native.refill(task.mod.meter, true)
    budgets.end_replay(task.mod, loading, log.seconds)
  end
  npc.mod, task.saved, task.call = outer, nil, call
  if ok then return result end
  return nil, type(result) == "table" and result.reason or "its part of the save is damaged"
end

return replay
