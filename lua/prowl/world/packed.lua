-- A restored NPC stays *packed*, as its record in the save, until it is next due or anything else asks for a field that
-- the record holds. The rest are unpacked over the next updates, and scripts are replayed likewise.
--
-- A record is a list: the length of its fields, the number and value of each that differs from its first value, and
-- then its progress. A field whose value is of no use keeps its first.
local arguments = require "prowl.world.arguments"
local brain = require "prowl.world.brain"
local journal = require "prowl.behaviour.script_journal"
local native = require("prowl.core").sandbox
local npcs = require "prowl.world.npc"
local progress = require "prowl.world.progress"
local sections = require "prowl.world.sections"
local settings = require "prowl.world.settings"
local systems = require "prowl.world.systems"
local tree = require "prowl.behaviour.tree"

local packed = {}

local META, set_metatable, current = arguments.npc_meta, debug.setmetatable, journal.current

---How many of so many NPCs each update unpacks before they are due. It replays half as many scripts.
---@param count integer
---@return integer
function packed.share(count) return math.max(8, math.ceil(count / 128)) end

local function is_speed(value) return value >= 0 and value < math.huge end
local function is_half(value) return value >= 0 and value < 2 ^ 32 and value % 1 == 0 end

local function is_point(point, npc)
  local x, y, z = point[1], point[2], npc.world.dimensions == 2 and 0 or point[3]
  return x == nil or x > -1e18 and x < 1e18 and y > -1e18 and y < 1e18 and z > -1e18 and z < 1e18
end

for name, field in
  next,
  {
    outcome = { first = "success" },
    reason = { first = false, type = "string" },
    fault = { first = false },
    traceback = { first = false, type = "string" },
    full_speed = { first = false, type = "number", fits = is_speed },
    hosted_mod = { first = false },
    chance = { first = {}, fits = function(value) return is_half(value[1]) and is_half(value[2]) end },
  }
do
  sections.fields[name] = field
end
for name, first in next, npcs.STATE do
  sections.fields[name] = { first = first, fits = type(first) == "table" and is_point or nil }
end
sections.fields.range.fits = function(range) return is_speed(range) and range > 0 end
for _, field in next, sections.fields do
  field.type = field.type or type(field.first)
end

---The fields of a record, in order.
---@return string[] names
---@return table firsts
function packed.fields()
  local names, firsts = {}, {}
  for name, field in next, sections.fields do
    names[#names + 1], firsts[name] = name, field.first
  end
  table.sort(names)
  return names, firsts
end

-- What a packed NPC lacks. It has the fields that games may read, and those that a squad sets.
local LACKING, IS_LACKING = {}, {}
do
  local blank = { script = false, borrowed = 0, last_body = false, blind = false, ignored = false }
  npcs.begin(blank)
  for name in next, sections.fields do
    blank[name] = false
  end
  blank.removed, blank.member, blank.shared, blank.silenced = nil, nil, nil, nil
  for name in next, blank do
    LACKING[#LACKING + 1], IS_LACKING[name] = name, true
  end
end

-- It may raise if the list is damaged.
local function load_fields(npc, names, list)
  local fields = sections.fields
  for at = 2, math.min(list[1], #list), 2 do
    local name, value = names[list[at]], list[at + 1]
    local field = fields[name]
    if field and type(value) == field.type and value == value and (not field.fits or field.fits(value, npc)) then
      npc[name] = field.take and field.take(npc, value) or value
    end
  end
end

local function load_progress(npc, loading, list)
  local node = tree.node(npc.behaviour)
  npc.task, loading.is_disturbed = node and tree.task(node) or false, false
  if node and not pcall(progress.load, npc.task, npc, loading, list, (tonumber(list[1]) or 0) + 2) then
    npc.task, npc.driver, npc.borrowed, loading.is_disturbed = tree.task(node), false, 0, true
  end
  if loading.is_disturbed then npc.world.wakes[npc.slot] = 0 end
  if loading.is_disturbed and not npc.driver then brain.drop_orders(npc) end
end

local function fill(npc, loading, number)
  local removed, member, shared, silenced = npc.removed, npc.member, npc.shared, npc.silenced
  npcs.begin(npc)
  npc.key = npc.key or npcs.key(npc.identity)
  npc.removed, npc.member, npc.shared, npc.silenced = removed, member, shared, silenced
  npc.outcome, npc.reason, npc.fault, npc.traceback = "success", false, false, false
  npc.hosted_mod = npc.hosted_mod or false
  npc.script, npc.borrowed, npc.last_body = false, 0, false
  if removed then return end
  local list, was_disturbed = loading.record(number, npc), loading.is_disturbed
  pcall(load_fields, npc, loading.field_names, list)
  npc.chance = npc.chance or { 0, number }
  npc.fault, npc.outcome =
    npc.reason and npc.fault, not npc.behaviour and npc.outcome == "running" and "success" or npc.outcome
  settings.mirror(npc)
  load_progress(npc, loading, list)
  loading.is_disturbed = was_disturbed
end

-- It may be asked for from within another NPC's script, which must neither record nor pay for it.
local function unpack(npc)
  local loading = rawget(npc, "packed_in")
  if not loading then return end
  set_metatable(npc, META)
  local was_paused = current.paused
  npc.packed_in, current.paused = false, true
  local ok, problem = native.unmetered(fill, npc, loading, npc.packed_at)
  current.paused = was_paused
  if not ok then error(problem, 0) end
end

-- `getmetatable` gives an NPC's own.
local PACKED = { __metatable = META, __tostring = META.__tostring }

function PACKED.__index(npc, key)
  if IS_LACKING[key] then unpack(npc) end
  if key == "key" then rawset(npc, key, npcs.key(npc.identity)) end
  local value = rawget(npc, key)
  if value ~= nil then return value end
  return META.__index[key]
end

function PACKED.__newindex(npc, key, value)
  if IS_LACKING[key] then unpack(npc) end
  rawset(npc, key, value)
end

journal.unwatched[PACKED], journal.unwatched[PACKED.__index], journal.unwatched[PACKED.__newindex] = true, true, true

---Makes a packed NPC, or packs one that the world has.
---@param npc prowl.Npc?
---@param loading table
---@param number integer of its record, and its slot
---@param id prowl.Id
---@param agent any
---@param memory table
---@return prowl.Npc
function packed.npc(npc, loading, number, id, agent, memory)
  if npc then
    for i = 1, npc.packed_in and 0 or #LACKING do
      npc[LACKING[i]] = nil
    end
    npc.packed_in, npc.packed_at, npc.slot, npc.agent, npc.memory = loading, number, number, agent, memory
    set_metatable(npc, PACKED)
    return npc
  end
  -- stylua: ignore
  return setmetatable({
    world = loading.world, identity = id, slot = number, removed = false, agent = agent, memory = memory, team = 1,
    behaviour = false, behaviour_name = false, member = false, shared = false, silenced = false,
    packed_in = loading, packed_at = number,
  }, PACKED)
end

-- The `early` NPCs have scripts that refer to what may change, such as the game's tables. They are unpacked in order,
-- and by the first update, which leaves the game the time to put its own state back.
local function unpack_early(loading, last)
  local early = loading.early
  while early[loading.early_done + 1] and early[loading.early_done + 1].packed_at < last do
    loading.early_done = loading.early_done + 1
    unpack(early[loading.early_done])
  end
end

packed.unpack = unpack

---Leaves the NPCs of a restore to the world's updates.
---@param loading table
---@param early prowl.Npc[]
function packed.begin(loading, early)
  loading.early, loading.early_done, loading.unpacked, loading.replayed, loading.scripts = early, 0, 0, 0, {}
  loading.unpack_early, loading.world.loading = unpack_early, loading
end

---@param world prowl.World
function packed.unpack_all(world)
  local loading = world.loading
  for i = loading and loading.unpacked + 1 or 1, loading and #loading.npcs or 0 do
    unpack(loading.npcs[i])
    loading.unpacked = i
  end
end

local function catch_up(world)
  local loading = world.loading
  if not loading then return end
  unpack_early(loading, math.huge)
  local list, scripts = loading.npcs, loading.scripts
  local share = packed.share(#list)
  for i = loading.unpacked + 1, math.min(loading.unpacked + share, #list) do
    unpack(list[i])
    loading.unpacked = i
  end
  for _ = 1, share / 2 do
    local task = scripts[loading.replayed + 1]
    if not task then break end
    pcall(task.node.kind.catch_up, task, scripts[task]) -- a fault shows at the NPC's own turn
    loading.replayed = loading.replayed + 1
  end
  if loading.unpacked == #list and loading.replayed == #scripts then world.loading = nil end
end

local function before_removal(world) return world.loading and unpack_early(world.loading, math.huge) end

systems.register { name = "a restore", update = catch_up, remove = before_removal }

return packed
