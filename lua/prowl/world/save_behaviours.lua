-- Says in a save which behaviour an NPC has, and finds it again.
-- One with a name is saved by that. One that is only data is saved whole. One that holds functions stays in this
-- world's memory, under a label, for as long as a save is likely to ask for it.
local plain = require "prowl.world.plain"
local sections = require "prowl.world.sections"
local tree = require "prowl.behaviour.tree"

local behaviours = {}

local SAVES_SERVED = 16 -- the latest saves, for which a removed NPC's behaviour is kept
local MOST_KEPT = 64 -- of the behaviours with which a living NPC has been saved

local UNNAMED = "NPC %s was saved with a behaviour that has no name; spawn it first, or name it"
local UNLOADED = "NPC %s was saved with the mod '%.99s'; load that first"
local UNKNOWN = "the world has no behaviour named '%.80s'"

-- What is in a node, but is no option of it.
local BOOKKEEPING =
  { kind = true, size = true, line = true, made_at = true, name = true, is_reaction = true, is_deaf = true }

local summaries = setmetatable({}, { __mode = "k" })
local descriptions = setmetatable({}, { __mode = "v" }) -- so that equal behaviours are saved once
local sealed = setmetatable({}, { __mode = "k" }) -- the bytes of those that have been

---@class prowl.NodeSummary
---@field options integer a digest of its own options
---@field identity integer a digest of all that it is made of, and of when a script made it
---@field has_script boolean
---@field description? table all of it as plain data, if it is that

---@param node table
---@return prowl.NodeSummary
function behaviours.summary(node)
  if summaries[node] then return summaries[node] end
  local name, options, functions = node.kind.name, {}, {}
  ---@type table, any[]
  local description, parts = { kind = name }, { name, node.made_at or false, functions }
  local is_data, has_script = tree.kinds[name] == node.kind, name == "script"
  for key, value in next, node do
    if type(key) == "number" then
      local child = behaviours.summary(value)
      description[key], parts[key + 4] = child.description, child.identity
      is_data, has_script = is_data and child.description ~= nil, has_script or child.has_script
    elseif type(value) == "function" then
      functions[key], is_data = debug.getinfo(value, "S").linedefined, false
    elseif not BOOKKEEPING[key] then
      options[key], description[key] = value, value
    elseif key ~= "kind" and key ~= "size" then
      description[key] = value or nil
    end
  end
  local digest, has_left_out = plain.digest(options)
  parts[4] = digest
  summaries[node] = { options = digest, identity = plain.digest(parts), has_script = has_script }
  if is_data and not has_left_out then
    digest = plain.digest(description)
    summaries[node].description = descriptions[digest] or description
    descriptions[digest] = summaries[node].description
  end
  return summaries[node]
end

---Raises if the description is damaged.
---@param description table
---@param built table the behaviours made so far, by description
---@return prowl.Behaviour
function behaviours.build(description, built)
  if built[description] then return built[description] end
  require "prowl.behaviour" -- a game that only restores has not loaded the kinds
  local kind, node = tree.kinds[description.kind], {}
  sections.need(kind and built[description] == nil, "behaviour")
  built[description] = false
  for key, value in next, description do
    if type(key) == "number" then value = tree.node(behaviours.build(value, built)) end
    node[key] = value
  end
  built[description] = tree.new(kind, node)
  node.line, node.made_at = description.line, description.made_at
  return built[description]
end

local function keep(npc, entry, behaviour)
  npc.inline_entry, npc.inline_behaviour = entry, behaviour
  if not entry.label then return end
  local kept = npc.kept_behaviours or {}
  if npc.world.labelled[entry.label] ~= behaviour or kept[#kept] ~= behaviour then kept[#kept + 1] = behaviour end
  if #kept > MOST_KEPT then table.remove(kept, 1) end
  npc.kept_behaviours, npc.world.labelled[entry.label] = kept, behaviour
end

local function new_entry(npc)
  local node = assert(tree.node(npc.behaviour))
  local summary, assigned_at = behaviours.summary(node), npc.assigned_at or 0
  local entry, description = { identity = summary.identity, assigned_at = assigned_at }, summary.description
  if description then
    sealed[description] = sealed[description] or plain.seal(description)
    entry.description = sealed[description]
  end
  local attempt, mod = 0, node.mod
  entry.mod = mod and mod.name
  while
    not entry.description and (not entry.label or (npc.world.labelled[entry.label] or npc.behaviour) ~= npc.behaviour)
  do
    attempt, entry.label = attempt + 1, plain.digest { npc.identity, assigned_at, attempt }
  end
  return entry
end

local function prepare(world)
  world.labelled, world.saves_served = world.labelled or setmetatable({}, { __mode = "v" }), world.saves_served or {}
end

---@param world prowl.World
---@return fun(npc: prowl.Npc): string|table|false entry_of gives what the save is to have for an NPC
function behaviours.begin_save(world)
  prepare(world)
  local served = {}
  table.insert(world.saves_served, 1, served)
  world.saves_served[SAVES_SERVED + 1] = nil
  return function(npc)
    local behaviour = npc.behaviour
    local name = behaviour and (npc.behaviour_name or world.names[behaviour])
    if name or not behaviour then return name or false end
    if npc.inline_behaviour ~= behaviour then keep(npc, new_entry(npc), behaviour) end
    served[#served + 1] = npc.inline_entry.label and behaviour
    return npc.inline_entry
  end
end

local function find_inline(world, id, entry, built)
  local npc = world.by_id[id]
  local present = npc and npc.behaviour
  local node = tree.node(present)
  local is_same = node and behaviours.summary(node).identity == entry.identity
  local is_from_set_up = node and not npc.inline_entry -- the game gave it, and no save has met it
  if not entry.description then
    local variables = entry.mod and package.loaded["prowl.mod.variables"]
    local is_same_mod = node and node.mod and node.mod.name == entry.mod
    return world.labelled[entry.label or 0]
      or (is_same or is_same_mod) and present
      or variables and variables.behaviour_named(entry.mod, world)
      or is_from_set_up and present
  end
  if is_same then return present end
  local description = entry.description -- which version 2 has as a table
  built[description] = built[description] or type(description) == "string" and assert(plain.open(description)) or nil
  description = type(description) == "string" and built[description] or description
  -- Given at the same moment, it is the behaviour that was saved, as it has since been edited.
  local is_edited = is_from_set_up and (npc.assigned_at or 0) == entry.assigned_at and not npc.behaviour_name
  if is_edited and node and node.kind.name == description.kind then return present end
  return behaviours.build(description, built)
end

---Raises if one cannot be found.
---@param world prowl.World
---@param ids prowl.Id[]
---@param entries (string|table|false)[]
---@return (prowl.Behaviour|false)[]
function behaviours.find(world, ids, entries)
  prepare(world)
  local found, built = {}, {}
  for i, id in ipairs(ids) do
    local entry = entries[i]
    if type(entry) == "table" then
      sections.need(entry.label == entry.label, "behaviour")
      found[i] = find_inline(world, id, entry, built)
        or error((entry.mod and UNLOADED or UNNAMED):format(tostring(id), tostring(entry.mod)), 0)
    else
      found[i] = entry and (world.behaviours[entry] or error(UNKNOWN:format(tostring(entry)), 0)) or false
    end
  end
  return found
end

---@param npc prowl.Npc
---@param entry string|table|false
---@param behaviour prowl.Behaviour|false what `find` gave
function behaviours.restore(npc, entry, behaviour)
  npc.behaviour, npc.behaviour_name = behaviour, type(entry) == "string" and entry
  if type(entry) ~= "table" then return end
  npc.assigned_at = type(entry.assigned_at) == "number" and entry.assigned_at or 0
  local own = npc.inline_behaviour == behaviour and npc.inline_entry
  if own and own.label == entry.label and own.assigned_at == npc.assigned_at and own.identity == entry.identity then
    keep(npc, own, behaviour)
  elseif entry.description then -- the next save makes its entry
    npc.inline_entry, npc.inline_behaviour = entry, false
  else
    local renewed = new_entry(npc)
    renewed.label = renewed.label and (entry.label or renewed.label)
    keep(npc, renewed, behaviour)
  end
end

return behaviours
