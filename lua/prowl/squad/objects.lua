-- Smart objects: things in the world that offer slots, each with tags, a place and a facing.
-- A slot's holder and an object's queue are tasks of behaviour.use, which take them again when a save is restored.
local arguments = require "prowl.world.arguments"
local brain = require "prowl.world.brain"
local check = require "prowl.check"
local motion = require "prowl.behaviour.motion"
local news = require "prowl.squad.news"
local options = require "prowl.behaviour.options"
local plain = require "prowl.world.plain"
local sections = require "prowl.world.sections"
local settings = require "prowl.world.settings"
local space = require "prowl.world.space"
local values = require "prowl.squad.values"
local work = require "prowl.world.work"

---@class prowl.World
local World = {}
---@class prowl.Npc
local Npc = {}
local objects = { World = World, Npc = Npc }

local MOST_SLOTS, MOST_WALKS = 256, 12
local NONE, here, wanted = {}, {}, {}

---@class prowl.SlotOptions
---@field position prowl.Point where the user stands
---@field heading? number which way it faces
---@field tags? string|string[] by default the object's

---@class prowl.ObjectOptions
---@field id? prowl.Id
---@field tags? string|string[]
---@field position? prowl.Point of its only slot
---@field heading? number
---@field slots? prowl.SlotOptions[]
---@field duration? number the seconds that a use takes; by default, until it is interrupted
---@field queue? integer how many may wait for it
---@field team? integer only this team uses it
---@field enabled? boolean
---@field message? string sent to the user's friends within `range` when a use is finished, with the user's news
---@field range? number

local function read_tags(given)
  local tags = {}
  for i, tag in ipairs(type(given) == "table" and given or { given }) do
    if not values.types.name[2](tag) then return nil end
    tags[i] = tag
  end
  return tags[1] and tags
end

local TYPES = {
  id = values.types.id,
  limit = values.types.limit,
  point = options.types.point,
  team = settings.types.team,
  tags = { "a name or a list of names", read_tags },
}
local CHANGEABLE = "duration:seconds queue:limit team:team enabled:flag message:text range:range"
local OBJECT = check.schema("id:id tags:tags position:point heading:angle slots:table " .. CHANGEABLE, TYPES)
local SLOT = check.schema("position:point! heading:angle tags:tags", TYPES, "slot.")
local CHANGES = check.schema(CHANGEABLE, TYPES)

-- Gives the object's definition, which is plain data from which it can be made again.
local function read_object(caller, world, given)
  local definition = check.read(caller, given, OBJECT, 1)
  local slots = definition.slots or { { position = definition.position, heading = definition.heading } }
  if (definition.position == nil) == (definition.slots == nil) or #slots == 0 or #slots > MOST_SLOTS then
    check.fail(caller, ("give either 'position', or a list of 1 to %d 'slots'"):format(MOST_SLOTS), 1)
  end
  if definition.message then news.check_name(caller, definition.message) end
  definition.slots = {}
  for i = 1, #slots do
    local slot = check.read(caller, slots[i], SLOT, 1)
    local point = space.read(world, {}, slot.position)
    check.that(caller, "position", slot.position, point, ("a %dD point"):format(world.dimensions), 1)
    slot.position, slot.heading, slot.tags = point, slot.heading or definition.heading, slot.tags or definition.tags
    if not slot.tags then check.fail(caller, "'tags' must say what it is for, as in tags = \"bed\"", 1) end
    definition.slots[i] = slot
  end
  definition.position, definition.heading, definition.tags = nil, nil, nil
  return definition
end

local function install(world, definition)
  local object = { definition = definition, id = definition.id, queue = {} }
  for i, given in ipairs(definition.slots) do
    local slot =
      { object = object, index = i, point = given.position, heading = given.heading, tags = {}, holder = false }
    for _, tag in ipairs(given.tags) do
      local list = world.slots_by_tag[tag] or {}
      list[#list + 1] = not slot.tags[tag] and slot or nil
      slot.tags[tag], world.slots_by_tag[tag] = true, list
    end
    object[i] = slot
  end
  world.objects_by_id[object.id], world.object_list[#world.object_list + 1] = object, object
end

local function wake_users(object)
  for _, slot in ipairs(object) do
    if slot.holder then brain.wake(slot.holder.user) end
  end
  for _, task in ipairs(object.queue) do
    brain.wake(task.user)
  end
end

local function known_object(caller, world, id)
  local object = world.objects_by_id[check.value(caller, "id", id, TYPES.id, 1)]
  if not object then check.fail(caller, ("there is no object '%.64s'"):format(tostring(id)), 1) end
  return object
end

---@param options prowl.ObjectOptions
---@return prowl.Id id
function World:add_object(options) -- luacheck: ignore 431
  arguments.world("world:add_object", self)
  local definition = read_object("world:add_object", self, options)
  if self.objects_by_id[definition.id] then
    check.fail("world:add_object", ("the id '%.64s' is taken"):format(tostring(definition.id)))
  end
  while not definition.id do
    self.last_object = self.last_object + 1
    definition.id = not self.objects_by_id[self.last_object] and self.last_object or nil
  end
  install(self, definition)
  return definition.id
end

---@class prowl.ObjectChanges
---@field duration? number
---@field queue? integer
---@field team? integer
---@field enabled? boolean
---@field message? string
---@field range? number

---@param id prowl.Id
---@param changes prowl.ObjectChanges
function World:set_object(id, changes)
  arguments.world("world:set_object", self)
  local object, given = known_object("world:set_object", self, id), check.read("world:set_object", changes, CHANGES)
  if given.message then news.check_name("world:set_object", given.message) end
  for key, value in next, given do
    object.definition[key] = value
  end
  wake_users(object)
end

local function without(list, object)
  local kept = {}
  for _, each in ipairs(list) do
    kept[#kept + 1] = each ~= object and each.object ~= object and each or nil
  end
  return kept
end

---Whoever is using it fails, with "object_gone".
---@param id prowl.Id
function World:remove_object(id)
  arguments.world("world:remove_object", self)
  local object = known_object("world:remove_object", self, id)
  wake_users(object)
  object.definition.enabled, self.objects_by_id[id], self.object_list = false, nil, without(self.object_list, object)
  for _, slot in ipairs(object) do
    for tag in next, slot.tags do
      self.slots_by_tag[tag] = without(self.slots_by_tag[tag], object)
    end
  end
end

---A copy of its options. A slot that is reserved has the NPC's id as `user`, and `waiting` is its queue's length.
---@param id prowl.Id
---@return prowl.ObjectOptions?
function World:object(id)
  arguments.world("world:object", self)
  local object = self.objects_by_id[check.value("world:object", "id", id, TYPES.id)]
  if not object then return nil end
  local copy = plain.copy(object.definition)
  for i, slot in ipairs(object) do
    copy.slots[i].user = slot.holder and slot.holder.user.identity or nil
  end
  copy.waiting = #object.queue
  return copy
end

---The ids of all objects, in the order they were added.
---@param list? prowl.Id[] a table to fill
---@return prowl.Id[]
function World:objects(list)
  arguments.world("world:objects", self)
  list = values.list("world:objects", list)
  for i, object in ipairs(self.object_list) do
    list[i] = object.id
  end
  return list
end

---@param npc prowl.Npc
---@param object table
---@return boolean
function objects.admits(npc, object)
  local definition = object.definition
  return definition.enabled ~= false and (definition.team or npc.team) == npc.team
end

-- The first of `slots` from `first` on that will do, and seems nearer than `least`; then how near it seems in a
-- straight line, and how much of that is for its queue. Each in a queue counts as a way as long as the NPC sees.
local function next_slot(npc, slots, first, least, wish)
  local x, y, z = here[1], here[2], here[3] or 0
  local limit = math.min(least, wish.range)
  limit = limit * limit
  for i = first, #slots do
    local slot = slots[i]
    if wish.may_queue or not slot.holder then
      local point = slot.point
      local across, along, up = point[1] - x, point[2] - y, (point[3] or 0) - z
      local squared = across * across + along * along + up * up
      if squared <= limit and objects.admits(npc, slot.object) and (not wish.tag or slot.tags[wish.tag]) then
        local waiting = slot.holder and #slot.object.queue
        local has_room = not waiting or waiting < (slot.object.definition.queue or 4)
        local wait = (waiting or 0) * npc.range
        if has_room and math.sqrt(squared) + wait < least then return i, math.sqrt(squared) + wait, wait end
      end
    end
  end
end

---The slot that is nearest on foot.
---@param npc prowl.Npc
---@param slots table[]
---@param tag string?
---@param range number
---@param may_queue boolean whether one that is taken will do
---@return table? slot
function objects.nearest(npc, slots, tag, range, may_queue)
  space.set(here, npc.agent:position())
  work.spend(npc.world, #slots / 2)
  wanted.tag, wanted.range, wanted.may_queue = tag, range, may_queue
  local best, least, best_wait = nil, math.huge, 0
  local i, gap, wait = next_slot(npc, slots, 1, least, wanted)
  while i do
    if motion.can_reach(npc, slots[i].point) then
      best, least, best_wait = i, gap, wait
    end
    i, gap, wait = next_slot(npc, slots, i + 1, least, wanted)
  end
  if not best or #slots == 1 or npc.world.zone:can_walk(here, slots[best].point) then return slots[best] end
  local straightest = best
  i, least = 0, motion.walk_length(npc, slots[best].point) + best_wait
  for _ = 1, MOST_WALKS do
    i = next_slot(npc, slots, i + 1, least, wanted)
    if not i then break end
    wait = slots[i].holder and #slots[i].object.queue * npc.range or 0
    gap = i ~= straightest and motion.walk_length(npc, slots[i].point) + wait or least
    if gap < least then
      best, least = i, gap
    end
  end
  return slots[best]
end

---The free slot with a tag that is nearest on foot. It reserves nothing.
---@param tag string
---@return prowl.Id? id the object's
---@return number? x, number? y, number? z
function Npc:find_object(tag)
  local world = arguments.live("npc:find_object", self)
  local slots = world.slots_by_tag[values.name("npc:find_object", "tag", tag)] or NONE
  local slot = objects.nearest(self, slots, tag, math.huge, false)
  if not slot then return nil end
  return slot.object.id, slot.point[1], slot.point[2], slot.point[3]
end

local function save(world)
  if world.last_object == 0 and not world.object_list[1] then return nil end
  local saved = { last = world.last_object }
  for i, object in ipairs(world.object_list) do
    saved[i] = object.definition
  end
  return saved
end

-- Version 1 had no objects, so those that the game has set up stay.
local AS_SET_UP = { last = 0 }

local function verify(world, saved)
  if saved == AS_SET_UP then saved = save(world) end
  if not saved then return NONE end
  sections.need(type(saved) == "table" and sections.is_whole(saved.last, 0, 1e15), "objects")
  local definitions, ids = {}, {}
  for i, given in ipairs(saved) do
    local fits, definition = pcall(read_object, "", world, given)
    sections.need(fits and definition.id and not ids[definition.id], "object")
    definitions[i], ids[definition.id] = definition, true
  end
  return definitions
end

local function restore(world, saved, definitions)
  world.objects_by_id, world.object_list, world.slots_by_tag, world.last_object = {}, {}, {}, saved and saved.last or 0
  for _, definition in ipairs(definitions) do
    install(world, definition)
  end
end

---@param world prowl.World
function objects.begin(world) restore(world, nil, NONE) end

local function from_v1() return AS_SET_UP end

sections.register { name = "objects", save = save, check = verify, restore = restore, from_v1 = from_v1 }

return objects
