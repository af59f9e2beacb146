-- Saves a waiting script, and restores all of it but its coroutine, which script_replay.lua makes when that is needed.
--
-- Its record is a list: its locals, what its journal holds, the journal's turns, then the values at the positions
-- below, and last the task for which it is waiting.
local behaviours = require "prowl.world.save_behaviours"
local contents = require "prowl.world.save_contents"
local journal = require "prowl.behaviour.script_journal"
local listeners = require "prowl.behaviour.script_listeners"
local native = require("prowl.core").sandbox
local plain = require "prowl.world.plain"
local progress = require "prowl.world.progress"
local references = require "prowl.world.references"
local sandbox = require "prowl.mod.sandbox"
local sites = require "prowl.behaviour.script_site"
local surroundings = require "prowl.behaviour.script_surroundings"
local tests = require "prowl.behaviour.script_tests"
local turns = require "prowl.behaviour.script_turns"
local ways = require "prowl.world.references_game"

local script_save = {}

local LOCALS, HELD, TURNS, SELDOM, COUNT, CALL, NAMES, LINES, SPANS, TAKEN, HINT, STEP =
  1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12
local LEFT_ALONE, NONE = journal.LEFT_ALONE, {}
local DEEPEST = 48 -- of scripts that run scripts, since each takes some of Lua's C stack
local NOT_KEPT = next -- as no pack keeps a function of Lua's own

local function exporter_of(saving)
  local task = saving.task
  return references.exporter(saving, saving.npc, task.mod, task.turns.site.made)
end

-- What the recorder asks for each value that is not plain. What it refers to must be found again before the game has
-- moved on.
local function export(exports, value)
  local saving = getmetatable(exports).saving
  local exported = references.export_container(exporter_of(saving), value) or false
  if exported then saving.flag(saving.npc, "early") end
  exports[value] = exported
  return exported
end

local function scalars_of(entries)
  local scalars = {}
  for key, value in next, entries do
    if ways.is_scalar(key) then scalars[key] = not ways.is_scalar(value) or value end
  end
  return scalars
end

-- The first script to run a function saves the values around it, by which a restore tells what has been edited.
local function save_constants(task, npc, saving)
  local body, constants = task.node.body, {}
  saving.body_count = saving.body_count + 1
  saving.bodies[body], saving.body_npcs[saving.body_count] = saving.body_count, npc
  local around, exporter = surroundings.of_function(task), exporter_of(saving)
  if not task.mod then ways.add_script(saving, body, around) end
  for _, each in ipairs(around) do
    local where = references.export_container(exporter, each.container)
    if where then constants[#constants + 1] = { where, scalars_of(each.entries), each.is_named } end
  end
  saving.flag(npc, "early")
  return constants
end

-- For each object that the script made, its values and its line. The locals that hold one are made references to it.
local function save_made(task, saving, self, locals, count)
  local made, list, exporter = task.turns.site.made, {}, exporter_of(saving)
  for i, object in ipairs(made) do
    local values = sites.values_of(object, task.node.body)
    for key, value in next, values do
      values[key] = references.export(exporter, value)
      local is_lasting = value == self or ways.is_scalar(value) or references.is_hole(values[key])
      if not is_lasting then saving.flag(saving.npc, "early") end
    end
    list[2 * i - 1], list[2 * i] = values, sites.line_of(object)
  end
  for i = 1, count do
    if not ways.is_scalar(locals[i]) and made[locals[i]] then
      locals[i] = references.export(exporter, locals[i])
      saving.exports[locals[i]] = locals[i]
    end
  end
  return list
end

-- What few scripts have.
local function save_seldom(task, npc, saving)
  local seldom, body = { remembered = npc.task.remembered, incomplete_at = task.turns.incomplete_at }, task.node.body
  if saving.bodies[body] and task.call == "wait_until" and task[1] then seldom.test = tests.save(task, saving) end
  if not saving.bodies[body] then seldom.constants = save_constants(task, npc, saving) end
  seldom.number = seldom.constants and saving.bodies[body]
  if task[1] and not task.awaited then
    local summary = behaviours.summary(task[1].node)
    seldom.description, seldom.identity = summary.description, summary.identity
  end
  if seldom.incomplete_at or task.mod and seldom.identity and not seldom.description then
    saving.flag(npc, task.mod and "at_once" or "early")
  end
  return seldom
end

---Writes the record of a script.
---@param task table
---@param npc prowl.Npc
---@param saving table
function script_save.save(task, npc, saving)
  local log, write, child = task.active and task.turns, saving.recorder.script, task[1]
  if not log or log.lost_at or saving.depth == DEEPEST then
    write(npc, NONE, NONE, 0, NONE, NONE, { remembered = npc.task.remembered })
    saving.recorder.close()
    return
  end
  if not saving.exports then
    saving.exports = setmetatable({}, { __index = export, saving = saving })
    saving.body_npcs, saving.listeners = {}, {}
    saving.locals, saving.tests, saving.body_count, saving.test_count, saving.depth = {}, {}, 0, 0, 0
  end
  local self, site = task.mod and npc.guests[task.mod].view or npc, task.saved or log.site
  local locals, step = site.locals or sites.locals(task.thread, saving.locals), child and task.awaited or false
  saving.task, saving.npc = task, npc
  local has_more = log.site.made[1] or log.incomplete_at or npc.task.remembered or child and not step
  local seldom = (has_more or not saving.bodies[task.node.body]) and save_seldom(task, npc, saving)
  if log.site.made[1] then
    seldom.made, seldom.listeners = save_made(task, saving, self, locals, site.count), listeners.save(task, saving)
    if seldom.listeners then saving.flag(npc, task.mod and "at_once" or "early") end
  end
  local form = step and progress.form_of(child.node.kind, 0) or nil
  saving.depth = saving.depth + 1
  -- stylua: ignore
  write(self, saving.exports, locals, site.count, log.held, log.bytes,
    seldom, site.count, task.call, site.names, site.lines, site.spans, log.taken, task.hint, step)
  if child then progress.save(child, npc, saving, form) end
  saving.recorder.close()
  saving.depth = saving.depth - 1
end

local function find_edits(task, importer, constants)
  local present, edits = {}, importer.loading.edits
  for _, each in ipairs(surroundings.of_function(task)) do
    present[each.container] = each
  end
  for _, saved in ipairs(constants) do
    local now = present[references.import_container(importer, saved[1]) or NONE]
    local edit = now and now.is_named == saved[3] and contents.difference(saved[2], scalars_of(now.entries))
    if edit then edits[now.container] = { old = saved[2], new = now.entries, set = edit.set, clear = edit.clear } end
  end
end

-- A value that was the same in a turn as at the save, and is another now, has been edited. A replay reads the new one.
local function apply_edits(log, edits, named)
  for i, bytes in ipairs(log.bytes) do
    local turn = turns.decode(bytes, {})
    for at = 1, #turn.snapshots, 2 do
      local edit = edits[log.held[math.abs(turn.snapshots[at])]]
      local entries = edit and surroundings.open(log.held, turn.snapshots[at + 1], NOT_KEPT)
      for _, keys in ipairs(edit and { edit.set, edit.clear } or NONE) do
        for key in next, keys do
          local value = edit.new[key]
          if not ways.is_scalar(value) or value == true and edit.old[key] == nil then value = NOT_KEPT end
          if contents.is_same(entries[key], edit.old[key]) then entries[key] = value end
        end
      end
      if edit then turn.snapshots[at + 1] = native.pack(entries, log.held, named, math.huge) end
    end
    log.bytes[i] = turns.encode(turn)
  end
end

local function import_list(importer, list, count, self)
  for i = 1, count do
    local value = list[i]
    if value == importer.npc then
      list[i] = self
    elseif type(value) == "table" and value ~= LEFT_ALONE then
      if references.is_hole(value) then references.add_hole(importer, value, list, i) end
      list[i] = list == importer.held and references.import_container(importer, value)
        or references.import(importer, value)
    end
  end
  return list
end

---Gives a script its journal and what was `saved` of its site. It may raise if the record is damaged.
---@param task table
---@param npc prowl.Npc
---@param loading table
---@param record table
---@return table? wait with the `description` or `identity` of what it waits for, and where its progress is
function script_save.load(task, npc, loading, record)
  local seldom, mod = record[SELDOM] or NONE, task.mod
  npc.task.remembered = type(seldom.remembered) == "table" and seldom.remembered or nil
  if not (task.active and record[TURNS][1]) then return nil end
  if not (mod and loading.is_restoring) then loading:unpack_early(npc.packed_at) end
  loading.tests = loading.tests or {}
  local importer = references.importer(loading, npc, mod, task.node.body, seldom.number)
  if seldom.constants then find_edits(task, importer, seldom.constants) end
  local self, log = mod and sandbox.guest(mod, npc).view or npc, turns.new()
  local saved = { call = record[CALL], names = record[NAMES], lines = record[LINES], spans = record[SPANS] }
  saved.count, saved.holes, saved.guest =
    math.floor(math.min(record[COUNT], 100000)), importer.holes, mod and npc.guests[mod]
  saved.locals = import_list(importer, record[LOCALS], saved.count, self)
  saved.made = seldom.made and references.import(importer, seldom.made)
  saved.listeners = seldom.listeners
  for _, each in ipairs(saved.listeners or NONE) do
    each.container = each.container and references.import_container(importer, each.container --[[@as table]])
  end
  local needed = #importer.holes
  for _, hole in ipairs(importer.holes) do -- what the replay has in a variable will do
    for i = 1, saved.made and #saved.made or 0, 2 do
      hole.is_stale = hole.is_stale or hole.table == saved.made[i]
    end
  end
  importer.held = record[HELD]
  log.held, log.bytes = import_list(importer, record[HELD], #record[HELD], self), record[TURNS]
  for i = needed + 1, #importer.holes do
    importer.holes[i].is_stale = true
  end
  for i = 1, #log.held do
    log.held[log.held[i]] = log.held[i] ~= LEFT_ALONE and i or nil
  end
  log.taken, log.incomplete_at = record[TAKEN] + 0, seldom.incomplete_at and seldom.incomplete_at + 0
  if next(loading.edits) then apply_edits(log, loading.edits, mod and mod.catalogue.names or NONE) end
  task.turns, task.saved, task.call, task.hint, task.awaited = log, saved, saved.call, record[HINT] + 0.0, record[STEP]
  local description = record[STEP] and assert(plain.decode(record[STEP])) or seldom.description
  return { description = description, identity = seldom.identity, test = seldom.test, list = record, at = STEP + 1 }
end

return script_save
