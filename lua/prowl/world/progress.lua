-- An NPC's progress through its behaviour, as a flat list.
-- A task that was never tried is 0. Any other is the number of its form, its state, its status, its detail, when its
-- rest ends, and the time that it is owed. Unless that is false, its fields follow, and what its kind's own `save` gave
-- if it has one. Its children come last. The forms are listed apart: a kind, a number of children, the names of the
-- fields, and a digest of the options if it has no children.
--
-- A part that has been replaced since the save starts afresh. One whose options were edited starts again as it does
-- after an interruption, unless it has children, which carry on.
local behaviours = require "prowl.world.save_behaviours"
local plain = require "prowl.world.plain"
local sections = require "prowl.world.sections"
local tree = require "prowl.behaviour.tree"

local progress = {}

local IDLE, ACTIVE, DRIVING = 0, 1, 2
local STATE, STATUS, DETAIL, DUE, OWED = 1, 2, 3, 4, 5 -- counted from the form

progress.STATUSES = { running = "running", success = "success", failure = "failure", ["not tried"] = "not tried" }

local jit = package.loaded.jit
if jit then jit.off(true, true) end -- a compiled trace would keep a save, and each task calls C

local unpack = rawget(table, "unpack") or rawget(_G, "unpack")
local WEAK_KEYS, WEAK_VALUES = { __mode = "k" }, { __mode = "v" }
local families, forms = setmetatable({}, WEAK_KEYS), setmetatable({}, WEAK_KEYS) -- by kind, and by node

---What a save says once of all the tasks of one kind that have so many children, or else the same options.
---@param kind prowl.Kind
---@param children integer
---@param options? integer
---@return table form
function progress.form_of(kind, children, options)
  local family, key = families[kind], options or (-1 - children)
  if not family then
    local names = tree.fields[kind]
    family = { get = plain.accessor("return %s", names), names = { unpack(names) } }
    families[kind], family.forms = family, setmetatable({}, WEAK_VALUES)
  end
  local form = family.forms[key]
  if not form then
    local saved = { kind = kind.name, children = children, options = options, fields = family.names }
    form = { children = children, get = family.get, save = kind.save or false, saved = saved }
    family.forms[key], saved.has_more = form, kind.save and true
  end
  return form
end

local function describe(node)
  local kind = node.kind
  local children = kind.has_own_children and 0 or kind.prepare and 1 or #node
  forms[node] = progress.form_of(kind, children, children == 0 and behaviours.summary(node).options or nil)
  return forms[node]
end

local function add_form(saving, form)
  local number = #saving.nodes + 1
  saving.forms[form], saving.nodes[number] = number, form.saved
  return number
end

-- A kind that restores something of a squad's or an object's does so before anything else can take it.
local function save_more(task, npc, saving, kind)
  if kind.has_own_children then return kind.save(task, npc, saving) end
  local has_more = task.active or kind.prepare
  if has_more and not kind.prepare and (npc.member or saving.world.object_list[1]) then saving.flag(npc, "at_once") end
  saving.put(nil, has_more and kind.save(task, npc, saving))
end

---Adds a task and those below it to an NPC's record.
---@param task table
---@param npc prowl.Npc
---@param saving table
---@param form? table by default that of its node
function progress.save(task, npc, saving, form)
  local status, owed, put = task.status, task.owed, saving.put
  if not status then
    put(0)
    return
  end
  form = form or forms[task.node] or describe(task.node)
  local number = saving.forms[form] or add_form(saving, form)
  local due = npc.rested_at < 0 and task.stirs == npc.stirs and task.due -- the NPC's own rest ends those of its tasks
  if owed then
    local state = not task.active and IDLE or task == npc.driver and DRIVING or ACTIVE
    put(number, state, status, task.detail, due, owed, form.get(task))
    if form.save then save_more(task, npc, saving, task.node.kind) end
  else
    put(number, IDLE, status, task.detail, due, false)
  end
  for i = 1, form.children do
    progress.save(task[i], npc, saving)
  end
end

local RULES = { number = "N", string = "S", table = "T" }

---What the values of a form's tasks may be, for native.check_records. Raises if the form is damaged.
---@param form table
---@param known table the rules of the lists of fields that have been met
---@return string
function progress.rules(form, known)
  local is_sound = type(form.kind) == "string" and sections.is_whole(form.children, 0, tree.MOST_NODES)
  sections.need(is_sound and type(form.fields) == "table", "progress")
  if not known[form.fields] then
    local kind, rules = require "prowl.behaviour" and tree.kinds[form.kind], { "aqSNe" }
    for i, name in ipairs(form.fields) do
      rules[i + 1] = RULES[kind and tree.fields[kind].types[name]] or "?"
    end
    known[form.fields] = table.concat(rules)
  end
  return known[form.fields] .. (form.has_more and "?" or "")
end

-- Makes a task as it was before it was first tried.
local function renew(task)
  for key, value in next, task.status and tree.task(task.node) or {} do
    task[key] = value
  end
end

-- A field whose first value is false takes anything. Older versions may have another type, or nothing.
local function load_fields(task, kind, names, list, at)
  local types, firsts = tree.fields[kind].types, kind.fields
  for i = 1, #names do
    local name, value = names[i], list[at + i]
    local first = firsts[name]
    if value == first or type(value) == types[name] or value and first == false then
      task[name] = value
    else
      task[name] = types[name] == "table" and { nil, nil, nil } or first
    end
  end
end

local function has_same_fields(saved, kind)
  if saved.is_current == nil then
    saved.is_current = table.concat(saved.fields, " ") == table.concat(tree.fields[kind], " ")
  end
  return saved.is_current
end

---Makes a spare task what a list says, and the NPC's driver if it was. It may raise if the list is damaged.
---@param task table? nil to pass over that part of the list
---@param npc prowl.Npc
---@param loading table the save being restored, with `nodes`
---@param list any[]
---@param at integer where the task begins
---@return integer at where the next begins
function progress.load(task, npc, loading, list, at)
  if list[at] == 0 then
    if task and task.status then renew(task) end
    return at + 1
  end
  local saved, state, owed = loading.nodes[list[at]], list[at + STATE], list[at + OWED]
  local node, more_at = task and task.node, at + OWED + 1 + (owed and #saved.fields or 0)
  if task and node and saved.kind == node.kind.name and saved.children == #task then
    local kind, detail, due, options = node.kind, list[at + DETAIL], list[at + DUE], saved.options
    if task.owed and not (owed and has_same_fields(saved, kind)) then renew(task) end
    local is_active = owed and state ~= IDLE and not (options and options ~= behaviours.summary(node).options)
    task.active, task.owed, task.stirs = is_active, owed and owed + 0.0, -1
    task.status, task.detail = progress.STATUSES[list[at + STATUS]] or false, type(detail) == "string" and detail
    if due and (is_active or task.status == "failure") then
      task.due, task.stirs = due + 0.0, npc.stirs
    end
    if state == DRIVING and is_active then npc.driver = task end
    if owed and kind.fields then load_fields(task, kind, saved.fields, list, at + OWED) end
    if owed and kind.load then kind.load(task, npc, loading, saved.has_more and list[more_at]) end
    if state ~= IDLE and not task.active then loading.is_disturbed = true end
  else
    if task then renew(task) end
    task, loading.is_disturbed = nil, loading.is_disturbed or state ~= IDLE
    if state ~= IDLE and saved.kind == "script" then
      npc.world:post("script_restarted", npc, "its behaviour was edited")
    end
  end
  at = more_at + (owed and saved.has_more and 1 or 0)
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
