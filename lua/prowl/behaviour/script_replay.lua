-- Saves a waiting script, and brings it back.
--
-- No Lua can make a coroutine that is already under way. So a new one is run through the turns of the journal, each
-- with the locals, surroundings and answers that it had, and with every effect undone. That only finds the place: the
-- locals are then set to what they were at the save.
local behaviours = require "prowl.world.save_behaviours"
local contents = require "prowl.world.save_contents"
local journal = require "prowl.behaviour.script_journal"
local native = require("prowl.core").sandbox
local plain = require "prowl.world.plain"
local references = require "prowl.world.references"
local sandbox = require "prowl.mod.sandbox"
local surroundings = require "prowl.behaviour.script_surroundings"
local tree = require "prowl.behaviour.tree"
local undo = require "prowl.behaviour.script_undo"

local replay = {}

local LEFT_ALONE, UNKNOWN, NONE = journal.LEFT_ALONE, journal.UNKNOWN, {}
local REPLAY_TIME, REPLAY_TIME_A_TURN = 40, 1 / 25 -- for a mod in one restore, in units of its `seconds`
local ANOTHER_WAY = "it went another way: it was edited, or it reads something of the game's that has changed"

-- A closure that the script made cannot be saved, but what it alone holds can.
local function own_upvalues(task, code)
  local about, body = debug.getinfo(code, "S"), debug.getinfo(task.node.body, "S")
  local is_inside = about.linedefined >= body.linedefined and about.lastlinedefined <= body.lastlinedefined
  if code == task.node.body or about.source ~= body.source or not (is_inside or task.mod) then return nil end
  local upvalues = contents.of(code)
  for name in next, contents.of(task.node.body) do
    upvalues[name] = nil
  end
  return next(upvalues) and upvalues
end

local function export_edit(exporter, edit)
  local exported = { set = {}, clear = {} }
  for part, entries in next, edit do
    for key, value in next, entries do
      local saved_key, saved_value = references.export(exporter, key), references.export(exporter, value)
      if not (references.is_hole(saved_key) or references.is_hole(saved_value)) then
        exported[part][saved_key] = saved_value
      end
    end
  end
  return exported
end

local function by_digest(a, b) return a.digest < b.digest end

-- Only what has changed since a turn is saved of its surroundings.
local function export_edits(exporter, turn)
  local edits = {}
  surroundings.each_edit(turn, function(container, edit)
    local where = references.export_container(exporter, container)
    if not where then return end
    edits[#edits + 1] = export_edit(exporter, edit)
    edits[#edits].where = where
  end)
  for _, edit in ipairs(edits[2] and edits or NONE) do
    edit.digest = plain.digest { edit.set, edit.clear }
  end
  table.sort(edits, by_digest)
  return edits[1] and edits
end

local function export_site(task, exporter, site, is_last)
  local saved = { call = site.call, names = site.names, lines = site.lines, spans = site.spans, locals = {} }
  for i = 1, site.count do
    local value = site.locals[i]
    saved.locals[i] = references.export(exporter, value)
    if type(value) == "function" and references.is_hole(saved.locals[i]) then
      local upvalues = own_upvalues(task, value)
      if upvalues and not is_last then upvalues = site.copies[value] and upvalues end
      for name in next, not is_last and upvalues or NONE do
        upvalues[name] = site.copies[value][name]
      end
      saved.upvalues = upvalues and (saved.upvalues or {}) or saved.upvalues
      if upvalues then saved.upvalues[i] = export_edit(exporter, { set = upvalues }) end
    end
  end
  return saved
end

---@param task table a script that is waiting
---@param npc prowl.Npc
---@param saving table
---@param number integer of its record in the save
---@return table record
function replay.save(task, npc, saving, number)
  local exporter, turns = references.exporter(saving, npc, task.mod, task.node.body, number), {}
  for i, turn in ipairs(task.turns or NONE) do
    if turn.is_lost then return {} end
    local saved = export_site(task, exporter, turn)
    saved.time, saved.ok, saved.reason, saved.hint = turn.time, turn.ok, turn.reason, turn.hint
    saved.edits = export_edits(exporter, turn)
    saved.calls = turn.calls[1] and references.export(exporter, turn.calls, true)
    turns[i] = saved
  end
  if not turns[1] then return {} end
  local child = task[1] and behaviours.summary(task[1].node) or NONE
  local record = { turns = turns, taken = task.turns_taken, hint = task.hint, identity = child.identity }
  record.site, record.description = export_site(task, exporter, journal.site(task), true), child.description
  return record
end

local function diverge(reason) error({ reason = reason }, 0) end

-- Gives each call what it gave before. One that a held-back function made is passed over.
local function answerer(log, turn)
  local function answer(name, ...)
    local calls = turn.calls
    local call
    repeat
      turn.answered = turn.answered + 1
      call = calls[turn.answered]
    until not call or call.name == name or not turn.is_unsure
    if not call or call.name ~= name then
      turn.answered = math.huge
      error(ANOTHER_WAY, 0)
    end
    local results = {}
    for key, value in next, call do
      results[key] = journal.copy_result(value)
      if value == LEFT_ALONE then
        results[key], turn.is_unsure = UNKNOWN, true
      end
    end
    if type(results[2]) == "table" and getmetatable(results[2]) then surroundings.copy_named(turn, { results[2] }) end
    local target = type(call.filled) == "number" and select(call.filled, ...)
    if type(call.filled) == "string" then
      local owner = assert(journal.owner_of((...)))
      undo.keep(log, owner)
      target = rawget(owner, call.filled) or {}
      rawset(owner, call.filled, target)
    end
    if target then
      undo.keep(log, target)
      contents.reset(target, results[2])
      results[2] = target
    end
    return results
  end
  journal.unwatched[answer], journal.unwatched[turn] = true, true
  return answer
end

-- Functions that the script keeps in tables are found among those that the replay has met.
local function fill_holes(importer, log)
  if not importer.holes[1] then return end
  local by_place = {}
  for value in next, log.known do
    local place = type(value) == "function" and references.place_of(value)
    if place then by_place[place] = by_place[place] == nil and value end
  end
  for i = #importer.holes, 1, -1 do
    local hole = importer.holes[i]
    if by_place[hole.place] then hole.table[hole.key] = by_place[table.remove(importer.holes, i).place] end
  end
end

-- Checks that the coroutine is at a saved site, and gives it the locals that it had there.
local function arrive(task, importer, log, saved)
  local site = journal.site(task)
  local is_edited = site.spans ~= saved.spans
  if site.call ~= saved.call or site.names ~= saved.names or not is_edited and site.lines ~= saved.lines then
    diverge(ANOTHER_WAY)
  end
  if not site.call then return false end
  local locals = {}
  for i = 1, site.count do
    locals[i] = references.import(importer, saved.locals[i])
    local upvalues = saved.upvalues and saved.upvalues[i]
    if upvalues and log.known[site.locals[i] or NONE] == "new" then
      contents.edit(site.locals[i], references.import(importer, upvalues))
    end
  end
  native.set_locals(task.thread, next, LEFT_ALONE, journal.unwatched, locals)
  fill_holes(importer, log)
  return is_edited
end

local function resume_watched(task, npc, log, ...)
  local ok, first, second = sandbox.run(npc.mod, task.thread, log.meet, ...)
  undo.put_back(log)
  return ok, first, second
end

-- Gives the turn's new record, and the behaviour for which it ended up waiting.
local function play_turn(task, npc, importer, log, saved, is_last)
  arrive(task, importer, log, saved)
  undo.begin_turn(log)
  for _, edit in ipairs(saved.edits or NONE) do
    local container = references.import_container(importer, edit.where)
    if container then
      undo.keep(log, container)
      contents.edit(container, references.import(importer, { set = edit.set, clear = edit.clear }))
    end
  end
  local turn = journal.new_turn(task, npc)
  turn.time, turn.ok, turn.reason, turn.hint, turn.answered = saved.time, saved.ok, saved.reason, saved.hint, 0
  turn.is_last = is_last
  local holes = #importer.holes
  turn.calls = references.import(importer, saved.calls) or turn.calls
  for i = #importer.holes, holes + 1, -1 do -- a result that was not saved matters only if the script still has it
    importer.holes[i] = nil
  end
  if npc.mod then native.refill(npc.mod.mod.meter) end
  local given = task.call and saved.ok or not task.call and sandbox.view(npc) or nil
  local ok, behaviour, call =
    journal.run(npc, task.thread, turn, answerer(log, turn), resume_watched, task, npc, log, given, saved.reason)
  local has_strayed = turn.answered > #turn.calls or turn.answered < #turn.calls and not turn.is_unsure
  if not ok or has_strayed or coroutine.status(task.thread) == "dead" then diverge(ANOTHER_WAY) end
  task.call = type(call) == "string" and call or "yield"
  return turn, behaviour
end

-- A replay is far slower than the turn was, so a mod could make a restore endless.
local function charge_turn(loading, mod, started_at)
  local left = loading.replay_time[mod] or REPLAY_TIME * mod.seconds
  loading.replay_time[mod] = left + (REPLAY_TIME_A_TURN * mod.seconds - (os.clock() - started_at))
end

local function play(task, npc, importer, log, record)
  local loading, mod = importer.loading, task.mod
  loading.replay_time = loading.replay_time or {}
  if not record.turns then diverge "it had done too much, in too many places, to be followed" end
  local turn, behaviour
  for i, saved in ipairs(record.turns) do
    if mod and (loading.replay_time[mod] or 0) < 0 then diverge "its mod's scripts took too long to follow" end
    local started_at = mod and os.clock()
    turn, behaviour = play_turn(task, npc, importer, log, saved, i == #record.turns)
    if mod then charge_turn(loading, mod, started_at) end
    task.turns[i] = turn
  end
  local is_edited, site = arrive(task, importer, log, record.site), journal.site(task)
  local is_missing = importer.holes[1]
  for i = 1, site.count do
    is_missing = is_missing or site.locals[i] == UNKNOWN
  end
  task.turns_taken, task.hint, task.has_gaps = record.taken + 0, record.hint, is_missing and true

  -- It waits for what the replay asked, which may be an edited goal, unless the replay had to guess.
  local node = tree.node(behaviour)
  if (node and behaviours.summary(node).identity) == record.identity then return node end
  if (turn.is_unsure or not node) and record.description then
    return tree.node(behaviours.build(record.description, {}))
  end
  if is_edited or not (node and record.identity) then diverge(ANOTHER_WAY) end
  return node
end

---Runs a script that has just been started up to where it was saved.
---@param task table
---@param npc prowl.Npc
---@param loading table
---@param number integer of its record in the save
---@return boolean has_arrived
---@return any node_or_reason what it is waiting for, or why it must start again
function replay.load(task, npc, loading, number)
  local importer, log = references.importer(loading, npc, task.mod, task.node.body, number), undo.new()
  npc.mod = task.mod and sandbox.guest(task.mod, npc) or false
  task.guest = npc.mod
  local ok, result = pcall(play, task, npc, importer, log, loading.user_data.scripts[number])
  undo.put_back(log)
  references.give_up(importer, UNKNOWN)
  npc.mod = false
  if ok then return true, result end
  return false, type(result) == "table" and result.reason or "its part of the save is damaged"
end

return replay
