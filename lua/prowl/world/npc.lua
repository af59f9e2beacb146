-- An NPC: an agent with senses, a memory and a behaviour. mod/sandbox.lua lists which of its methods a mod gets.
local arguments = require "prowl.world.arguments"
local brain = require "prowl.world.brain"
local check = require "prowl.check"
local motion = require "prowl.behaviour.motion"
local random = require "prowl.world.random"
local script_calls = require "prowl.behaviour.script_calls"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local target = require "prowl.world.target"
local tree = require "prowl.behaviour.tree"

---@class prowl.Npc
---@field team integer
---@field memory table plain data, which is saved
---@field data any the game's own, which is not
---@field agent any
---@field explorer any with a fog and sight
---@field stalker any with a fog
---@field world prowl.World
---@field [string] any
local Npc = {}

local META, live, point = arguments.npc_meta, arguments.live, arguments.point
local npcs = { methods = Npc, meta = META, MOST_TEAMS = 64 }
META.__index = Npc

---The methods that a mod must not have.
npcs.HOST_ONLY = { set = true, set_behaviour = true, remove = true }

local there, nearby = {}, {}

---The first values of the fields that are saved as they are. A table among them is a point, or empty.
npcs.STATE = {
  team = 1,
  range = 1, -- how far it sees, or else a distance to suit its size
  blind = false,
  ignored = false,
  alarm = 0,
  alarm_at = 0,
  retarget_at = 0,
  focus_visible = false,
  noises = 0,
  noise = {},
  noise_at = 0,
  order = "none",
  goal = {},
  spot = {}, -- where it means to hide
  claim = 0, -- the place that it means to look at
}

local RESERVED = "arrived unreachable stuck link_entered link_left revealed concealed spotted lost heard caught "
  .. "waypoint tagged script_error script_restarted"

---Tells the id 1 from the id "1".
---@param id prowl.Id
---@return string
function npcs.key(id) return type(id) == "number" and ("#%.0f"):format(id) or "'" .. id end

---@param world prowl.World
---@param id prowl.Id
---@return prowl.Npc
function npcs.new(world, id)
  local npc = { world = world, identity = id, key = npcs.key(id), sees = {}, in_view = {}, settings = {} }
  for field, value in next, npcs.STATE do
    rawset(npc, field, type(value) == "table" and {} or value)
  end
  -- A missing field would cost a second look-up, among the methods.
  for field in ("removed later mod driver full_speed focus lost noise_source sight task"):gmatch "%S+" do
    rawset(npc, field, false)
  end
  return setmetatable(npc, META)
end

---Empties the world's lists of NPCs. What each update reads of every NPC is in arrays by slot, which are quick to scan.
---@param world prowl.World
function npcs.clear_roll(world)
  world.npcs, world.by_id, world.has_removed = {}, {}, false
  world.wakes, world.glimpses, world.watching = {}, {}, {}
end

---@param world prowl.World
---@param npc prowl.Npc
---@param wake number when its behaviour is next due
function npcs.enrol(world, npc, wake)
  local slot = #world.npcs + 1
  npc.slot, world.npcs[slot], world.by_id[npc.identity] = slot, npc, npc
  world.wakes[slot], world.glimpses[slot], world.watching[slot] = wake, 0, true
end

---@param value any
---@return boolean
function npcs.is_npc(value) return getmetatable(value) == META end

---@param name string
---@param team any
---@param depth? integer
---@return integer
function npcs.team(name, team, depth)
  local is_team = type(team) == "number" and team % 1 == 0 and team >= 1 and team <= npcs.MOST_TEAMS
  check.that(name, "team", team, is_team, "a whole number from 1 to " .. npcs.MOST_TEAMS, 1 + (depth or 0))
  return math.floor(team)
end

---Looks up a behaviour that is given as itself or by its name.
---@param name string
---@param world prowl.World
---@param given any
---@return prowl.Behaviour|false behaviour, string|false behaviour_name
function npcs.behaviour(name, world, given)
  if given == nil then return false, false end
  local behaviour = type(given) == "string" and world.behaviours[given] or given
  check.that(name, "behaviour", given, tree.node(behaviour), "a behaviour, or a name in the world's behaviours", 1)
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
function Npc:can_see(...) return senses.can_see(self, point("npc:can_see", live("npc:can_see", self), ...)) end

---@param ... number|prowl.Point
---@return boolean
function Npc:can_reach(...) return motion.can_reach(self, point("npc:can_reach", live("npc:can_reach", self), ...)) end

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

local function snapshot(into, place, id, age)
  space.copy(into, place)
  into.x, into.y, into.z, into.id, into.age = place[1], place[2], place[3], id, age
  return into
end

local function describe(into, contact, now)
  into.team, into.visible = contact.subject.team, contact.visible
  into.heading = contact.seen_at == contact.sensed_at and contact.heading or nil
  return snapshot(into, contact.point, contact.subject.identity, now - contact.sensed_at)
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
  local world, contact = live("npc:target", self), target.of(self)
  return contact and describe(own_table("npc:target", self, into), contact, world.now)
end

---The last noise that it heard. Without `into`, each call fills the same table.
---@param into? table
---@return prowl.Snapshot?
function Npc:heard(into)
  local world, noise = live("npc:heard", self), senses.noise(self)
  return noise
    and snapshot(own_table("npc:heard", self, into), noise, self.noise_source or nil, world.now - self.noise_at)
end

---Every hostile that its team knows of.
---@param list? prowl.Snapshot[] a list to fill, whose tables are used again
---@return prowl.Snapshot[]
function Npc:contacts(list)
  local world, contacts = live("npc:contacts", self), self.side.contacts
  check.that("npc:contacts", "list", list, list == nil or type(list) == "table", "a table to fill")
  list = list or {}
  local i = 1
  -- The length of a table with gaps may be anything, so it is cleared up to the first.
  while contacts[i] or rawget(list, i) ~= nil do
    list[i] = contacts[i] and describe(type(list[i]) == "table" and list[i] or {}, contacts[i], world.now)
    i = i + 1
  end
  return list
end

---From 0 to 1.
---@param ... nil
---@return number
function Npc:suspicion(...)
  live("npc:suspicion", self, ...)
  return senses.suspicion(self)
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
  local is_free = type(name) == "string" and not (" " .. RESERVED .. " "):find(" " .. name .. " ", 1, true)
  check.that("npc:emit", "name", name, is_free, "a name that none of the world's own events has")
  world:post(name, self, value)
end

---@param ... nil
---@return prowl.Status status
---@return string doing the innermost behaviour that is running, or "idle"
---@return string? detail what that is up to, or why the behaviour ended
function Npc:status(...)
  live("npc:status", self, ...)
  if self.outcome ~= "running" then return self.outcome, "idle", self.reason or nil end
  local leaf = tree.leaf(self.task)
  return "running", leaf.node.kind.name, leaf.active and leaf.detail or nil
end

---The whole behaviour as an outline, with what each part last did and why.
---@param ... nil
---@return string
function Npc:explain(...)
  live("npc:explain", self, ...)
  if self.fault then return "stopped: " .. self.reason end
  return self.task and table.concat(tree.explain(self.task, "", {}), "\n") or "no behaviour"
end

for name, method in next, script_calls do
  Npc[name] = method
end

---@param given prowl.Behaviour|string|nil a behaviour or its name; nil leaves the NPC idle
function Npc:set_behaviour(given)
  local behaviour, name = npcs.behaviour("npc:set_behaviour", live("npc:set_behaviour", self), given)
  brain.when_free(self, function() brain.assign(self, behaviour, name) end)
end

---A blind NPC sees nothing. An ignored one is never seen or heard.
---@param options { team: integer?, blind: boolean?, ignored: boolean? }
function Npc:set(options)
  local world = live("npc:set", self)
  options = check.options("npc:set", options, { "team", "blind", "ignored" })
  local team = options.team == nil and self.team or npcs.team("npc:set", options.team)
  for _, key in ipairs { "blind", "ignored" } do
    check.that("npc:set", key, options[key], options[key] == nil or type(options[key]) == "boolean", "a boolean")
  end
  if options.blind ~= nil then self.blind = options.blind end
  if options.ignored ~= nil then self.ignored = options.ignored end
  if team ~= self.team then
    self.team, self.side, self.sees, self.focus, self.lost = team, senses.side(world, team), {}, false, false
  end
  if self.explorer then self.explorer:set { team = team, radius = self.blind and 0 or self.sight.radius } end
  if self.stalker then self.stalker:set { team = team } end
  senses.review(world, self)
end

---@param ... nil
function Npc:remove(...)
  local world = live("npc:remove", self, ...)
  brain.when_free(self, function()
    brain.assign(self, false, false)
    self.removed, world.by_id[self.identity], world.has_removed = true, nil, true
    senses.review(world, self)
    for _, part in ipairs { "explorer", "stalker", "agent" } do
      if self[part] then
        world.owners[self[part]] = nil
        self[part]:remove()
      end
    end
  end)
end

return npcs
