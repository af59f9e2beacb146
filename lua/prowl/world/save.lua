-- Saves a world, and restores it in place. It knows the NPCs' roster, their declared fields and their behaviours; any
-- other state comes from sections.lua. What belongs to users is encoded apart, where a float stays a float.
local behaviours = require "prowl.world.save_behaviours"
local brain = require "prowl.world.brain"
local npcs = require "prowl.world.npc"
local plain = require "prowl.world.plain"
local progress = require "prowl.world.progress"
local save_zone = require "prowl.world.save_zone"
local sections = require "prowl.world.sections"
local tree = require "prowl.behaviour.tree"
local verify = require "prowl.world.verify"

local save = {}

-- A game that loads no mod does not load this.
local function variables() return package.loaded["prowl.mod.variables"] end

local function declared_fields()
  ---@type table<string, any>
  local fields =
    { outcome = "success", reason = false, fault = false, traceback = false, full_speed = false, hosted_mod = false }
  for name, first in next, npcs.STATE do
    fields[name] = first
  end
  return fields
end

local function memory_problem(memory)
  if type(memory) ~= "table" then return "it is not a table" end
  return (select(2, plain.copy(memory)))
end

-- A mod must not be able to stop the game from saving, so what it leaves that is not plain is left out.
local function find_problem(world, list)
  local problem = memory_problem(world.memory)
  if problem then return "the world's memory cannot be saved: " .. problem end
  for _, npc in ipairs(list) do
    local flaw = not (npc.hosted_mod and type(npc.memory) == "table") and memory_problem(npc.memory)
    if flaw then return ("the memory of %s cannot be saved: %s"):format(tostring(npc), flaw) end
  end
end

local function column_of(list, field)
  local column = {}
  for i = 1, #list do
    column[i] = list[i][field] or false
  end
  return column
end

-- A column for each field, unless every NPC has its first value.
local function save_fields(list)
  local names, firsts, columns, by_name = {}, {}, {}, {}
  for name, first in next, declared_fields() do
    local i = #names + 1
    names[i], firsts[i], columns[i] = name, first, {}
  end
  for slot = 1, #list do
    local npc = list[slot]
    for i = 1, #names do
      local value = rawget(npc, names[i]) or false
      columns[i][slot] = value
      if value ~= firsts[i] and (type(value) ~= "table" or next(value)) then by_name[names[i]] = columns[i] end
    end
  end
  return by_name
end

---@param world prowl.World
---@return string? bytes
---@return string? problem
function save.encode(world)
  local list, has_odd_memory = {}, type(world.memory) ~= "table"
  for npc in world:each() do
    list[#list + 1], has_odd_memory = npc, has_odd_memory or type(npc.memory) ~= "table"
  end
  if has_odd_memory then return nil, find_problem(world, list) end
  local user_data = { memory = world.memory, memories = column_of(list, "memory"), scripts = {}, mods = {} }
  local saving = { world = world, nodes = {}, node_numbers = {}, user_data = user_data, mod_keys = {}, mod_counts = {} }
  local data = {
    now = world.now,
    ids = column_of(list, "identity"),
    fields = save_fields(list),
    sections = {},
    nodes = saving.nodes,
  }
  local tasks, starts, last = {}, {}, 0
  for i, npc in ipairs(list) do
    starts[i] = last + 1
    if npc.task then last = progress.save(npc.task, npc, saving, tasks, last) end
  end
  if variables() then variables().save_rest(saving) end
  local events = world.delivered < world.posted and require("prowl.world.save_events").save(saving)
  user_data.events = events and events[1] and events or nil
  local bytes, has_left_out = plain.encode(user_data)
  local problem = has_left_out and find_problem(world, list)
  if problem then return nil, problem end

  data.user_data, data.tasks, data.progress, data.behaviours = bytes, tasks, starts, behaviours.save(world, list)
  for _, section in ipairs(sections.list) do
    data.sections[section.name] = section.save(world)
  end
  data.zone, data.crowd = save_zone.save(world, column_of(list, "agent")), world.crowd:encode()
  data.fog = world.fog and world.fog:encode()
  return plain.seal(data)
end

local function restore_roster(world, data, user_data, fields)
  local before, fog = world.by_id, world.fog
  world.owners = {}
  npcs.clear_roll(world)
  for slot, id in ipairs(data.ids) do
    local npc = before[id] or npcs.new(world, id)
    npcs.enrol(world, npc, 0)
    for name, values in next, fields do
      npc[name] = values[slot]
    end
    npc.memory, npc.agent = user_data.memories[slot], world.crowd:get(id)
    world.owners[npc.agent] = npc
    npc.stalker, npc.explorer = fog and fog:get("stalker " .. npc.key), fog and fog:get("explorer " .. npc.key)
    if npc.stalker then world.owners[npc.stalker] = npc end
    if npc.explorer then world.owners[npc.explorer] = npc end
  end
  for id, npc in next, before do
    if not world.by_id[id] then npc.removed = true end
  end
end

local function restore_progress(npc, loading, tasks, start)
  local node = tree.node(npc.behaviour)
  npc.script, npc.borrowed, npc.last_mod, npc.last_body, npc.mod = false, 0, false, false, false
  npc.task, npc.driver, loading.is_disturbed = node and tree.task(node) or false, false, false
  if node and not pcall(progress.load, npc.task, npc, loading, tasks, start) then
    npc.task, npc.driver, npc.borrowed, loading.is_disturbed = tree.task(node), false, 0, true
  end
  if loading.is_disturbed then npc.world.wakes[npc.slot] = 0 end
  if loading.is_disturbed and not npc.driver then brain.drop_orders(npc) end
end

local function open(world, bytes)
  local data, user_data, problem
  if bytes:sub(1, 12) == "prowl-world " then
    data, user_data = require("prowl.world.save_version_1").read(bytes)
  else
    data, problem = plain.open(bytes)
    if not data then error(problem, 0) end
    user_data, problem = plain.decode(data.user_data)
    if not user_data then error(problem, 0) end
  end
  return data, user_data, verify(world, data, user_data, declared_fields())
end

---@param world prowl.World
---@param bytes string
---@return prowl.World? world
---@return string? message
function save.restore(world, bytes)
  local fits, data, user_data, staged = pcall(open, world, bytes)
  if not fits then return nil, (tostring(data):gsub("^.-%.lua:%d+: ", "the saved world does not fit: ")) end
  save_zone.restore(world, data.zone)
  assert(world.crowd:restore(data.crowd))
  if world.fog then assert(world.fog:restore(data.fog, { crowd = world.crowd })) end
  world.now, world.memory = data.now + 0.0, user_data.memory
  world.events, world.posted, world.delivered = {}, 0, 0
  restore_roster(world, data, user_data, staged.fields)
  for i, section in ipairs(sections.list) do
    section.restore(world, data.sections[section.name], staged.sections[i])
  end
  local loading = { world = world, nodes = data.nodes, user_data = user_data, mod_keys = {} }
  for slot, npc in ipairs(world.npcs) do
    behaviours.restore(npc, data.behaviours[slot], staged.behaviours[slot])
    restore_progress(npc, loading, data.tasks, data.progress[slot])
  end
  if variables() then variables().restore_rest(loading) end
  if user_data.events then pcall(require("prowl.world.save_events").restore, loading, user_data.events) end
  return world
end

return save
