-- The methods of an NPC that say what it sees, hears and knows.
local arguments = require "prowl.world.arguments"
local check = require "prowl.check"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"

---@class prowl.Npc
local Npc = {}

local live, STAGES = arguments.live, senses.STAGES
local here, subjects, report = {}, {}, {}

---@alias prowl.Stage "unaware"|"suspicious"|"searching"|"alert"

---What is known of a hostile or a noise. It is itself a point.
---@class prowl.Snapshot
---@field [integer] number
---@field x number
---@field y number
---@field z? number
---@field age number seconds since the news
---@field id? prowl.Id
---@field team? integer
---@field visible? boolean
---@field heading? number where it was seen rather than heard
---@field loudness? number a noise's, from 0 to 1
---@field muffled? boolean it came through a door, a wall or a floor
---@field direction? number the heading that it came from

local function exposure(name, npc, first, ...)
  local world = npc.world
  local other = getmetatable(first) == arguments.npc_meta and first or world.owners[first or false]
  if other and other.world == world and not other.removed and ... == nil then
    return world.perception:exposure(npc.slot, other.slot)
  end
  local point = space.read(world, here, first, ...)
  check.that(name, "point", first, point, world.dimensions == 3 and "a 3D point" or "a 2D point", 1)
  other = type(first) == "table" and rawget(first, "team") and world.by_id[rawget(first, "id") or false]
  return world.perception:exposure(npc.slot, other and other.slot or 0, here[1], here[2], here[3])
end

---An NPC is seen when any part of it shows. A contact's snapshot stands for that NPC, at that point.
---@param ... number|prowl.Point|prowl.Npc
---@return boolean
function Npc:can_see(...)
  live("npc:can_see", self)
  return exposure("npc:can_see", self, ...) > 0
end

---The share of it that this NPC sees, from 0 to 1.
---@param ... number|prowl.Point|prowl.Npc
---@return number
function Npc:exposure(...)
  live("npc:exposure", self)
  return (exposure("npc:exposure", self, ...))
end

local function snapshot(into, x, y, z, other, age)
  into[1], into[2], into[3], into.x, into.y, into.z = x, y, z, x, y, z
  into.id, into.age = other and other.identity, age
  return into
end

local function describe(into, news, now)
  local point = news.point
  into.team, into.visible = news.subject.team, news.visible
  into.heading = news.seen_at == news.sensed_at and senses.heading(news) or nil
  return snapshot(into, point[1], point[2], point[3], news.subject, now - news.sensed_at)
end

local function own_table(name, npc, into)
  check.that(name, "into", into, into == nil or type(into) == "table", "a table to fill", 1)
  if not (into or npc[name]) then npc[name] = {} end
  return into or npc[name]
end

---The hostile that matters most. Without `into`, each call fills the same table.
---@param into? table
---@return prowl.Snapshot?
function Npc:target(into)
  local world, news = live("npc:target", self), senses.target(self, senses.ANY)
  return news and describe(own_table("npc:target", self, into), news, world.now)
end

---The last noise that it heard. Without `into`, each call fills the same table.
---@param into? table
---@return prowl.Snapshot?
function Npc:heard(into)
  local world = live("npc:heard", self)
  local count, time, source, loudness, muffled, x, y, z, from_x, from_y, from_z = world.perception:heard(self.slot)
  if not count then return nil end
  into = own_table("npc:heard", self, into)
  into.loudness, into.muffled = loudness, muffled
  into.direction = space.heading(world, space.set(here, self.agent:position()), space.set(into, from_x, from_y, from_z))
  return snapshot(into, x, y, z, world.npcs[source], world.now - time)
end

---Every hostile that it or its team knows of.
---@param list? prowl.Snapshot[] a list to fill, whose tables are used again
---@return prowl.Snapshot[]
function Npc:contacts(list)
  local world = live("npc:contacts", self)
  check.that("npc:contacts", "list", list, list == nil or type(list) == "table", "a table to fill")
  list = list or {}
  local count, i = world.perception:subjects(self.slot, senses.ANY, subjects), 1
  -- The length of a table with gaps may be anything, so it is cleared up to the first.
  while i <= count or rawget(list, i) ~= nil do
    local news = i <= count and senses.news(self, subjects[i], senses.ANY)
    list[i] = news and describe(type(list[i]) == "table" and list[i] or {}, news, world.now) or nil
    i = i + 1
  end
  return list
end

---How aware it is of another NPC, or by default of whoever it is most aware of.
---@param other? prowl.Npc|prowl.Snapshot|prowl.Id
---@return prowl.Stage stage
---@return number level from 0 to 1
---@return prowl.Id? id whose it is; nil for noises without a source
function Npc:awareness(other)
  local world, slot = live("npc:awareness", self), nil
  if other ~= nil then
    local id = type(other) == "table" and (rawget(other, "identity") or rawget(other, "id")) or other
    check.that("npc:awareness", "other", other, type(id) ~= "boolean" and type(id) ~= "function", "an NPC or its id")
    slot = world.by_id[id] and world.by_id[id].slot or type(id) == "table" and 0
    if not slot then return "unaware", 0.0, nil end
  end
  local stage, level, subject = world.perception:awareness(self.slot, slot)
  return STAGES[stage], level, subject > 0 and world.npcs[subject].identity or nil
end

---The level of its highest awareness, from 0 to 1.
---@param ... nil
---@return number
function Npc:suspicion(...) return (select(2, live("npc:suspicion", self, ...).perception:awareness(self.slot))) end

local REPORT = check.schema "point:any stage:suspicious|searching|alert age:seconds"

---Tells this NPC alone where a hostile is, as a shout or a radio would.
---@param other prowl.Npc
---@param options? { point: prowl.Point?, stage: prowl.Stage?, age: number? }
function Npc:inform(other, options)
  local world = live("npc:inform", self)
  arguments.npc("npc:inform", "other", world, other)
  check.read("npc:inform", options, REPORT, 0, report)
  local point = arguments.point("npc:inform", world, report.point or other.agent)
  report.point = nil
  local stage = STAGES[report.stage or "searching"]
  world.perception:inform(self.slot, other.slot, stage, report.age or 0, point[1], point[2], point[3])
  senses.deliver(world)
end

return Npc
