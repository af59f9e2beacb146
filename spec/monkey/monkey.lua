-- Calls Prowl at random. Most calls are sound, so that they get deep; any may be spoilt, interrupted by a callback or
-- a finalizer that calls back in, or made on an object that is being collected. Any outcome but a crash, a hang or a
-- NaN is accepted. Objects live on *stages*, each a zone with whatever was made while it was current.
local calls = require "spec.monkey.calls"
local catalogue = require "spec.monkey.catalogue"
local collector = require "spec.monkey.collector"
local new_random = require "spec.support.random"
local spoil = require "spec.monkey.spoil"

local unpack = table.unpack or unpack
local function pack(...) return { n = select("#", ...), ... } end

local Monkey = { kind_of = catalogue.kind_of }
Monkey.__index = Monkey

local MOST_STAGES, MOST_OWNERS, MOST_MEMBERS, MOST_DEPTH = 3, 2, 12, 3
local OWNERS = { Crowd = true, Fog = true, Grid = true, World = true, Picture = true, Round = true }
local FLAT = { Grid = 2, GridField = 2, GridSearch = 2 }
local BLOCKING = { "NPC:move_to", "NPC:face", "NPC:wait", "NPC:wait_until", "NPC:run" }
for _, name in ipairs(BLOCKING) do
  BLOCKING[name] = true
end
local SCRIPT_UPDATES = 50
local MAKERS = {
  Zone = { "prowl.zone.from_shapes", "prowl.zone.from_shapes", "prowl.zone.new" },
  Obstacle = { "Zone:add_obstacle" },
  Door = { "Zone:add_door" },
  Ground = { "Zone:add_ground" },
  Piece = { "Zone:attach" },
  Area = { "Zone:add_area" },
  Link = { "Zone:add_link" },
  Path = { "Zone:find_path" },
  Search = { "Zone:start_search" },
  Preparation = { "Zone:start_prepare" },
  Field = { "Zone:field" },
  Stepper = { "Zone:stepper" },
  Grid = { "prowl.grid.from_rows" },
  GridSearch = { "Grid:start_search" },
  GridField = { "Grid:field" },
  Crowd = { "prowl.crowd.new" },
  Agent = { "Crowd:add" },
  Fog = { "prowl.fog.new" },
  Explorer = { "Fog:add_explorer" },
  Stalker = { "Fog:add_stalker" },
  World = { "prowl.world.new" },
  NPC = { "World:spawn" },
  View = { "prowl.reveal.new" },
  Round = { "prowl.hide_and_seek.new" },
  Picture = { "prowl.svg.new" },
  Level = { "prowl.level.load" },
  Geometry = { "Zone:add_geometry" },
  Behaviour = { "prowl.behaviour.wander", "prowl.behaviour.script", "prowl.behaviour.action", "prowl.behaviour.chase" },
}
-- What moves the game on, or pulls the ground from under another call.
local UPHEAVALS = {}
for name in
  ([[Crowd:update Crowd:update Fog:update Fog:update World:update World:update Crowd:add Crowd:restore Crowd:near
  Fog:restore Fog:add_stalker Fog:add_explorer Fog:sightings World:restore World:spawn Agent:move_to Agent:remove
  Explorer:remove Stalker:remove NPC:remove Obstacle:remove Obstacle:move_to Link:remove Area:remove Zone:add_obstacle
  Zone:add_link Zone:find_path Grid:set_blocked]]):gmatch "%S+"
do
  UPHEAVALS[#UPHEAVALS + 1] = assert(catalogue.by_name[name], name)
end

local function new_stage() return { pools = {}, saves = {}, dimensions = 2 } end

function Monkey:clear()
  self.stage, self.dimensions = new_stage(), 2
  self.stages, self.subject = { self.stage }, nil
  self.dimensions_of = setmetatable({}, { __mode = "k" })
end

-- `record` gains `succeeded`, a count for each name, and `faults`, and is told of each call through `trace`.
function Monkey.new(seed, record)
  local self = setmetatable({ random = new_random(seed), record = record, depth = 0, making = 0 }, Monkey)
  self.scratch_file = record.scratch_file
  self.handler = function() self:meddle() end
  self:clear()
  return self
end

function Monkey:keep(list, value, most)
  for _, kept in ipairs(list) do
    if rawequal(kept, value) then return end
  end
  list[#list < most and #list + 1 or self.random.integer(1, most)] = value
end

function Monkey:adopt(value)
  local kind = catalogue.kind_of(value)
  if not kind then return end
  local asked, about = pcall(kind == "Zone" and value.info or kind == "Fog" and value.settings, value)
  local dimensions = asked and about.dimensions or FLAT[kind] or self.dimensions_of[value] or self.dimensions
  self.dimensions_of[value] = dimensions
  local stage = self.stage
  if kind == "Zone" and stage.zone and stage.zone ~= value then
    if self.random.chance(0.9) then return end -- most stages should grow old
    stage = new_stage()
    self:keep(self.stages, stage, MOST_STAGES)
  end
  if kind == "Zone" then
    stage.zone, stage.dimensions = value, dimensions
  end
  stage.pools[kind] = stage.pools[kind] or {}
  self:keep(stage.pools[kind], value, OWNERS[kind] and MOST_OWNERS or MOST_MEMBERS)
end

function Monkey:discard(value)
  local pool = self.stage.pools[catalogue.kind_of(value)] or {}
  for i = #pool, 1, -1 do
    if rawequal(pool[i], value) then table.remove(pool, i) end
  end
end

function Monkey:find_known(kind)
  local pool = self.stage.pools[kind]
  return pool and pool[1] and self.random.pick(pool)
end

function Monkey:make(kind, maker)
  if self.making > 8 then return nil end
  self.making = self.making + 1
  local made
  for _ = 1, 5 do
    local results = self:call(catalogue.by_name[maker or self.random.pick(MAKERS[kind])])
    made = results[1] and results[2] or nil
    if made then break end
  end
  self.making = self.making - 1
  return made
end

function Monkey:find(kind) return self:find_known(kind) or self:make(kind) end

-- An object of any stage, and by default of any kind.
function Monkey:find_stranger(kind)
  local pool = self.random.pick(self.stages).pools[kind or self.random.pick(catalogue.entries).kind]
  return pool and pool[1] and self.random.pick(pool)
end

function Monkey:find_save(kind, encoder)
  local saves, maker = self.stage.saves, kind .. ":" .. (encoder or "encode")
  saves[maker] = saves[maker] or {}
  if not saves[maker][1] or self.random.chance(0.4) then
    local owner = catalogue.kind_of(self.subject) == kind and self.subject or self:find(kind)
    local results = self:call(catalogue.by_name[maker], owner)
    if results[1] and results[2] then self:keep(saves[maker], results[2], 2) end
  end
  return saves[maker][1] and self.random.pick(saves[maker])
end

-- A buffer for the pixels of the fog in use.
function Monkey:image()
  local ok, columns, rows = pcall(catalogue.by_name["Fog:size"].call, self.subject)
  return ok and self.record.new_buffer(columns * rows * self.random.pick { 1, 4 })
end

function Monkey:opponents()
  local teams = {}
  for team, role in ipairs { "seekers", "hiders" } do
    local npc = self:make "NPC"
    teams[role] = { npc }
    if npc then pcall(npc.set, npc, { team = team }) end
  end
  return teams
end

-- Leaves the agent on a link, where it could hardly get by chance.
function Monkey:lure_onto_link(agent)
  local zone = self.stage.zone
  local goal = { zone:random_point() }
  self:adopt(zone:add_link { from = agent, to = goal, cost = 0 })
  agent:set { links = "manual" }
  agent:move_to(goal)
  for _, crowd in ipairs(self.stage.pools.Crowd) do
    crowd:update(0.2)
  end
end

function Monkey:arguments(entry, subject)
  local arguments = { n = 0 }
  if entry.name:find "_geometry$" then subject = subject or self:make("Zone", "prowl.zone.bake") end
  if entry.kind then
    subject = subject or self:find(entry.kind)
    arguments = { subject, n = 1 }
  end
  if entry.name:find "^Agent:%a+_link$" then pcall(self.lure_onto_link, self, subject) end
  if entry.name == "Agent:set_position" and subject and self.random.chance(0.5) then
    pcall(subject.set, subject, { driven = true })
  end
  for _, maker in ipairs(calls[entry.name] or {}) do
    self.subject = subject
    self.dimensions = subject and self.dimensions_of[subject] or self.stage.dimensions
    if entry.name == "prowl.zone.from_shapes" then self.dimensions = 2 end
    local made = type(maker) == "function" and pack(maker(self)) or pack(maker)
    for i = 1, made.n do
      arguments[arguments.n + i] = made[i]
    end
    arguments.n = arguments.n + made.n
  end
  return arguments
end

function Monkey:inspect(name, value, depth)
  if value ~= value then self.record.faults[name .. " gave NaN"] = true end
  self:adopt(value)
  if type(value) ~= "table" or getmetatable(value) or depth == 2 then return end
  for i = 1, math.min(#value, 8) do
    self:inspect(name, value[i], depth + 1)
  end
end

-- Goes through `each` or `events`, changing things on the way.
function Monkey:iterate(name, iterator, state)
  local control
  for _ = 1, 20 do
    local results = pack(pcall(iterator, state, control))
    if not results[1] or results[2] == nil then return end
    control = results[2]
    for i = 2, results.n do
      self:inspect(name, results[i], 0)
      if catalogue.kind_of(results[i]) and self.random.chance(0.1) then pcall(results[i].remove, results[i]) end
    end
    if self.random.chance(0.2) then self:meddle() end
  end
end

function Monkey:digest(entry, arguments, results)
  local record, subject = self.record, entry.kind and arguments[1]
  if not results[1] then
    local message = type(results[2]) == "string" and results[2] or ""
    record.errors[entry.name] = message
    if message:find "removed" or message:find "collected" then self:discard(subject) end
    return
  end
  if results[2] ~= nil or results[3] == nil then record.succeeded[entry.name] = true end
  self.dimensions = subject and self.dimensions_of[subject] or self.stage.dimensions
  if type(results[2]) == "function" then return self:iterate(entry.name, results[2], results[3]) end
  for i = 2, results.n do
    self:inspect(entry.name, results[i], 0)
    if type(results[i]) == "userdata" then pcall(tostring, results[i]) end
  end
end

function Monkey:invoke(entry, arguments)
  self.record.calls = self.record.calls + 1
  if self.record.trace then self.record.trace(self.depth, entry.name, arguments) end
  return pack(pcall(entry.call, unpack(arguments, 1, arguments.n)))
end

-- A sound call. It gives what pcall gives.
function Monkey:call(entry, subject)
  local arguments = self:arguments(entry, subject)
  local results = self:invoke(entry, arguments)
  self:digest(entry, arguments, results)
  return results
end

function Monkey:pick_entry() return self.random.pick(self.random.chance(0.3) and UPHEAVALS or catalogue.entries) end

-- What a callback or a finalizer does: mostly something to the object in use, or to its owner.
function Monkey:meddle()
  if self.depth >= MOST_DEPTH or self.is_calm or self.making > 0 or self.random.chance(0.5) then return end
  local random, victim, dimensions, subject = self.random, self.victim, self.dimensions, self.subject
  local kind = catalogue.kind_of(victim)
  self.depth, self.record.interruptions = self.depth + 1, self.record.interruptions + 1
  if catalogue.by_kind[kind] and random.chance(0.4) then
    local drastic = catalogue.by_name[kind .. ":remove"] or catalogue.by_name[kind .. ":restore"]
    self:call(random.chance(0.5) and drastic or random.pick(catalogue.by_kind[kind]), victim)
  else
    self:call(random.pick(UPHEAVALS))
  end
  self.depth, self.dimensions, self.subject = self.depth - 1, dimensions, subject
  if random.chance(0.02) then collectgarbage() end
end

function Monkey:act_in_script(npc)
  local entry = catalogue.by_name[self.random.pick(BLOCKING)]
  self:meddle()
  local arguments = self:arguments(entry, npc)
  if self.random.chance(0.1) then spoil(self, arguments) end
  entry.call(unpack(arguments, 1, arguments.n)) -- Lua 5.1 cannot yield across pcall
  self.record.succeeded[entry.name] = true
end

-- A sound call, made where it can succeed: a blocking one in the script of a new NPC, whose world then runs.
function Monkey:attempt(entry)
  if not BLOCKING[entry.name] then return self:call(entry) end
  local world = self:find "World"
  local spawned = self:call(catalogue.by_name["World:spawn"], world)
  local npc = spawned[1] and spawned[2]
  if not npc then return end
  local script = catalogue.by_name["prowl.behaviour.script"].call(function()
    local arguments = self:arguments(entry, npc)
    entry.call(unpack(arguments, 1, arguments.n))
    self.record.succeeded[entry.name] = true
  end)
  pcall(npc.set_behaviour, npc, script)
  for _ = 1, SCRIPT_UPDATES do
    if self.record.succeeded[entry.name] or not pcall(world.update, world, 0.1) then return end
  end
end

function Monkey:step()
  local random = self.random
  if random.chance(0.02) then self.stage = random.pick(self.stages) end
  local entry = self:pick_entry()
  local arguments = self:arguments(entry)
  if random.chance(0.3) then spoil(self, arguments) end
  -- No file is written but the monkey's own.
  if entry.name:find ":save$" and type(arguments[2]) == "string" then arguments[2] = self.scratch_file end
  self.victim = arguments[1]
  local results
  if random.chance(0.1) then
    coroutine.resume(coroutine.create(function() results = self:invoke(entry, arguments) end))
  else
    results = self:invoke(entry, arguments)
  end
  if results then self:digest(entry, arguments, results) end
  -- Owners and their dependants are let go in any order.
  if random.chance(0.01) then self:discard(self:find_stranger()) end
  if random.chance(0.001) then self:clear() end
end

-- One call, in which finalizers meddle at every allocation.
function Monkey:step_in_ambush()
  local entry = self.random.pick(catalogue.entries)
  local arguments, is_armed = self:arguments(entry), false
  self.victim = arguments[1]
  collector.queue(function()
    for _ = 1, 8 * collector.BATCH do
      collector.on_collection(function()
        if is_armed and self.random.chance(0.15) then self:meddle() end
      end)
    end
  end)
  local results = pack(pcall(function(...)
    collector.hurry()
    is_armed = true
    return entry.call(...)
  end, unpack(arguments, 1, arguments.n)))
  is_armed = false
  collector.relax()
  self:digest(entry, arguments, results)
end

-- One call on objects that a finalizer has brought back, and whose own finalizers run after `delay` steps of the
-- collector. What is left of them is then called again.
function Monkey:step_while_dying(entry, delay)
  self.is_calm = true
  local saved = collector.queue(function()
    self:clear()
    local kept = { arguments = self:arguments(entry), stage = self.stage }
    self:clear()
    self.victim = nil
    for _ = 1, delay * collector.BATCH do
      collector.on_collection(function() end)
    end
    return kept
  end)
  local arguments = saved.arguments
  if self.record.trace then self.record.trace(0, "dying " .. entry.name, arguments) end
  local ok, message = pcall(function(...)
    collector.hurry()
    return entry.call(...)
  end, unpack(arguments, 1, arguments.n))
  if not ok and tostring(message):find "collected" then self.record.deaths = self.record.deaths + 1 end
  collector.relax()
  self.is_calm, self.stage = false, saved.stage
  self:invoke(entry, arguments)
  self:step()
  self:clear()
end

return Monkey
