-- Saves a world, and restores it in place. It knows the NPCs' roster, their records and their behaviours; any other
-- state comes from sections.lua. What belongs to users is in a row of plain values, where a float stays a float: first
-- the memories, then what the records refer to, and then mods' variables and the waiting events.
local behaviours = require "prowl.world.save_behaviours"
local core = require "prowl.core"
local journal = require "prowl.behaviour.script_journal"
local npcs = require "prowl.world.npc"
local packed = require "prowl.world.packed"
local plain = require "prowl.world.plain"
local progress = require "prowl.world.progress"
local save_zone = require "prowl.world.save_zone"
local sections = require "prowl.world.sections"
local verify = require "prowl.world.verify"

local save = {}

local native, NONE, HOLE = core.sandbox, {}, journal.LEFT_ALONE

local jit = package.loaded.jit
if jit then jit.off(true, true) end -- a compiled trace would keep a save's closures, and all that they hold

-- A game that loads no mod does not load this.
local function variables() return package.loaded["prowl.mod.variables"] end

-- A mod must not be able to stop the game from saving, so what it leaves that is not plain is left out.
local function memory_problem(memory, is_mods)
  if type(memory) ~= "table" then return "it is not a table" end
  return not (is_mods and plain.is_plain(memory)) and select(2, plain.copy(memory))
end

local function find_problem(world, list)
  local problem = memory_problem(world.memory)
  if problem then return "the world's memory cannot be saved: " .. problem end
  for _, npc in ipairs(list) do
    problem = memory_problem(npc.memory, npc.hosted_mod)
    if problem then return ("the memory of %s cannot be saved: %s"):format(tostring(npc), problem) end
  end
end

local function begin_saving(world, user_data, data)
  local saving = { world = world, user_data = user_data, nodes = data.nodes, forms = {}, bodies = {} }
  saving.mod_keys, saving.mod_counts, saving.exported = {}, {}, {}
  saving.recorder = plain.recorder(world.saved_values or 64)
  saving.in_memory, saving.put = saving.recorder.in_memory, saving.recorder.put
  -- Has an NPC unpacked "at_once" or "early".
  function saving.flag(npc, when)
    local ids = data[when]
    if ids[#ids] ~= npc.identity then ids[#ids + 1] = npc.identity end
  end
  return saving
end

local function save_records(saving, list, data)
  local put, close, get_fields = saving.put, saving.recorder.close, packed.get_fields
  local ids, entries, entry_of = data.ids, data.behaviours, behaviours.begin_save(saving.world)
  for slot = 1, #list do
    local npc = list[slot]
    put(nil, get_fields(npc))
    ids[slot], entries[slot] = npc.identity, entry_of(npc)
    if npc.task then progress.save(npc.task, npc, saving) end
    close()
  end
end

---@param world prowl.World
---@return string? bytes
---@return string? problem
function save.encode(world)
  packed.unpack_all(world)
  local list, has_odd_memory = world.removed_count == 0 and world.npcs or {}, type(world.memory) ~= "table"
  for _, npc in ipairs(list == world.npcs and NONE or world.npcs) do
    list[#list + 1] = not npc.removed and npc or nil
  end
  local memories, user_data = native.table(#list, 0), { mods = {} }
  for slot = 1, #list do
    memories[slot] = list[slot].memory
  end
  for slot = 1, #list do
    has_odd_memory = has_odd_memory or type(memories[slot]) ~= "table"
  end
  local data = { now = world.now, nodes = { { fields = packed.FIELDS } }, at_once = {}, early = {}, sections = {} }
  data.ids, data.behaviours = native.table(#list, 0), native.table(#list, 0)
  local saving = begin_saving(world, user_data, data)
  local recorder = saving.recorder
  local _, in_memory, has_left_out = recorder.write { memory = world.memory, memories = memories }
  local problem = (has_left_out or has_odd_memory) and find_problem(world, list)
  if problem then return nil, problem end

  save_records(saving, list, data)
  data.listeners = saving.listeners and saving.listeners[1] and saving.listeners
  if variables() then variables().save_rest(saving) end
  local events = world.delivered < world.posted and require("prowl.world.save_events").save(saving)
  user_data.events = events and events[1] and events or nil
  data.in_memory, data.rest, data.values = in_memory, recorder.write(user_data)
  data.row, data.records = recorder.finish()
  world.saved_values = math.min(data.values, 2 ^ 20)
  -- First, since agents then step out of whatever has just been put on them.
  data.crowd = core.crowd.encode_part(world.crowd)
  for _, section in ipairs(sections.list) do
    data.sections[section.name] = section.save(world)
  end
  data.zone = save_zone.save(world, list)
  data.fog = world.fog and world.fog:encode { walls = false }
  for key in next, saving do
    saving[key] = nil
  end
  local senses = data.sections.senses
  local size = #data.row + #data.records + #data.crowd + #(data.fog or "") + #senses.perception + #senses.histories
  return plain.seal(data, size + size / 8)
end

local function restore_roster(world, loading, data, found)
  local before, fog, crowd = world.by_id, world.fog, world.crowd
  local count, memories = #data.ids, loading.user_data.memories
  npcs.clear_roll(world)
  local list, by_id, owners = world.npcs, world.by_id, native.table(0, fog and 3 * count or count)
  for slot = 1, count do
    local id = data.ids[slot]
    local agent = crowd:get(id)
    local npc = packed.npc(before[id], loading, slot, id, agent, memories[slot])
    list[slot], by_id[id], owners[agent], loading.npcs[slot] = npc, npc, npc, npc
    behaviours.restore(npc, data.behaviours[slot], found[slot])
    if fog then
      local key = rawget(npc, "key") or npcs.key(id)
      local stalker, explorer = fog:get("stalker " .. key), fog:get("explorer " .. key)
      rawset(rawset(npc, "stalker", stalker), "explorer", explorer)
      owners[stalker or agent], owners[explorer or agent] = npc, npc
    end
  end
  world.owners = owners
  for id, npc in next, before do
    if not by_id[id] then
      npc.removed, npc.packed_in = true, npc.packed_in and NONE
    end
  end
end

local function open_records(data, loading)
  sections.conform(data, { row = "", records = "", ids = {}, in_memory = 0, rest = 0, nodes = {} }, "contents")
  local row, problem = plain.decode_row(data.row, data.values)
  if not row then error(problem, 0) end
  sections.conform(row[1], { memory = {} }, "memory")
  sections.conform(row[data.rest], { mods = {} }, "memory")
  local starts = packed.check(loading.world, data.records, row, data.nodes)
  sections.need(#starts == #data.ids, "data")
  local user_data, records, apart = row[data.rest], data.records, {}
  user_data.memory, user_data.memories = row[1].memory, row[1].memories
  for number = #row, 1, -1 do
    if number <= data.in_memory then break end
    apart[row[number]] = true
  end
  loading.user_data = user_data
  function loading.in_memory(value) return not apart[value] end
  function loading.record(number, npc) return native.read_record(records, starts[number], npc, HOLE, row) end
end

local function open(world, bytes, loading)
  local data, user_data, problem
  if bytes:sub(1, 12) == "prowl-world " then
    data, user_data = require("prowl.world.save_version_1").read(bytes)
  else
    data, problem = plain.open(bytes)
    if not data then error(problem, 0) end
  end
  if data.records then
    open_records(data, loading)
  else
    require "prowl.world.save_version_2"(data, user_data, loading)
  end
  return data, verify(world, data, loading)
end

local function npcs_of(world, ids)
  local list = {}
  for _, id in ipairs(ids) do
    list[#list + 1] = world.by_id[id]
  end
  return list
end

---@param world prowl.World
---@param bytes string
---@return prowl.World? world
---@return string? message
function save.restore(world, bytes)
  local loading = { world = world, npcs = {}, mod_keys = {}, imported = {}, followed = {}, bodies = {}, edits = {} }
  loading.replay_debts, loading.spares = {}, {}
  local fits, data, staged = pcall(open, world, bytes, loading)
  if not fits and loading.has_begun then error(data, 0) end
  if not fits then return nil, (tostring(data):gsub("^.-%.lua:%d+: ", "the saved world does not fit: ")) end
  local user_data = loading.user_data
  packed.withdraw_stand_ins(world)
  world.now, world.memory = data.now + 0.0, user_data.memory
  world.events, world.posted, world.delivered = {}, 0, 0
  loading.nodes, loading.is_restoring = data.nodes, true
  restore_roster(world, loading, data, staged.behaviours)
  packed.begin(loading, npcs_of(world, data.early))
  for i, section in ipairs(sections.list) do
    section.restore(world, data.sections[section.name], staged.sections[i])
  end
  if variables() and data.records then variables().restore_named(loading) end
  for _, npc in ipairs(npcs_of(world, data.at_once)) do
    packed.unpack(npc)
  end
  if variables() then variables().restore_rest(loading) end
  if user_data.events then pcall(require("prowl.world.save_events").restore, loading, user_data.events) end
  if type(data.listeners) == "table" then
    require("prowl.behaviour.script_listeners").stand_in(loading, data.listeners, packed.unpack)
  end
  loading.is_restoring = false
  return world
end

return save
