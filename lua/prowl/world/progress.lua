-- An NPC's progress through its behaviour, as a flat list, which csrc/binding/world/plain_records.c writes.
-- A task that was never tried is 0. Any other is the number of its form, its state, its status, its detail, the length
-- of its fields, the number and value of each field that differs from its first value, what its kind's own `save` gave
-- if it has one, and then its children. The forms are listed apart: a kind, a number of children, and names.
--
-- A part that has been replaced since the save starts afresh. One whose options were edited starts again as it does
-- after an interruption, unless it has children, which carry on.
local behaviours = require "prowl.world.save_behaviours"
local tree = require "prowl.behaviour.tree"

local progress = {}

local IDLE, DRIVING = 0, 2 -- and 1 for one that is only active
local DUE, OWED, OPTIONS = 0, -1, -2 -- the numbers of the fields for a rest, and for the digest of its options
local NONE = {}
local STATUSES = { running = "running", success = "success", failure = "failure", ["not tried"] = "not tried" }

-- A kind that restores something of a squad's or an object's does so before anything else can take it.
local function saver_of(kind)
  if not kind.save or kind.has_own_children or kind.prepare then return kind.save end
  return function(task, npc, saving)
    if npc.member or saving.world.object_list[1] then saving.flag(npc, "at_once") end
    return kind.save(task, npc, saving)
  end
end

---@param saving table the save being made
---@param kind prowl.Kind
---@param children integer
---@return integer number of the form of such tasks
function progress.form_of(saving, kind, children)
  local numbers = saving.form_numbers[kind]
  if not numbers then
    numbers = {}
    saving.form_numbers[kind] = numbers
  end
  if not numbers[children] then
    local fields = {}
    for i, name in ipairs(tree.fields[kind]) do
      fields[i] = name
    end
    numbers[children] = saving.recorder.form(fields, kind.fields or NONE, children, saver_of(kind), kind)
    saving.nodes[numbers[children]] =
      { kind = kind.name, children = children, fields = fields, has_more = kind.save and true }
  end
  return numbers[children]
end

---@param saving table
---@param node table
---@return integer form
---@return integer? options their digest, if it has no children
function progress.describe(saving, node)
  local kind = node.kind
  local children = kind.has_own_children and 0 or kind.prepare and 1 or #node
  return progress.form_of(saving, kind, children), children == 0 and behaviours.summary(node).options or nil
end

local function load_fields(task, npc, names, list, first_at, last_at)
  local types = tree.fields[task.node.kind].types
  for at = first_at, last_at, 2 do
    local number, value = list[at], list[at + 1]
    if number > DUE then
      local name = names[number]
      local wanted = types[name]
      if wanted == "boolean" and not task[name] and value or wanted and type(value) == wanted then
        task[name], task.owed = value, task.owed or 0
      end
    elseif number == OWED then
      task.owed = value + 0.0
    elseif number == DUE and (task.active or task.status == "failure") then
      task.due, task.stirs = value + 0.0, npc.stirs
    end
  end
end

---Fills in a new task from a list, and makes it the NPC's driver if it was. It may raise if the list is damaged.
---@param task table? nil to pass over that part of the list
---@param npc prowl.Npc
---@param loading table the save being restored, with `nodes`
---@param list any[]
---@param at integer where the task begins
---@return integer at where the next begins
function progress.load(task, npc, loading, list, at)
  if list[at] == 0 then return at + 1 end
  local saved, state, status, detail = loading.nodes[list[at]], list[at + 1], list[at + 2], list[at + 3]
  local node, after = task and task.node, at + 5 + list[at + 4]
  if not (after > at and after < at + 1000) then error "damaged" end
  if task and node and saved.kind == node.kind.name and saved.children == #task then
    local options = list[at + 5] == OPTIONS and after > at + 5 and list[at + 6] or saved.options
    local is_edited = #task == 0 and options and options ~= behaviours.summary(node).options
    task.active = state ~= IDLE and not is_edited
    task.status, task.detail = STATUSES[status] or false, detail and type(detail) == "string" and detail
    task.owed = task.active and 0
    if after > at + 5 then load_fields(task, npc, saved.fields, list, at + 5, after - 1) end
    if state == DRIVING and task.active then npc.driver = task end
    if node.kind.load then node.kind.load(task, npc, loading, saved.has_more and list[after]) end
    if state ~= IDLE and not task.active then loading.is_disturbed = true end
  elseif state ~= IDLE then
    task, loading.is_disturbed = nil, true
    if saved.kind == "script" then npc.world:post("script_restarted", npc, "its behaviour was edited") end
  else
    task = nil
  end
  at = after + (saved.has_more and 1 or 0)
  for i = 1, saved.children do
    at = progress.load(task and task[i], npc, loading, list, at)
  end
  return at
end

---Gives a new task the fields of one that has been stopped, part by part, as far as their kinds are the same.
---@param old table
---@param new table
function progress.carry(old, new)
  if old.node.kind ~= new.node.kind then return end
  for _, name in ipairs(tree.fields[new.node.kind]) do
    new[name] = old[name]
  end
  new.status, new.detail, new.owed = old.status, old.detail, 0
  local from = 1
  for i = 1, #new do -- parts may have been put in or taken out
    local match = from
    while old[match] and old[match].node.kind ~= new[i].node.kind do
      match = match + 1
    end
    if old[match] then
      progress.carry(old[match], new[i])
      from = match + 1
    end
  end
end

return progress
