-- What every behaviour is made of.
--   A kind, such as patrol, is code: `start`, `update` and `stop`, and the `fields` that hold its progress.
--   A node is a kind with its options and children. Nodes never change, so any number of NPCs share one.
--   A task is one NPC's progress through one node, and has a task for each child.
-- Games and mods hold a behaviour, which is a sealed handle on a node.
--
-- Most NPCs are just walking, most of the time. So an update may add how long it *rests*: the seconds for which it has
-- nothing to do, unless the NPC senses something or its agent has an event. motion.REST is for a task that polls. The
-- task is not updated meanwhile, and its next `dt` is all the time that passed. A failure that rests would only fail
-- again. A rest may end early at any time; `npc.stirs` counts the things that end all of an NPC's rests.
local check = require "prowl.check"
local motion = require "prowl.behaviour.motion"
local new_table = require("prowl.core").sandbox.table
local sandbox = require "prowl.mod.sandbox"

local tree = {
  ---@type table<string, prowl.Kind>
  kinds = {},
}

---@alias prowl.Status "running"|"success"|"failure"

---A definition that any number of NPCs share.
---@class prowl.Behaviour

---@class prowl.Kind
---@field name string
---@field fields? table the first values of a task's progress, which is saved. A table among them is empty
---@field is_reaction? boolean it answers something sensed, so its success does not end a priority
---@field is_deaf? boolean nothing that the NPC senses matters to it, unless to its children
---@field start? fun(task: table, npc: prowl.Npc): string?, number? a reason if it cannot start, and how long that
---rests. It must then have changed no field that it would not set again
---@field update? fun(task: table, npc: prowl.Npc, dt: number): prowl.Status, string?, number?
---@field stop? fun(task: table, npc: prowl.Npc)
---@field annotate? fun(task: table, child: integer): string? what `explain` adds to a child's line
---@field prepare? fun(task: table) adds to a new task
---@field has_own_children? boolean it makes its children as it runs, and saves them itself
---@field forgets? boolean npc:run does not keep its fields from one run to the next
---@field save? fun(task: table, npc: prowl.Npc, saving: table): any what its fields do not hold
---@field load? fun(task: table, npc: prowl.Npc, loading: table, saved: any)

tree.MOST_NODES = 1000

local NO_FIELDS = {}

-- Sums of dt fall a little short of a round number.
tree.INSTANT = 1e-9

local INSTANT = tree.INSTANT

local function describe(behaviour) return "Behaviour(" .. getmetatable(behaviour).held.kind.name .. ")" end
local function refuse_change() error("a behaviour cannot be changed; make a new one", 2) end

---Registers a kind whose options are plain data or functions, so that its nodes can be saved.
---@param kind prowl.Kind
---@return prowl.Kind
function tree.kind(kind)
  tree.kinds[kind.name] = kind
  return kind
end

---The shorter of two rests, where nil is none.
---@param a number?
---@param b number?
---@return number?
function tree.sooner(a, b) return a and b and (a < b and a or b) end

---Makes a behaviour. The array part of `node` holds its children.
---@param kind prowl.Kind
---@param node table
---@return prowl.Behaviour
function tree.new(kind, node)
  node.kind, node.size, node.is_reaction = kind, 1, kind.is_reaction or node.is_reaction
  node.line, node.made_at = (sandbox.origin or sandbox.line)(node)
  node.is_deaf = kind.is_deaf
  for _, child in ipairs(node) do
    node.size, node.is_deaf = node.size + child.size, node.is_deaf and child.is_deaf
  end
  if node.size > tree.MOST_NODES then
    check.fail("behaviour." .. kind.name, "a behaviour may have at most " .. tree.MOST_NODES .. " parts", 1)
  end
  return setmetatable({}, { held = node, __tostring = describe, __newindex = refuse_change })
end

---@param behaviour any
---@return table? node nil if that is not a behaviour
function tree.node(behaviour)
  local seal = type(behaviour) == "table" and getmetatable(behaviour)
  return type(seal) == "table" and seal.__tostring == describe and seal.held or nil
end

---Each kind's fields: their names in order, and by name the `types` of their first values.
---@type table<prowl.Kind, { [integer]: string, types: table<string, string> }>
tree.fields = setmetatable({}, {
  __mode = "k",
  __index = function(lists, kind)
    local names = { types = {} }
    for name, first in next, kind.fields or NO_FIELDS do
      names[#names + 1], names.types[name] = name, type(first)
    end
    table.sort(names)
    lists[kind] = names
    return names
  end,
})

---@param node table
---@return table task
function tree.task(node)
  local kind = node.kind
  local names, firsts = tree.fields[kind], kind.fields
  local task, types = new_table(#node, firsts and 9 + #names or 8), names.types
  task.node, task.update, task.active, task.status, task.detail = node, kind.update, false, false, false
  -- When its rest ends, npc.stirs as that began, and the time that it missed, which is false until its fields matter.
  task.due, task.stirs, task.owed = 0, -1, false
  for i = 1, #names do
    local name = names[i]
    task[name] = types[name] == "table" and { nil, nil, nil } or firsts[name] -- with room for a point
  end
  for i = 1, #node do
    task[i] = tree.task(node[i])
  end
  if node.kind.prepare then node.kind.prepare(task) end
  return task
end

---Makes a task that is not running forget what it has done, such as where its post was.
---@param task table
function tree.reset(task)
  for field, first in next, task.node.kind.fields or NO_FIELDS do
    if type(first) ~= "table" then task[field] = first end
    for key in next, type(first) == "table" and task[field] or NO_FIELDS do
      task[field][key] = nil
    end
  end
  for i = 1, #task do
    tree.reset(task[i])
  end
end

---Ends a task and all below it, and takes back the orders that they gave.
---@param task table
---@param npc prowl.Npc
function tree.halt(task, npc)
  if not task.active then return end
  task.active, task.stirs = false, -1
  for i = 1, #task do
    tree.halt(task[i], npc)
  end
  if task.node.kind.stop then task.node.kind.stop(task, npc) end
  motion.release(task, npc)
end

---Runs a task for one update, starting it if need be.
---@param task table
---@param npc prowl.Npc
---@param dt number
---@return prowl.Status status
---@return string? detail what it is doing, or why it ended
---@return number? rests
function tree.tick(task, npc, dt)
  local now = npc.world.now
  if task.stirs == npc.stirs and now < task.due - INSTANT then
    if task.active then task.owed = task.owed + dt end
    return task.status, task.detail or nil, task.due - now
  end
  local status, detail, rests
  if task.active then
    dt = dt + task.owed
  else
    task.active = true
    local start = task.node.kind.start
    if start then
      detail, rests = start(task, npc)
    end
    if dt > npc.world.dt then dt = npc.world.dt end -- the rest was not its own
  end
  if detail then
    task.active, status = false, "failure"
  else
    task.owed = 0
    status, detail, rests = task.update(task, npc, dt)
  end
  task.status, task.detail = status, detail or false
  if status ~= "running" and task.active then tree.halt(task, npc) end
  if rests and status ~= "success" then
    task.due, task.stirs = now + rests, npc.stirs
  else
    task.stirs = -1
  end
  return status, detail, rests
end

---The innermost task that is running, or that has just succeeded under one that goes on.
---@param task table
---@return table
function tree.leaf(task)
  for i = 1, #task do
    if task[i].active then return tree.leaf(task[i]) end
  end
  local last = task[task.chosen or #task]
  return last and last.status == "success" and tree.leaf(last) or task
end

---What to call a task that was chosen: the first name on the way down to what it is doing.
---@param task table
---@return string
function tree.label(task)
  local inner = not task.node.name and (task[task.chosen] or task[task.step] or task[1])
  return inner and tree.label(inner) or task.node.name or task.node.kind.name
end

---Adds a line to `lines` for a task and for each below it.
---@param task table
---@param indent string
---@param lines string[]
---@param note? string its parent's, such as a score
---@return string[] lines
function tree.explain(task, indent, lines, note)
  local status = task.status == "running" and not task.active and "interrupted" or task.status or "not tried"
  local detail = task.detail and not (task.active and #task > 0) and " (" .. task.detail .. ")" or ""
  lines[#lines + 1] = indent
    .. (task.node.name or task.node.kind.name)
    .. ": "
    .. status
    .. detail
    .. (note and " [" .. note .. "]" or "")
  local annotate = task.node.kind.annotate
  for i = 1, #task do
    tree.explain(task[i], indent .. "  ", lines, annotate and annotate(task, i))
  end
  return lines
end

return tree
