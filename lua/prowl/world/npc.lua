-- An NPC: an agent with senses, a memory and a behaviour.
local arguments = require "prowl.world.arguments"
local behaviour_options = require "prowl.behaviour.options"
local brain = require "prowl.world.brain"
local check = require "prowl.check"
local motion = require "prowl.behaviour.motion"
local npc_senses = require "prowl.world.npc_senses"
local random = require "prowl.world.random"
local script_calls = require "prowl.behaviour.script_calls"
local settings = require "prowl.world.settings"
local space = require "prowl.world.space"
local squad = require "prowl.squad"
local systems = require "prowl.world.systems"
local tree = require "prowl.behaviour.tree"

---@class prowl.Npc
---@field team integer
---@field memory table plain data, which is saved
---@field data any the game's own, which is not
---@field agent any
---@field explorer any with a fog and sight
---@field stalker any with a fog
---@field world prowl.World
---@field task any the root of its behaviour's progress, or false
---@field [string] any
local Npc = {}

local META, live, point = arguments.npc_meta, arguments.live, arguments.point
local npcs = { methods = Npc, meta = META }
META.__index = Npc

for _, part in ipairs { npc_senses, script_calls, squad.Npc } do
  for name, method in next, part do
    Npc[name] = method
  end
end

---The methods that a mod must not have.
npcs.HOST_ONLY = { set = true, set_behaviour = true, remove = true, inform = true }

local there, nearby = {}, {}

---The first values of the fields that are saved as they are. A table among them is a point, or empty.
npcs.STATE = {
  range = 1, -- how far it sees, or else a distance to suit its size
  rested_at = -1, -- when it last thought, if it has rested since
  order = "none",
  goal = {},
  spot = {}, -- where it means to hide
}

local function set_of(words)
  local set = {}
  for word in words:gmatch "%S+" do
    set[word] = true
  end
  return set
end

---The events that only the world may post. A mod may not emit the second set either.
npcs.RESERVED = set_of(
  "arrived unreachable stuck link_entered link_left revealed concealed spotted lost heard caught waypoint tagged "
    .. "script_error script_restarted"
)
npcs.RESERVED_FROM_MODS = set_of(
  "awareness cut_off trapped stranded freed door_opening door_opened door_shut "
    .. "squad_message use_started use_ended search_ended peeked"
)

---Tells the id 1 from the id "1".
---@param id prowl.Id
---@return string
function npcs.key(id)
  if type(id) == "userdata" then return "@" .. rawget(_G, "hash_to_hex")(id) end -- one of Defold's hashes
  return type(id) == "number" and ("#%.0f"):format(id) or "'" .. id
end

---Gives a table the first values of an NPC's fields.
---@param npc table
function npcs.begin(npc)
  npc.settings, npc.stirs = {}, 0
  for field, value in next, npcs.STATE do
    npc[field] = type(value) == "table" and { nil, nil, nil } or value
  end
  -- A missing field would cost a second look-up, among the methods.
  npc.removed, npc.later, npc.mod, npc.last_mod, npc.driver = false, false, false, false, false
  npc.full_speed, npc.sight, npc.task, npc.is_cut_off = false, false, false, false
  squad.begin_npc(npc)
end

---@param world prowl.World
---@param id prowl.Id
---@return prowl.Npc
function npcs.new(world, id)
  local npc = { world = world, identity = id, key = npcs.key(id) }
  npcs.begin(npc)
  return setmetatable(npc, META)
end

---Empties the world's lists of NPCs. An NPC's slot is its place in them, and in the perception.
---@param world prowl.World
function npcs.clear_roll(world)
  world.npcs, world.by_id, world.wakes, world.removed_count = {}, {}, {}, 0
end

---@param world prowl.World
---@param npc prowl.Npc
---@param wake number when its behaviour is next due
function npcs.enrol(world, npc, wake)
  local slot = #world.npcs + 1
  npc.slot, world.npcs[slot], world.by_id[npc.identity], world.wakes[slot] = slot, npc, npc, wake
end

---@param value any
---@return boolean
function npcs.is_npc(value) return getmetatable(value) == META end

---@param name string
---@param team any
---@param depth? integer
---@return integer
function npcs.team(name, team, depth)
  depth = 1 + (depth or 0)
  return (check.value(name, "team", team, settings.types.team, depth))
end

---Looks up a behaviour that is given as itself or by its name.
---@param name string
---@param world prowl.World
---@param given any
---@return prowl.Behaviour|false behaviour, string|false behaviour_name
function npcs.behaviour(name, world, given)
  if given == nil then return false, false end
  local behaviour = type(given) == "string" and world.behaviours[given] or given
  if type(behaviour) == "string" then
    local known = {}
    for each in next, world.behaviours do
      known[#known + 1] = each
    end
    table.sort(known)
    local remedy = known[1] and 'use "' .. table.concat(known, '", "') .. '"' or "give it one with world:define"
    check.fail(name, ('the world has no behaviour named "%s"; %s'):format(given:sub(1, 40), remedy), 1)
  end
  check.value(name, "behaviour", behaviour, behaviour_options.types.behaviour, 1)
  return behaviour, type(given) == "string" and given or world.names[behaviour] or false
end

---@return prowl.Id
function Npc:id() return self.identity end

---@param ... nil
---@return number x, number y, number z z only in 3D
function Npc:position(...)
  live("npc:position", self, ...)
  return self.agent:position()
end

---@param ... nil
---@return number
function Npc:heading(...)
  live("npc:heading", self, ...)
  return self.agent:heading()
end

---The world's time, in seconds.
---@param ... nil
---@return number
function Npc:time(...) return live("npc:time", self, ...).now end

---In a straight line.
---@param ... number|prowl.Point
---@return number
function Npc:distance_to(...)
  local world = live("npc:distance_to", self)
  return motion.distance(self, point("npc:distance_to", world, ...))
end

---@param ... number|prowl.Point
---@return boolean
function Npc:can_reach(...)
  return motion.can_reach(self, point("npc:can_reach", live("npc:can_reach", self), ...), true)
end

---As math.random, but from the world's seed.
---@param low? integer
---@param high? integer
---@return number
function Npc:random(low, high)
  live("npc:random", self)
  if low == nil and high == nil then return random.share(self.chance) end
  if high == nil then
    low, high = 1, low
  end
  check.that("npc:random", "low", low, space.is_finite(low) and low % 1 == 0, "a whole number")
  check.that("npc:random", "high", high, space.is_finite(high) and high % 1 == 0 and high >= low, "whole, and not less")
  ---@cast low -nil
  ---@cast high -nil
  return random.integer(self.chance, math.floor(low), high)
end

---A point that it can walk to.
---@param radius? number by default, as far as it sees
---@return number x, number y, number z z only in 3D
function Npc:random_point(radius)
  local world = live("npc:random_point", self)
  check.that("npc:random_point", "radius", radius, not radius or space.is_finite(radius) and radius > 0, "positive")
  nearby.near, nearby.radius = space.set(there, self.agent:position()), radius or self.range
  nearby.seed = random.integer(self.chance, 1, 1e9)
  return world.zone:random_point(nearby)
end

---Sends the game an event.
---@param name string
---@param value? any
function Npc:emit(name, value)
  local world = live("npc:emit", self)
  local is_free = type(name) == "string" and not (npcs.RESERVED[name] or self.mod and npcs.RESERVED_FROM_MODS[name])
  check.that("npc:emit", "name", name, is_free, "a name that none of the world's own events has")
  world:post(name, self, value)
end

-- What a walk is up to, whichever behaviour ordered it.
local HELD_UP = { trapped = "trapped", stranded = "stranded", door = "opening a door", link = "waiting for a link" }

---@param ... nil
---@return prowl.Status status
---@return string doing the innermost behaviour that is running, or "idle"
---@return string? detail what that is up to, or why the behaviour ended
function Npc:status(...)
  live("npc:status", self, ...)
  local task = self.task
  local is_reacting = task and task.node.is_reaction and task.status == "success" and not self.fault
  if self.outcome ~= "running" and not is_reacting then return self.outcome, "idle", self.reason or nil end
  local leaf = tree.leaf(task)
  local detail = (leaf.active or leaf.status == "success") and leaf.detail or nil
  return self.outcome,
    leaf.node.kind.name,
    self.driver and HELD_UP[self.agent:waiting() or self.agent:state()] or detail
end

---The whole behaviour as an outline, with what each part last did and why.
---@param ... nil
---@return string
function Npc:explain(...)
  live("npc:explain", self, ...)
  if self.fault then return "stopped: " .. self.reason .. (self.traceback and "\n" .. self.traceback or "") end
  return self.task and table.concat(tree.explain(self.task, "", {}), "\n") or "no behaviour"
end

---@param behaviour prowl.Behaviour|string|nil a behaviour or its name; nil leaves the NPC idle
function Npc:set_behaviour(behaviour)
  local found, name = npcs.behaviour("npc:set_behaviour", live("npc:set_behaviour", self), behaviour)
  brain.when_free(self, function() brain.assign(self, found, name) end)
end

---@class prowl.NpcSettings
---@field team? integer
---@field sight? { radius: number?, angle: number?, height: number?, mode: string? }|false
---@field height? number of its body
---@field visibility? number how easily it is noticed; 1 by default
---@field blind? boolean it sees nothing
---@field ignored? boolean it is not seen or heard
---@field shares? boolean false neither tells its team what it senses nor knows what the team does
---@field squad? string|false the name of its squad, which is made if need be
---@field silenced? boolean it tells nobody anything

---Changes only what is named, within `sight` too.
---@param options prowl.NpcSettings
function Npc:set(options)
  live("npc:set", self)
  local given = check.read("npc:set", options, settings.CHANGES)
  settings.mirror(self)
  settings.read_sight("npc:set", given, not self.sight)
  settings.change(self, given)
  squad.change(self, given)
end

---@param ... nil
function Npc:remove(...)
  local world = live("npc:remove", self, ...)
  brain.when_free(self, function()
    if not pcall(brain.assign, self, false, false) then -- the game may have removed its agent
      self.task, self.outcome = false, "success"
    end
    systems.run("remove", world, self)
    self.removed, world.by_id[self.identity], world.removed_count = true, nil, world.removed_count + 1
    world.perception:remove(self.slot)
    for _, role in ipairs { "explorer", "stalker", "agent" } do
      settings.drop_part(self, role)
    end
  end)
end

return npcs
