-- Brings a restored script's coroutine to where it was waiting.
--
-- No Lua can make a coroutine that is already under way. So a new one is run through the turns of the journal, each
-- with the locals, surroundings and answers that it had, and then every effect is undone. That only finds the place:
-- the locals are then set to what they were at the save.
local code = require "prowl.behaviour.script_code"
local contents = require "prowl.world.save_contents"
local journal = require "prowl.behaviour.script_journal"
local listeners = require "prowl.behaviour.script_listeners"
local native = require("prowl.core").sandbox
local references = require "prowl.world.references"
local sandbox = require "prowl.mod.sandbox"
local sites = require "prowl.behaviour.script_site"
local surroundings = require "prowl.behaviour.script_surroundings"
local swaps = require "prowl.behaviour.script_swaps"
local tree = require "prowl.behaviour.tree"
local turns = require "prowl.behaviour.script_turns"
local undo = require "prowl.behaviour.script_undo"

local replay = {}

local LEFT_ALONE, UNKNOWN, NONE, TEAM = journal.LEFT_ALONE, journal.UNKNOWN, {}, { "team" }
local MOST_WATCHED = 20000 -- instructions of a mod's script

replay.ANOTHER_WAY = "it went another way: it was edited, or it reads something of the game's that has changed"

local function diverge(reason) error({ reason = reason or replay.ANOTHER_WAY }, 0) end
local function arguments() return require "prowl.behaviour.script_arguments" end
local function open(turn, bytes) return surroundings.open(turn.held, bytes, LEFT_ALONE) end

-- Makes a table, a function or a coroutine hold some saved values.
local function rewind(log, container, values)
  local is_thread = type(container) == "thread"
  local present = not is_thread and contents.of(container) or (log.study or values.names) and sites.values_of(container)
  if log.study then arguments().compare(log.study, present, values) end
  if is_thread and values.names and values.names ~= present.names then diverge() end
  if is_thread then return sites.set_locals(container, values) end
  local edit = contents.difference(present, values)
  if not edit then return end
  for key, value in next, edit.set do
    if value == LEFT_ALONE or key == LEFT_ALONE then edit.set[key] = nil end
  end
  undo.keep(log, container)
  contents.edit(container, edit)
end

local function rewind_keys(log, container, values, keys)
  for i = 1, #keys do
    local old, new = values[keys[i]], rawget(container, keys[i])
    if old ~= new and old ~= LEFT_ALONE and (old ~= nil or type(new) ~= "function") then
      undo.keep(log, container)
      rawset(container, keys[i], old)
    end
  end
end

local function rewind_named(turn, container, values)
  local log, names, computed = turn.undo, surroundings.keys_of(turn)
  if log.study then arguments().compare(log.study, container, values) end
  if getmetatable(container) == getmetatable(turn.npc) then return rewind_keys(log, container, values, TEAM) end
  rewind_keys(log, container, values, names)
  rewind_keys(log, container, values, computed)
end

-- Without a watch, a mod's new functions are first met among the arguments of the call that runs them.
local function meet_passed(turn, ...)
  local known, queue, seen = turn.undo.known, { { ... } }, {}
  for _, container in ipairs(queue) do
    for _, value in next, container do
      local inner = type(value) == "table" and (tree.node(value) or not getmetatable(value) and value)
      if inner and not seen[inner] then
        seen[inner], queue[#queue + 1] = true, inner
      elseif type(value) == "function" and code.sources[value] == turn.mod.source then
        known[value] = known[value] or "new"
      end
    end
  end
end

-- Repeats what the script's own functions did within a call.
local function apply_callbacks(turn, ...)
  local calls = turn.calls
  if calls[turn.answered + 1] == "=" and not turn.undo.meet then meet_passed(turn, ...) end
  while calls[turn.answered + 1] == "=" do
    local entries, place = open(turn, calls[turn.answered + 2]), calls[turn.answered + 3]
    local container = type(place) == "number" and turn.held[place]
    if container and container ~= LEFT_ALONE then rewind(turn.undo, container, entries) end
    for each in next, container and NONE or turn.undo.known do
      if type(each) == "function" and code.place_of(each) == place then rewind(turn.undo, each, entries) end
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
  journal.note_handler(name, results, ...)
  apply_callbacks(turn, ...)
  return results
end

journal.unwatched[answer] = true

-- Gives a table the objects that the script made, and those of the game's functions that the replay has met.
-- True if no hole is left that matters.
local function fill_holes(holes, log, made)
  local by_place, is_whole = nil, true
  for _, hole in ipairs(holes) do
    for value in next, hole.place and not by_place and log.known or NONE do
      local place = type(value) == "function" and code.place_of(value)
      by_place = by_place or {}
      if place then by_place[place] = by_place[place] == nil and value end
    end
    local filling = made[hole.made] or by_place and by_place[hole.place]
    if filling then references.fill(hole, filling) end
    is_whole = is_whole and (filling or hole.is_stale)
  end
  return is_whole
end

-- Checks that the coroutine is at a saved site. Gives the objects that the replay has made in place of the saved ones.
-- Their lines may have been edited, so they are used only where the replay could not make them all.
local function arrive(task, log, saved)
  local site, lines = task.turns.site, saved.made or NONE
  local is_edited, is_same = (site.spans or false) ~= saved.spans, (site.lines or false) == saved.lines
  if task.call ~= saved.call or (site.names or false) ~= saved.names or not (is_edited or is_same) then diverge() end
  local objects, at = lines[1] and {} or NONE, 1
  for i = 1, #lines / 2 do
    local found = at
    while 2 * #site.made ~= #lines and site.made[found] and sites.line_of(site.made[found]) ~= lines[2 * i] do
      found = found + 1
    end
    objects[i] = site.made[found] or false
    if objects[i] then
      log.known[objects[i]], at = "new", found + 1
    end
  end
  return objects, is_edited
end

-- The game's C functions are found as they were then, by a walk that is otherwise thrown away.
local function find_natives(task, turn)
  local is_needed = turn.has_replacements
  for i = 1, #turn.calls, 3 do
    is_needed = is_needed or turn.calls[i] == "C"
  end
  if not is_needed then return nil end
  local walk = surroundings.new_turn(task, turn.npc, {})
  surroundings.take(walk, task.turns.site)
  local natives = walk.natives or NONE
  for at = 1, #natives, 3 do
    undo.keep(turn.undo, natives[at])
  end
  return natives
end

-- Puts the script and its surroundings back as they were when a turn began. `matched` has the bytes of tables that were
-- right for an earlier turn, which spares a look at those that the replay has not met.
local function set_stage(task, turn, log, matched)
  local held, snapshots, site = turn.held, turn.snapshots, task.turns.site
  local objects = arrive(task, log, turn)
  for i = 1, #objects do
    local object, position = objects[i], turn.made[2 * i - 1]
    held[held[position]], held[position] = nil, object or LEFT_ALONE
    held[held[position]] = object and position or nil
  end
  turn.locals, turn.count = open(turn, turn.values), site.count
  rewind(log, task.thread, turn.locals)
  for i = 1, #snapshots, 2 do
    local position, bytes = snapshots[i], snapshots[i + 1]
    local container = held[position < 0 and -position or position]
    local is_untouched = matched[container] == bytes and not (log.copies[container] or log.known[container])
    if position < 0 and container ~= LEFT_ALONE then
      rewind_named(turn, container, open(turn, bytes))
    elseif container ~= LEFT_ALONE and not is_untouched then
      rewind(log, container, open(turn, bytes))
      matched[container] = type(container) == "table" and bytes or nil
    end
  end
  fill_holes(task.saved.holes, log, NONE)
  if log.study then arguments().arrive(log.study, site, turn.gap, NONE) end
end

-- Gives the behaviour for which the turn ended up waiting, and whether it had to guess.
local function play_turn(task, npc, log, number, matched)
  local record = task.turns
  local turn = turns.decode(record.bytes[number], surroundings.new_turn(task, npc, record.held))
  turn.undo, turn.answer, turn.answered, turn.is_last = log, answer, 0, number == #record.bytes
  set_stage(task, turn, log, matched)
  turn.natives, journal.unwatched[turn] = find_natives(task, turn), true
  -- Past a gap, hidden values of `...` are an earlier call's. So may be those of any call made while they are in reach.
  log.has_old_arguments = record.site.hidden and (log.has_old_arguments or turn.gap == "call")
  local given = task.call and turn.ok or not task.call and sandbox.view(npc) or nil
  local ok, behaviour = turns.play(task, npc, turn, log.meet, given, turn.reason or nil)
  local is_unsure, surplus = turn.is_unsure, #turn.calls - turn.answered
  if not ok or surplus < 0 or surplus > 0 and not is_unsure or coroutine.status(task.thread) == "dead" then
    diverge()
  end
  log.has_guessed = log.has_guessed or is_unsure
  turns.add_head(record, turn)
  surroundings.put_away(turn)
  return behaviour, is_unsure
end

-- A mod's turn may run as many instructions as it could before, or else as many as are left to be watched.
local function play_turns(task, npc, log, most_watched)
  local mod, matched, behaviour, is_unsure = task.mod, {}, nil, nil
  task.thread, task.call, task.turns.heads, task.turns.site = sandbox.thread(task.node.body), false, {}, sites.START
  task.turns.handlers = nil
  for number = 1, #task.turns.bytes do
    if mod then
      local _, _, _, seconds_left, instructions_left = native.spend(mod.meter, 0)
      most_watched = most_watched and number > 1 and instructions_left or most_watched
      native.refill(mod.meter, true, seconds_left)
      native.spend(mod.meter, most_watched and math.max(mod.instructions - most_watched, 0) or 0)
    end
    behaviour, is_unsure = play_turn(task, npc, log, number, matched)
  end
  return behaviour, is_unsure
end

-- A watch is slow, so a mod's long replay is stopped, to be played again without one.
local function play_mods_turns(task, npc, log)
  local mod = task.mod
  local ok, behaviour, is_unsure = pcall(play_turns, task, npc, log, MOST_WATCHED)
  if ok then return behaviour, is_unsure end
  if native.spend(mod.meter, 0) ~= "instructions" then error(behaviour, 0) end
  undo.put_back(log)
  local lent, held = getmetatable(mod.globals).__index, contents.copy(task.turns.held)
  if undo.keep_all(log, mod, { task.node.body, mod.globals, lent, npc.memory, npc.mod_results, held }) then
    log.meet = nil
  end
  return play_turns(task, npc, log)
end

local function has_unknown(values)
  for _, value in next, values do
    if rawequal(value, UNKNOWN) then return true end
  end
end

-- The variables that the script's functions share with the game's are set too, and then put back with all the rest.
local function play(task, npc, log, inspect)
  local saved = task.saved
  local behaviour, is_unsure = (task.mod and play_mods_turns or play_turns)(task, npc, log)
  local function again()
    undo.put_back(log)
    behaviour, is_unsure = play_turns(task, npc, log)
  end
  if task.turns.site.hidden and (log.has_old_arguments or not arguments().mend(task, log, again)) then
    diverge "Lua 5.1 cannot give it back the values of `...`"
  end
  local made, is_edited = arrive(task, log, saved)
  if inspect then
    return not is_edited and inspect(tree.node(behaviour), task.turns.site.made, function() undo.put_back(log) end)
  end
  fill_holes(saved.holes, log, made)
  rewind(log, task.thread, saved.locals)
  local has_gaps = log.has_guessed and has_unknown((sites.locals(task.thread, {})))
  for i = 1, #made do
    if made[i] then rewind(log, made[i], saved.made[2 * i - 1]) end
    has_gaps = has_gaps or log.has_guessed and made[i] and has_unknown(sites.values_of(made[i], task.node.body))
  end
  if made[saved.test] then rewind(log, made[saved.test], saved.made[2 * saved.test - 1]) end -- it may have run since
  local taken = undo.put_back(log)
  if taken[1] and not task.mod and listeners.has_lost(task, npc, log, taken) then
    diverge "it gave the game a function that uses its variables, and no save holds what the game keeps"
  end
  if saved.listeners then listeners.put_back(saved.listeners, npc, made) end
  task.has_gaps = not fill_holes(saved.holes, log, made) or has_gaps
  return { node = tree.node(behaviour), is_unsure = is_unsure, is_edited = is_edited }
end

---Runs a restored script up to where it was saved.
---@param task table with its journal, and what script_save.lua has `saved` of its site
---@param npc prowl.Npc
---@param inspect? function makes it a trial, which gives what this does
---@return { node: table?, is_unsure: boolean?, is_edited: boolean }? wait what it asked to wait for
---@return string? reason why it must start again
function replay.run(task, npc, inspect)
  local mod, outer, call, saved = task.mod, npc.mod, task.call, task.saved
  local budgets = mod and require "prowl.mod.budgets"
  if budgets and not budgets.begin_replay(mod, saved.loading) then
    references.give_up(saved.holes)
    task.saved = inspect and saved
    return nil, "its mod's scripts took too long to follow"
  end
  npc.mod = mod and sandbox.guest(mod, npc) or false
  task.guest = npc.mod
  local log = undo.new(npc)
  if not mod then swaps.usual(1) end
  local ok, result = pcall(play, task, npc, log, inspect)
  undo.finish(log)
  if not mod then swaps.usual(-1) end
  references.give_up(inspect and NONE or saved.holes, UNKNOWN)
  npc.mod, task.saved, task.call = outer, inspect and saved, call
  if budgets and budgets.end_replay(mod, saved.loading) and not ok then return nil, "it took too long to follow" end
  if ok then return result or nil end
  return nil, type(result) == "table" and result.reason or "its part of the save is damaged"
end

return replay
