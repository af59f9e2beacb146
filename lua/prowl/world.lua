-- A world ties a zone, a crowd and perhaps a fog together, and runs NPCs in them.
-- An update moves, then senses, then thinks, and calls the game's handlers last, when anything may safely be changed.
local arguments = require "prowl.world.arguments"
local brain = require "prowl.world.brain"
local check = require "prowl.check"
local crowds = require "prowl.crowd"
local events = require "prowl.world.events"
local npcs = require "prowl.world.npc"
local random = require "prowl.world.random"
local save = require "prowl.world.save"
local senses = require "prowl.world.senses"
local settings = require "prowl.world.settings"
local space = require "prowl.world.space"
local spawning = require "prowl.world.spawning"
local squad = require "prowl.squad"
local systems = require "prowl.world.systems"
local work = require "prowl.world.work"
require "prowl.world.senses_save"

---@class prowl.World
---@field zone any
---@field crowd any
---@field fog any
---@field memory table plain data, which is saved
---@field [string] any
local World = {}

local META, checked, at_rest = arguments.world_meta, arguments.world, arguments.at_rest
local worlds = { meta = META, methods = World }
META.__index = World

for _, part in ipairs { events, spawning, squad.World } do
  for name, method in next, part do
    World[name] = method
  end
end

local BEHAVIOUR = require("prowl.behaviour.options").types.behaviour
local LONGEST_UPDATE = 1 -- in seconds, as for the crowd

local function native(name)
  return check.type("a " .. name, function(value) return getmetatable(value) == "prowl." .. name end)
end

local WORLD_OPTIONS = check.schema(
  "zone:Zone! fog:Fog seed:whole threads:any defaults:table behaviours:table forget:time notice:time calm:time",
  { Zone = native "Zone", Fog = native "Fog", time = check.numbers("a positive number of seconds", 1e-300, math.huge) }
)

local function measure(world)
  local info = world.zone:info()
  world.dimensions, world.plane, world.inset = info.dimensions, info.plane, info.inset or 0
  world.across = info.dimensions == 3 and info.up ~= "z" and 3 or 2
  world.extent = space.distance(info.min, info.max)
end

---@class prowl.WorldOptions
---@field zone any
---@field fog? any
---@field seed? integer
---@field threads? integer
---@field defaults? table options for every spawn
---@field behaviours? table<string, prowl.Behaviour>
---@field forget? number seconds until a contact or a noise is forgotten
---@field notice? number seconds of sight until an NPC is alert
---@field calm? number seconds for full awareness to fade

---@param options prowl.WorldOptions
---@return prowl.World
function worlds.new(options)
  local name = "prowl.world.new"
  local given = check.read(name, options, WORLD_OPTIONS)
  local seed = given.seed or 0
  local world = setmetatable({ zone = given.zone, fog = given.fog, memory = {}, chance = random.new(seed) }, META)
  world.forget, world.notice, world.calm = given.forget or 30, given.notice or 1, given.calm or 10
  for _, list in ipairs { "owners", "behaviours", "names", "handlers", "events" } do
    world[list] = {}
  end
  world.now, world.dt, world.thinking, world.focus, world.has_signals = 0.0, 0, false, false, false
  world.posted, world.delivered, world.threads = 0, 0, given.threads or 1
  npcs.clear_roll(world)
  squad.begin_world(world)
  for key, behaviour in next, given.behaviours or {} do
    check.that(name, "behaviours", key, type(key) == "string", "keyed by name")
    check.value(name, "behaviours." .. key, behaviour, BEHAVIOUR)
    world:define(key, behaviour)
  end
  local own, agents = settings.split_options(name, given.defaults or {})
  local crowd = { seed = math.abs(seed), threads = given.threads, defaults = agents }
  world.defaults, world.crowd = own, settings.call_crowd(name, crowds.new, given.zone, crowd)
  measure(world)
  if world.fog and world.fog.set_zone then check.call(name, world.fog.set_zone, world.fog, world.zone) end
  world.perception = senses.new_perception(world)
  work.begin(world, 0, 0)
  return world
end

---Names a behaviour, so that it can be saved.
---@param name string
---@param behaviour prowl.Behaviour
function World:define(name, behaviour)
  checked("world:define", self)
  check.value("world:define", "name", name, "text")
  check.value("world:define", "behaviour", behaviour, BEHAVIOUR)
  local known, replaced = self.names[behaviour], self.behaviours[name]
  if replaced and self.names[replaced] == name then self.names[replaced] = nil end
  self.behaviours[name], self.names[behaviour] = behaviour, known and known < name and known or name
end

---@param id prowl.Id
---@return prowl.Npc?
function World:get(id)
  checked("world:get", self)
  local is_id = type(id) == "string" or type(id) == "number" or type(id) == "userdata"
  check.that("world:get", "id", id, is_id, "a string or a whole number")
  return self.by_id[id]
end

-- Slots change only at the start of an update and in a restore.
local function next_npc(world, previous)
  local slot = previous and previous.slot or 0
  repeat
    slot = slot + 1
  until not (world.npcs[slot] and world.npcs[slot].removed)
  return world.npcs[slot]
end

---Every NPC, in the order they were spawned. The loop may spawn and remove.
---@param ... nil
---@return fun(world: table, previous: prowl.Npc?): prowl.Npc?
---@return table
function World:each(...)
  checked("world:each", self, ...)
  return next_npc, self
end

---@return integer
function World:count()
  checked("world:count", self)
  return #self.npcs - self.removed_count
end

---The seconds that have passed.
---@param ... nil
---@return number
function World:time(...)
  checked("world:time", self, ...)
  return self.now
end

---@param team integer
---@param other integer
---@param on boolean
function World:set_hostile(team, other, on)
  checked("world:set_hostile", self)
  team, other = npcs.team("world:set_hostile", team), npcs.team("world:set_hostile", other)
  check.that("world:set_hostile", "other", other, other ~= team, "another team")
  self.perception:hostile(team, other, check.value("world:set_hostile", "on", on, "flag"))
end

---@param team integer
---@param other integer
---@return boolean
function World:is_hostile(team, other)
  checked("world:is_hostile", self)
  return self.perception:hostile(npcs.team("world:is_hostile", team), npcs.team("world:is_hostile", other))
end

---Makes a noise, which carries `radius` through open air. A source's friends pay it no heed.
---@param ... number|prowl.Point|prowl.Npc a point, the radius, and optionally the NPC that made it
function World:noise(...)
  local name = "world:noise"
  checked(name, self)
  local point, radius, source, surplus = arguments.leading_point(name, self, ...)
  check.value(name, "radius", radius, "range")
  if source ~= nil then arguments.npc(name, "source", self, source) end
  check.no_surplus(name, surplus)
  self.perception:noise(math.min(radius, 1e14), source and source.slot or 0, point[1], point[2], point[3])
  senses.deliver(self)
end

---Tells a team where a hostile is now, and sends those who search.
---@param team integer
---@param npc prowl.Npc
function World:alert(team, npc)
  checked("world:alert", self)
  arguments.npc("world:alert", "npc", self, npc)
  self.perception:alert(npcs.team("world:alert", team), npc.slot, senses.STAGES.searching, 0, npc.agent:position())
  senses.deliver(self)
end

---Makes everybody forget an NPC.
---@param npc prowl.Npc
function World:clear_contacts(npc)
  checked("world:clear_contacts", self)
  arguments.npc("world:clear_contacts", "npc", self, npc)
  self.perception:erase(npc.slot)
end

---NPCs further than `radius` from the focus look and think less often. An NPC is followed; no argument ends it.
---@param ... number|prowl.Point|prowl.Npc a point or an NPC, then the radius
function World:set_focus(...)
  local name, first = "world:set_focus", ...
  checked(name, self)
  if first == nil then
    self.focus = false
  else
    local point, radius, surplus = arguments.leading_point(name, self, ...)
    check.value(name, "radius", radius, "range")
    check.no_surplus(name, surplus)
    self.focus = space.copy(self.focus or {}, point)
    self.focus.radius, self.focus.id = radius, npcs.is_npc(first) and first.identity
  end
end

---The work of the senses so far: `look`, `learn` and `hear`, each with a `count` and its `seconds`.
---@param ... nil
---@return table<string, { count: integer, seconds: number }>
function World:stats(...)
  checked("world:stats", self, ...)
  return self.perception:stats()
end

local function drop_removed(world)
  local list, wakes = world.npcs, world.wakes
  npcs.clear_roll(world)
  for slot, npc in ipairs(list) do
    if not npc.removed then npcs.enrol(world, npc, wakes[slot]) end
  end
  world.perception:compact()
end

local function move(world, dt)
  local owners, wakes = world.owners, world.wakes
  world.crowd:update(dt)
  for kind, agent, detail in world.crowd:events() do
    local npc = owners[agent]
    if npc then
      wakes[npc.slot] = 0
      if kind == "cut_off" then npc.is_cut_off = true end
      world:post(kind, npc, detail)
    end
  end
end

-- The perception updates the fog, so that the two need not test the same lines.
local function sense(world, dt)
  senses.keep_focus(world)
  world.perception:update(dt)
  local on = world.handlers
  if world.fog and (on.revealed or on.concealed or world.has_signals or world.loading) then
    for kind, stalker, team in world.fog:events() do
      local npc = world.owners[stalker]
      if npc then world:post(kind, npc, team) end
    end
  end
  senses.deliver(world)
end

---Time past one second is dropped.
---@param dt number
---@param ... nil
function World:update(dt, ...)
  checked("world:update", self, ...)
  at_rest("world:update", self)
  check.that("world:update", "dt", dt, space.is_finite(dt) and dt >= 0, "a number of seconds, zero or more")
  if self.removed_count > 0 then drop_removed(self) end
  dt = math.min(dt, LONGEST_UPDATE)
  self.now, self.dt = self.now + dt, dt
  local planned = self.perception:crowd_work()
  move(self, dt)
  sense(self, dt)
  work.begin(self, dt, self.perception:crowd_work() - planned)
  systems.run("update", self, dt)
  brain.update(self, dt)
  self:flush()
end

---@param ... nil
---@return string
function World:encode(...)
  checked("world:encode", self, ...)
  at_rest("world:encode", self)
  local bytes, problem = save.encode(self)
  if not bytes then check.fail("world:encode", problem or "") end ---@cast bytes -nil
  return bytes
end

---Puts the world back as it was saved, or else changes nothing.
---@param bytes string
---@param ... nil
---@return prowl.World? world
---@return string? message
function World:restore(bytes, ...)
  checked("world:restore", self, ...)
  at_rest("world:restore", self)
  check.that("world:restore", "bytes", bytes, type(bytes) == "string", "a string from world:encode")
  return save.restore(self, bytes)
end

---@param value any
---@return boolean
function worlds.is_world(value) return getmetatable(value) == META end

return worlds
