-- A restored NPC stays *packed*, as its record in the save, until it is next due or anything else asks for a field that
-- the record holds. The rest are unpacked over the next updates, and scripts are replayed likewise.
--
-- A record is a list: its fields, and then its progress.
local arguments = require "prowl.world.arguments"
local behaviours = require "prowl.world.save_behaviours"
local brain = require "prowl.world.brain"
local journal = require "prowl.behaviour.script_journal"
local native = require("prowl.core").sandbox
local npcs = require "prowl.world.npc"
local plain = require "prowl.world.plain"
local progress = require "prowl.world.progress"
local sections = require "prowl.world.sections"
local settings = require "prowl.world.settings"
local systems = require "prowl.world.systems"
local tree = require "prowl.behaviour.tree"

local packed = {}

local spread = rawget(table, "unpack") or rawget(_G, "unpack")
local META, set_metatable, current = arguments.npc_meta, debug.setmetatable, journal.current

---How many of so many NPCs each update unpacks before they are due. It replays half as many scripts.
---@param count integer
---@return integer
function packed.share(count) return math.max(8, math.ceil(count / 128)) end

local function is_point(point)
  return type(point) == "table" and (point[1] == nil or type(point[1]) == "number" and type(point[2]) == "number")
end

local function is_outcome(word) return word == "running" or word == "success" or word == "failure" end

local fields, RULES = sections.fields, { number = "n", string = "s", table = "p" }
for name, first in next, npcs.STATE do
  fields[name] = { first = first, rule = RULES[type(first)] or "?", fits = type(first) == "table" and is_point or nil }
end
fields.outcome, fields.chance = { first = "success", rule = "o", fits = is_outcome }, { first = { 0, 0 }, rule = "g" }
for name, rule in next, { reason = "S", fault = "b", traceback = "S", full_speed = "U", hosted_mod = "b" } do
  fields[name] = { first = false, rule = rule }
end
fields.range.rule = "u"

---The fields of a record, in order.
---@type string[]
packed.FIELDS = {}
for name in next, sections.fields do
  packed.FIELDS[#packed.FIELDS + 1] = name
end
table.sort(packed.FIELDS)

---Gives the values of an NPC's FIELDS.
packed.get_fields = plain.accessor("return %s", packed.FIELDS)

-- A packed NPC has the fields that games may read, and those that a squad sets. It lacks those that follow from its
-- record; one that is new also lacks those that are always the same between updates.
local RESTORED = { "task", "driver", "stirs", "borrowed", "last_mod", "last_body", "sight", "blind", "ignored" }
local IS_LACKING = { later = true, mod = true, script = true, is_cut_off = true, settings = true }
for _, name in ipairs(packed.FIELDS) do
  RESTORED[#RESTORED + 1] = name
end
for _, name in ipairs(RESTORED) do
  IS_LACKING[name] = true
end
local forget_restored = plain.accessor("%s = nil", RESTORED)

local set_fields = plain.accessor("%s = ...", packed.FIELDS)

---The values of the FIELDS of an NPC that has done nothing.
---@return table
function packed.firsts()
  local list = {}
  for i, name in ipairs(packed.FIELDS) do
    list[i] = plain.copy(fields[name].first)
  end
  return list
end

local function set_of(fits)
  local function add(set, value)
    set[value] = fits(value) and true
    return rawget(set, value)
  end
  return setmetatable({}, { __index = add })
end

---Raises unless every value in some records is one that a save could have.
---@param world prowl.World
---@param records string
---@param row table
---@param forms table[] the first has the names of an NPC's fields
---@return integer[] starts
function packed.check(world, records, row, forms)
  local rules, children, letters, known = { [0] = "", [-("q"):byte()] = progress.STATUSES }, {}, {}, {}
  sections.conform(forms[1], { fields = {} }, "NPC")
  sections.need(table.concat(forms[1].fields, " ") == table.concat(packed.FIELDS, " "), "NPC")
  for i, name in ipairs(packed.FIELDS) do
    local field = fields[name]
    letters[i] = field.rule
    if field.fits then rules[-field.rule:lower():byte()] = set_of(field.fits) end
  end
  for i, form in ipairs(forms) do
    rules[i], children[i] = i == 1 and table.concat(letters) or progress.rules(form, known), form.children
  end
  local starts, bad = native.check_records(records, row, rules, children, ("n"):rep(world.dimensions))
  sections.need(starts, ("record, that of NPC number %d"):format(bad or 0))
  return starts
end

-- The tasks that it had are used again, if they are only data.
local function load_progress(npc, loading, list, spare)
  local node = tree.node(npc.behaviour)
  local is_reused = spare and spare.node == node and behaviours.summary(spare.node).description
  npc.task, loading.is_disturbed = is_reused and spare or node and tree.task(node) or false, false
  if node and not pcall(progress.load, npc.task, npc, loading, list, #packed.FIELDS + 1) then
    npc.task, npc.driver, npc.borrowed, loading.is_disturbed = tree.task(node), false, 0, true
  end
  if loading.is_disturbed then npc.world.wakes[npc.slot] = 0 end
  if loading.is_disturbed and not npc.driver then brain.drop_orders(npc) end
end

local function fill(npc, loading, number)
  if not npc.settings then
    npc.key, npc.settings = npc.key or npcs.key(npc.identity), {}
    npc.later, npc.mod, npc.script, npc.is_cut_off = false, false, false, npc.is_cut_off or false
  end
  npc.task, npc.driver, npc.stirs, npc.borrowed, npc.last_mod, npc.last_body = false, false, 0, 0, false, false
  if npc.removed then return set_fields(npc, spread(packed.firsts())) end
  local list, was_disturbed, hosted_mod = loading.record(number, npc), loading.is_disturbed, npc.hosted_mod
  set_fields(npc, spread(list, 1, #packed.FIELDS))
  npc.fault, npc.hosted_mod = npc.reason and npc.fault, hosted_mod or npc.hosted_mod
  if npc.signals then npc.world.has_signals = true end
  if not npc.behaviour and npc.outcome == "running" then npc.outcome = "success" end
  settings.mirror(npc)
  load_progress(npc, loading, list, loading.spares[number])
  loading.is_disturbed, loading.spares[number] = was_disturbed, false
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

---Makes a packed NPC, or packs one that the world has. It is in no squad.
---@param npc prowl.Npc?
---@param loading table
---@param number integer of its record, and its slot
---@param id prowl.Id
---@param agent any
---@param memory table
---@return prowl.Npc
function packed.npc(npc, loading, number, id, agent, memory)
  if npc then
    loading.spares[number] = not npc.packed_in and npc.task
    if not npc.packed_in then forget_restored(npc) end
    npc.packed_in, npc.packed_at, npc.slot, npc.agent, npc.memory = loading, number, number, agent, memory
    npc.member, npc.shared, npc.silenced = false, false, false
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

---@param world prowl.World
function packed.withdraw_stand_ins(world)
  local loading = world.loading
  if loading and loading.stand_ins then require("prowl.behaviour.script_listeners").withdraw(loading) end
end

local function catch_up(world)
  local loading = world.loading
  if not loading then return end
  unpack_early(loading, math.huge)
  packed.withdraw_stand_ins(world)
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
