-- Reads a script's record in version 2 of a world's save, as script_save.lua reads today's.
-- There each turn has its site, its calls, and the edits that turn its surroundings at the save into those of the turn.
local contents = require "prowl.world.save_contents"
local native = require("prowl.core").sandbox
local references = require "prowl.world.references"
local turns = require "prowl.behaviour.script_turns"
local undo = require "prowl.behaviour.script_undo"

local NONE = {}

local function read_site(importer, old)
  local site = { call = old.call or false, names = old.names, lines = old.lines, spans = old.spans, count = 0 }
  site.locals, site.functions, site.made = {}, {}, NONE
  for i, value in next, old.locals do
    site.locals[i], site.count = references.import(importer, value), math.min(math.max(site.count, i), 1e5)
  end
  assert(not next(old.upvalues or NONE), "its functions' variables are not read")
  return site
end

local function record_turn(task, npc, importer, old, log)
  local site, held = read_site(importer, old), task.turns.held
  for _, edit in ipairs(old.edits or NONE) do
    local container = references.import_container(importer, edit.where)
    site.functions[#site.functions + 1] = container
    undo.keep(log, container)
    contents.edit(container or {}, references.import(importer, { set = edit.set, clear = edit.clear }))
  end
  task.turns.site, task.call, task.hint = site, site.call, old.hint
  local turn = assert(turns.begin(task, npc, old.ok, old.reason, site.locals)) --[[@as table]]
  turn.time = old.time
  local holes = #importer.holes
  for i, call in ipairs(references.import(importer, old.calls) or NONE) do
    local name, filled = call.name, call.filled or false
    call.name, call.filled = nil, nil
    turn.calls[3 * i - 2], turn.calls[3 * i - 1], turn.calls[3 * i] = name, native.pack(call, held, turn.named), filled
  end
  for i = #importer.holes, holes + 1, -1 do
    importer.holes[i] = nil
  end
  turns.finish(task.turns, turn)
end

---@param task table
---@param npc prowl.Npc
---@param loading table
---@param number integer of its record
---@return table? wait
return function(task, npc, loading, number)
  local record = loading.user_data.scripts[number]
  npc.task.remembered = type(record.remembered) == "table" and record.remembered or nil
  if not (task.active and record.turns) then return nil end
  local importer, log = references.importer(loading, npc, task.mod, task.node.body, number), undo.new(npc)
  task.turns = turns.new()
  for _, turn in ipairs(record.turns) do
    local ok, problem = pcall(record_turn, task, npc, importer, turn, log)
    undo.put_back(log)
    assert(ok, problem)
  end
  task.saved = read_site(importer, record.site)
  task.saved.holes, task.call, task.hint = importer.holes, task.saved.call, record.hint + 0.0
  task.saved.made, task.turns.taken, task.turns.incomplete_at = nil, record.taken + 0, 1
  return { description = record.description, identity = record.identity, list = record.child, at = 1 }
end
