-- Saves a world as plain data, and restores it in place. NPCs refer to each other by id.
local changes = require "prowl.world.changes"
local motion = require "prowl.behaviour.motion"
local npcs = require "prowl.world.npc"
local plain = require "prowl.world.plain"
local progress = require "prowl.world.progress"
local seal = require "prowl.world.seal"
local senses = require "prowl.world.senses"
local tree = require "prowl.behaviour.tree"
local verify = require "prowl.world.verify"

local save = {}

-- Fields that are false, or else a value of their own.
local OPTIONAL = { sight = true, full_speed = true, noise_source = true, outcome = true, reason = true, fault = true }

local function copy_fields(into, from, template)
  for field in next, template do
    into[field] = plain.copy(from[field]) or false
  end
  return into
end

local function contact_id(side, contact)
  return contact and side.records[contact.subject] == contact and contact.subject.identity or nil
end

local function save_side(side)
  local saved = { friends = side.friends, swept = side.swept, lost = contact_id(side, side.lost), contacts = {} }
  for i, contact in ipairs(side.contacts) do
    local seen = contact.seen_at >= 0 and contact.seen or {}
    saved.contacts[i] =
      copy_fields({ id = contact.subject.identity, point = contact.point, seen = seen }, contact, senses.CONTACT)
  end
  return saved
end

local function save_npc(npc)
  local saved =
    { id = npc.identity, memory = npc.memory, chance = npc.chance, wake = npc.world.wakes[npc.slot], sees = {} }
  copy_fields(copy_fields(saved, npc, npcs.STATE), npc, OPTIONAL)
  saved.focus, saved.lost = contact_id(npc.side, npc.focus), contact_id(npc.side, npc.lost)
  saved.behaviour = npc.behaviour_name or npc.world.names[npc.behaviour]
  saved.progress, saved.driven = npc.task and progress.save(npc.task, npc) or nil, npc.driver ~= false
  for _, other in ipairs(npc.sees) do
    if not other.removed then saved.sees[#saved.sees + 1] = other.identity end
  end
  return saved
end

local function memory_problem(memory)
  if type(memory) ~= "table" then return "it is not a table" end
  return (select(2, plain.copy(memory)))
end

---@param world prowl.World
---@return string? bytes
---@return string? problem
function save.encode(world)
  local problem = memory_problem(world.memory)
  if problem then return nil, "the world's memory cannot be saved: " .. problem end
  local data = { now = world.now, chance = world.chance, memory = world.memory, places = world.places }
  data.npcs, data.sides = {}, {}
  for npc in world:each() do
    -- A mod must not be able to stop the game from saving, so what it leaves that is not plain is left out.
    local flaw = not npc.hosted_mod and memory_problem(npc.memory)
    if flaw then return nil, ("the memory of %s cannot be saved: %s"):format(tostring(npc), flaw) end
    local saved = save_npc(npc)
    data.npcs[#data.npcs + 1] = saved
    if npc.behaviour and not saved.behaviour then world.unnamed[saved.id] = npc.behaviour end
  end
  for team, side in ipairs(world.sides) do
    data.sides[team] = save_side(side)
  end
  data.changes, data.crowd = changes.save(world.zone), world.crowd:encode()
  data.fog = world.fog and world.fog:encode()
  return seal.wrap(plain.encode(data))
end

local function find_contact(world, side, id)
  local subject = id ~= nil and world.by_id[id]
  return subject and senses.blank(side, subject) or false
end

local function restore_side(world, side, saved)
  side.friends, side.swept, side.lost = saved.friends, saved.swept, find_contact(world, side, saved.lost)
  for i, from in ipairs(saved.contacts) do
    local contact = copy_fields(senses.blank(side, world.by_id[from.id]), from, senses.CONTACT)
    side.contacts[i], contact.point, contact.seen = contact, plain.copy(from.point), plain.copy(from.seen)
    if contact.visible or contact.lit then senses.show(side, contact) end
  end
end

local function restore_behaviour(world, npc, saved)
  local behaviour = saved.behaviour and world.behaviours[saved.behaviour] or world.unnamed[saved.id] or npc.behaviour
  npc.behaviour, npc.behaviour_name = saved.progress and behaviour or false, saved.behaviour or false
  npc.task = npc.behaviour and tree.task(assert(tree.node(behaviour)))
  npc.script, npc.borrowed, npc.last_mod, npc.last_body = false, 0, false, false
  npc.driver = npc.task and progress.load(npc.task, saved.progress) or false
  if npc.outcome == "running" and not (npc.task or {}).active then world.wakes[npc.slot] = 0 end
  if saved.driven and not npc.driver then -- whatever gave its order starts again
    npc.driver, npc.claim, npc.spot[1] = {}, 0, nil
    motion.release(npc.driver, npc)
  end
end

local function restore_npc(world, npc, saved)
  copy_fields(copy_fields(npc, saved, npcs.STATE), saved, OPTIONAL)
  npc.memory, npc.chance, npc.side, npc.sees = saved.memory, plain.copy(saved.chance), world.sides[saved.team], {}
  npc.focus, npc.lost = find_contact(world, npc.side, saved.focus), find_contact(world, npc.side, saved.lost)
  for i, id in ipairs(saved.sees) do
    npc.sees[i] = world.by_id[id]
  end
  npc.agent = world.crowd:get(saved.id)
  npc.stalker = world.fog and world.fog:get("stalker " .. npc.key)
  npc.explorer = world.fog and world.fog:get("explorer " .. npc.key)
  for _, part in ipairs { "agent", "stalker", "explorer" } do
    if npc[part] then world.owners[npc[part]] = npc end
  end
  restore_behaviour(world, npc, saved)
end

local function restore_roster(world, data)
  local before = world.by_id
  world.owners, world.sides = {}, {}
  npcs.clear_roll(world)
  for _, saved in ipairs(data.npcs) do
    npcs.enrol(world, before[saved.id] or npcs.new(world, saved.id), saved.wake)
  end
  for id, npc in next, before do
    npc.removed = world.by_id[id] == nil
  end
  for team = 1, #data.sides do
    restore_side(world, senses.side(world, team), data.sides[team])
  end
  for i, saved in ipairs(data.npcs) do
    restore_npc(world, world.npcs[i], saved)
  end
end

---@param world prowl.World
---@param bytes string
---@return prowl.World? world
---@return string? message
function save.restore(world, bytes)
  local data, problem = seal.open(bytes)
  if not data then return nil, problem end
  local fits, complaint = pcall(verify, world, data)
  if not fits then return nil, (tostring(complaint):gsub("^.-%.lua:%d+: ", "the saved world does not fit: ")) end
  changes.restore(world.zone, data.changes)
  assert(world.crowd:restore(data.crowd))
  if world.fog then assert(world.fog:restore(data.fog, { crowd = world.crowd })) end
  world.now, world.chance, world.memory, world.places =
    data.now + 0.0, plain.copy(data.chance), data.memory, data.places
  world.events, world.posted, world.delivered = {}, 0, 0
  restore_roster(world, data)
  return world
end

return save
