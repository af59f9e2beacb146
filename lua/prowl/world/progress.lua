-- An NPC's progress through its behaviour, as a flat list, which is quick to write and to read.
-- A task that was never tried is 0. Any other is the number of its node, its state, its status, its detail, the length
-- of its fields, the number and value of each field that differs from its first value, what its kind's own `save` gave
-- if it has one, and then its children. The nodes are listed once, apart, with the names of their fields.
--
-- A part that has been replaced since the save starts afresh. One whose options were edited starts again as it does
-- after an interruption, unless it has children, which carry on.
local behaviours = require "prowl.world.save_behaviours"

local progress = {}

local IDLE, ACTIVE, DRIVING = 0, 1, 2
local DUE, OWED = 0, -1 -- the numbers of two fields that every task has, for its rest
local NONE = {}

local field_lists = setmetatable({}, { __mode = "k" })

---@param kind prowl.Kind
---@return string[] names in order
function progress.fields_of(kind)
  if not field_lists[kind] then
    local names = {}
    for name in next, kind.fields or NONE do
      names[#names + 1] = name
    end
    table.sort(names)
    field_lists[kind] = names
  end
  return field_lists[kind]
end

local function number_node(saving, node)
  local kind, options = node.kind, behaviours.summary(node).options
  local children = kind.has_own_children and 0 or kind.prepare and 1 or #node
  local key = kind.name .. (" %d %.0f"):format(children, options)
  if not saving.node_numbers[key] then
    saving.node_numbers[key] = #saving.nodes + 1
    saving.nodes[#saving.nodes + 1] = {
      kind = kind.name,
      options = options,
      children = children,
      fields = progress.fields_of(kind),
      has_more = kind.save and true,
    }
  end
  saving.node_numbers[node] = saving.node_numbers[key]
  return saving.node_numbers[key]
end

---Appends a task to a list.
---@param task table
---@param npc prowl.Npc
---@param saving table the save being made, with `nodes` and `node_numbers`
---@param list any[]
---@param last integer the length of the list
---@return integer last
function progress.save(task, npc, saving, list, last)
  if not (task.status or task.active) then
    list[last + 1] = 0
    return last + 1
  end
  local number = saving.node_numbers[task.node] or number_node(saving, task.node)
  local saved = saving.nodes[number]
  local fields, firsts, start = saved.fields, task.node.kind.fields, last
  list[last + 1] = number
  list[last + 2] = task.active and (npc.driver == task and DRIVING or ACTIVE) or IDLE
  list[last + 3] = task.status
  list[last + 4] = task.detail
  list[last + 5], last = 0, last + 5
  for i = 1, #fields do
    local name = fields[i]
    local value = task[name]
    if value ~= firsts[name] and (type(value) ~= "table" or next(value) ~= nil) then
      list[last + 1] = i
      list[last + 2] = value or false
      last = last + 2
    end
  end
  if task.stirs == npc.stirs then
    list[last + 1], list[last + 2], last = DUE, task.due, last + 2
  end
  if task.owed > 0 then
    list[last + 1], list[last + 2], last = OWED, task.owed, last + 2
  end
  list[start + 5] = last - start - 5
  if saved.has_more then
    last, list[last + 1] = last + 1, task.node.kind.save(task, npc, saving) or false
  end
  for i = 1, saved.children do
    last = progress.save(task[i], npc, saving, list, last)
  end
  return last
end

local function load_fields(task, npc, names, list, first_at, last_at)
  local firsts = task.node.kind.fields or NONE
  for at = first_at, last_at, 2 do
    local name, value = names[list[at]], list[at + 1]
    local first = firsts[name]
    if type(value) == type(first) and value ~= nil or first == false and value then task[name] = value end
    if list[at] == OWED then task.owed = value + 0.0 end
    if list[at] == DUE and (task.active or task.status == "failure") then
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
    local is_edited = #task == 0 and saved.options and saved.options ~= behaviours.summary(node).options
    task.active = state ~= IDLE and not is_edited
    task.status, task.detail = type(status) == "string" and status, type(detail) == "string" and detail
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
  for _, name in ipairs(progress.fields_of(new.node.kind)) do
    new[name] = old[name]
  end
  new.status, new.detail = old.status, old.detail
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
