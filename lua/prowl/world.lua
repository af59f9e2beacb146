-- A world ties a zone, a crowd and perhaps a fog together, and runs NPCs in them.
-- An update moves, then senses, then thinks, and calls the game's handlers last, when anything may safely be changed.
local brain = require "prowl.world.brain"
local check = require "prowl.check"
local crowds = require "prowl.crowd"
local npcs = require "prowl.world.npc"
local plain = require "prowl.world.plain"
local random = require "prowl.world.random"
local save = require "prowl.world.save"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local tree = require "prowl.behaviour.tree"

---@class prowl.World
---@field zone any
---@field crowd any
---@field fog any
---@field memory table plain data, which is saved
---@field [string] any
local World = {}

local worlds = {}
local META = { __index = World, __tostring = function(world) return ("World(%d NPCs)"):format(world:count()) end }
worlds.meta = META

local LONGEST_UPDATE = 1 -- in seconds, as for the crowd
local COVER_SEARCHES_A_SECOND = 100 -- they are slow, so a crowd that takes fright queues for them
local SECONDS = { forget = 30, notice = 1, calm = 10 }
local NPC_OPTIONS = { team = true, sight = true, memory = true, behaviour = true }
local there = {}

local function is_native(value, name) return type(value) == "userdata" and getmetatable(value) == "prowl." .. name end

local function checked(name, world, ...)
  if getmetatable(world) ~= META then check.fail(name, "call methods with ':', not '.'", 1) end
  if ... ~= nil then check.fail(name, "surplus argument; remove it", 1) end
end

local function at_rest(name, world)
  if world.thinking then check.fail(name, "a behaviour cannot do this; emit an event, and do it in the handler", 1) end
end

-- Parts an NPC's own options from its agent's.
local function split(options, defaults)
  local own, agents = {}, {}
  for key in next, NPC_OPTIONS do
    own[key] = defaults[key]
  end
  for key, value in next, options do
    (NPC_OPTIONS[key] and own or agents)[key] = value
  end
  return own, agents
end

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
---@field notice? number seconds of sight until suspicion is full
---@field calm? number seconds for full suspicion to fade

---@param options prowl.WorldOptions
---@return prowl.World
function worlds.new(options)
  local name = "prowl.world.new"
  local keys = { "zone", "fog", "seed", "threads", "defaults", "behaviours", "forget", "notice", "calm" }
  options = check.options(name, options, keys)
  check.that(name, "zone", options.zone, is_native(options.zone, "Zone"), "a Zone")
  check.that(name, "fog", options.fog, options.fog == nil or is_native(options.fog, "Fog"), "a Fog")
  local seed, defaults, behaviours = options.seed or 0, options.defaults or {}, options.behaviours or {}
  check.that(name, "seed", seed, space.is_finite(seed) and seed % 1 == 0, "a whole number")
  check.that(name, "defaults", defaults, type(defaults) == "table", "a table of options")
  check.that(name, "behaviours", behaviours, type(behaviours) == "table", "a table of behaviours by name")

  local world = setmetatable({ zone = options.zone, fog = options.fog, memory = {}, chance = random.new(seed) }, META)
  for _, key in ipairs { "forget", "notice", "calm" } do
    local seconds = options[key] or SECONDS[key]
    check.that(name, key, seconds, type(seconds) == "number" and seconds > 0, "a positive number of seconds")
    world[key] = seconds
  end
  for _, list in ipairs { "owners", "sides", "places", "behaviours", "names", "unnamed", "handlers" } do
    world[list] = {}
  end
  world.now, world.updates, world.marks, world.thinking = 0.0, 0, 0, false
  npcs.clear_roll(world)
  world.sightings, world.events, world.posted, world.delivered = {}, {}, 0, 0
  for key, behaviour in next, behaviours do
    check.that(name, "behaviours", key, type(key) == "string", "keyed by name")
    check.that(name, "behaviours." .. key, behaviour, tree.node(behaviour), "a behaviour")
    world:define(key, behaviour)
  end
  local own, agents = split(defaults, {})
  local crowd = { seed = math.abs(seed), threads = options.threads, defaults = agents }
  world.defaults, world.crowd = own, check.call(name, crowds.new, options.zone, crowd)
  measure(world)
  return world
end

---Names a behaviour, so that it can be saved.
---@param name string
---@param behaviour prowl.Behaviour
function World:define(name, behaviour)
  checked("world:define", self)
  check.that("world:define", "name", name, type(name) == "string", "a string")
  check.that("world:define", "behaviour", behaviour, tree.node(behaviour), "a behaviour")
  local known, replaced = self.names[behaviour], self.behaviours[name]
  if replaced and self.names[replaced] == name then self.names[replaced] = nil end
  self.behaviours[name], self.names[behaviour] = behaviour, known and known < name and known or name
end

local function read_sight(sight)
  if not sight then return false end
  sight = check.options("world:spawn", sight, { "radius", "angle", "height", "mode" }, 1)
  local radius, angle = sight.radius, sight.angle
  check.that("world:spawn", "sight.radius", radius, type(radius) == "number" and radius > 0, "a positive number", 1)
  check.that("world:spawn", "sight.angle", angle, not angle or space.is_finite(angle) and angle > 0, "positive", 1)
  return { radius = radius, angle = angle, height = sight.height, mode = sight.mode }
end

local function join_fog(npc, fog)
  npc.stalker = fog:add_stalker { id = "stalker " .. npc.key, agent = npc.agent, team = npc.team }
  if not npc.sight then return end
  local options = plain.copy(npc.sight)
  options.id, options.agent, options.team = "explorer " .. npc.key, npc.agent, npc.team
  npc.explorer = fog:add_explorer(options)
end

---@class prowl.SpawnOptions
---@field position prowl.Point
---@field id? prowl.Id
---@field team? integer
---@field sight? { radius: number, angle: number?, height: number?, mode: string? }|false
---@field memory? table
---@field behaviour? prowl.Behaviour|string
---@field [string] any the agent's options

---@param options prowl.SpawnOptions
---@return prowl.Npc? npc
---@return string? reason "off_mesh"
function World:spawn(options)
  local name = "world:spawn"
  checked(name, self)
  check.that(name, "options", options, type(options) == "table", "a table of options")
  local own, agents = split(options, self.defaults)
  local team, sight = npcs.team(name, own.team or 1), read_sight(own.sight)
  local behaviour, behaviour_name = npcs.behaviour(name, self, own.behaviour)
  local memory, problem = plain.copy(own.memory or {})
  check.that(name, "memory", own.memory, type(memory) == "table", "a table of plain data")
  if problem then check.fail(name, "'memory' must be plain data, but " .. problem) end

  local agent, reason = check.call(name, self.crowd.add, self.crowd, agents)
  if not agent then return nil, reason end
  local npc = npcs.new(self, agent:id())
  npc.agent, npc.team, npc.sight, npc.memory = agent, team, sight, memory
  if self.fog then
    local ok, complaint = pcall(join_fog, npc, self.fog)
    if not ok then
      if npc.stalker then npc.stalker:remove() end
      agent:remove()
      check.fail(name, (tostring(complaint):gsub("^.-fog:[%w_]+: ", "")))
    end
    self.owners[npc.stalker], self.owners[npc.explorer or npc.stalker] = npc, npc
  end
  npc.range = math.min(sight and sight.radius or 20 * agent:radius(), self.extent)
  npc.side, npc.chance = senses.side(self, team), random.new(random.integer(self.chance, 0, 1e9))
  self.owners[agent] = npc
  npcs.enrol(self, npc, 0)
  brain.assign(npc, behaviour, behaviour_name)
  return npc
end

---@param id prowl.Id
---@return prowl.Npc?
function World:get(id)
  checked("world:get", self)
  check.that("world:get", "id", id, type(id) == "string" or type(id) == "number", "a string or a whole number")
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
  local count = 0
  for _ in self:each() do
    count = count + 1
  end
  return count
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
  check.that("world:set_hostile", "on", on, type(on) == "boolean", "a boolean")
  senses.side(self, team).friends[other], senses.side(self, other).friends[team] = not on or nil, not on or nil
  for npc in self:each() do
    senses.review(self, npc)
  end
end

---@param team integer
---@param other integer
---@return boolean
function World:is_hostile(team, other)
  checked("world:is_hostile", self)
  return senses.is_hostile(self, npcs.team("world:is_hostile", team), npcs.team("world:is_hostile", other))
end

local function read_npc(name, argument, world, npc)
  check.that(
    name,
    argument,
    npc,
    npcs.is_npc(npc) and npc.world == world and not npc.removed,
    "an NPC of this world",
    1
  )
end

---Makes a noise, which is heard within `radius` of walking. A source's friends pay it no heed.
---@param ... number|prowl.Point|prowl.Npc a point, the radius, and optionally the NPC that made it
function World:noise(...)
  local name, x, y, z = "world:noise", ...
  checked(name, self)
  local size = type(x) == "number" and self.dimensions or 1
  local radius, source, surplus = select(size + 1, ...)
  local point = space.read(self, there, x, size > 1 and y or nil, size > 2 and z or nil)
  check.that(name, "point", x, point, self.dimensions == 3 and "a 3D point" or "a 2D point")
  check.that(name, "radius", radius, type(radius) == "number" and radius >= 0, "a number, zero or more")
  if source ~= nil then read_npc(name, "source", self, source) end
  check.no_surplus(name, surplus)
  x, y, z = self.zone:nearest(there, math.min(radius + self.inset, 1e15))
  if x then senses.spread_noise(self, space.set(there, x, y, z), radius, source) end
end

---Tells a team where a hostile is now.
---@param team integer
---@param npc prowl.Npc
function World:alert(team, npc)
  checked("world:alert", self)
  read_npc("world:alert", "npc", self, npc)
  senses.report(self, npcs.team("world:alert", team), npc, space.set(there, npc:position()))
end

-- A list of handlers is replaced rather than changed, since it may be in use.
local function without(name, world, event, handler)
  check.that(name, "event", event, type(event) == "string", "an event's name", 1)
  check.that(name, "handler", handler, type(handler) == "function", "a function", 1)
  local list = {}
  for _, each in ipairs(world.handlers[event] or list) do
    if each ~= handler then list[#list + 1] = each end
  end
  return list
end

---@param event string
---@param handler fun(npc: prowl.Npc, detail: any)
---@return function handler
function World:on(event, handler)
  checked("world:on", self)
  local list = without("world:on", self, event, handler)
  list[#list + 1], self.handlers[event] = handler, list
  return handler
end

---@param event string
---@param handler function
function World:off(event, handler)
  checked("world:off", self)
  local list = without("world:off", self, event, handler)
  self.handlers[event] = list[1] and list
end

---Queues an event for the end of the update. It is for Prowl's own use; games call npc:emit.
---@param event string
---@param npc prowl.Npc
---@param detail? any
function World:post(event, npc, detail)
  if not self.handlers[event] then
    if event == "script_error" then print(("prowl: %s stopped: %s"):format(tostring(npc), detail)) end
    return
  end
  local events, at = self.events, self.posted
  events[at + 1], events[at + 2], events[at + 3], events[at + 4] = event, npc, detail or false, detail == nil
  self.posted = at + 4
end

---Calls the handlers of the events that are waiting, as the end of an update does.
---If one raises, the events after its own wait for the next time.
function World:flush()
  at_rest("world:flush", self)
  while self.delivered < self.posted do
    local events, at = self.events, self.delivered
    local handlers, npc, detail = self.handlers[events[at + 1]], events[at + 2], events[at + 3]
    if events[at + 4] then detail = nil end
    self.delivered, events[at + 2], events[at + 3] = at + 4, false, false
    for i = 1, handlers and #handlers or 0 do
      if not (npc.removed or detail and npcs.is_npc(detail) and detail.removed) then handlers[i](npc, detail) end
    end
  end
  self.posted, self.delivered = 0, 0
end

local function drop_removed(world)
  local list, wakes = world.npcs, world.wakes
  npcs.clear_roll(world)
  for slot, npc in ipairs(list) do
    if not npc.removed then npcs.enrol(world, npc, wakes[slot]) end
  end
end

---Time past one second is dropped.
---@param dt number
---@param ... nil
function World:update(dt, ...)
  checked("world:update", self, ...)
  at_rest("world:update", self)
  check.that("world:update", "dt", dt, space.is_finite(dt) and dt >= 0, "a number of seconds, zero or more")
  if self.has_removed then drop_removed(self) end
  dt = math.min(dt, LONGEST_UPDATE)
  self.now, self.updates = self.now + dt, self.updates + 1
  self.cover_searches = math.ceil(dt * COVER_SEARCHES_A_SECOND)
  self.crowd:update(dt)
  for kind, agent, detail in self.crowd:events() do
    local npc = self.owners[agent]
    if npc then
      self.wakes[npc.slot] = 0
      self:post(kind, npc, detail)
    end
  end
  if self.fog then
    self.fog:update(dt)
    for kind, stalker, team in self.fog:events() do
      local npc = self.owners[stalker]
      if npc then
        senses.light(self, npc, team, kind == "revealed")
        self:post(kind, npc, team)
      end
    end
  end
  senses.update(self, dt)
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
