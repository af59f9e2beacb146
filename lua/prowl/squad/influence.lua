-- Influence maps. A map is a list of sources, each of which falls off with distance and may fade with time.
-- The game's maps are everybody's. What an NPC adds, only its own team feels.
local arguments = require "prowl.world.arguments"
local check = require "prowl.check"
local sections = require "prowl.world.sections"
local space = require "prowl.world.space"
local values = require "prowl.squad.values"

---@class prowl.World
local World = {}
---@class prowl.Npc
local Npc = {}
local influence = { World = World, Npc = Npc }

-- `world.influences[team or 0][name]` is a flat list of sources: x, y, z, radius, strength, time and life.
local SIZE, MOST_SOURCES, MOST_MAPS_OF_A_TEAM = 7, 256, 32
local NONE, given = {}, {}

---@class prowl.InfluenceOptions
---@field radius number
---@field strength? number at the middle
---@field fade? number the seconds in which it fades to nothing

local OPTIONS = check.schema "radius:length! strength:number fade:length"

local function sum(map, now, point)
  local total, x, y, z = 0.0, point[1], point[2], point[3] or 0
  for at = 0, #map - 1, SIZE do
    local across, along, up, radius = x - map[at + 1], y - map[at + 2], z - map[at + 3], map[at + 4]
    local squared = across * across + along * along + up * up
    if squared < radius * radius then
      total = total
        + map[at + 5] * (1 - math.sqrt(squared) / radius) * math.max(1 - (now - map[at + 6]) / map[at + 7], 0)
    end
  end
  return total
end

---@param world prowl.World
---@param team integer
---@param name string
---@param point number[]
---@return number
function influence.at(world, team, name, point)
  local common, own = world.influences[0] or NONE, team > 0 and world.influences[team] or NONE
  return sum(common[name] or NONE, world.now, point) + sum(own[name] or NONE, world.now, point)
end

-- A source takes the place of one that has faded, or in a full map of the oldest.
local function add(world, team, name, point)
  world.influences[team] = world.influences[team] or {}
  local map = world.influences[team][name] or {}
  local place, oldest = #map, 0
  for at = #map - SIZE, 0, -SIZE do
    if world.now >= map[at + 6] + map[at + 7] then place = at end
    if map[at + 6] <= map[oldest + 6] then oldest = at end
  end
  place = place < MOST_SOURCES * SIZE and place or oldest
  map[place + 1], map[place + 2], map[place + 3], map[place + 4] = point[1], point[2], point[3] or 0, given.radius + 0.0
  map[place + 5], map[place + 6], map[place + 7] = given.strength or 1, world.now, given.fade or math.huge
  world.influences[team][name] = map
end

---@param name string the map's
---@param point prowl.Point
---@param options prowl.InfluenceOptions
function World:add_influence(name, point, options)
  local caller = "world:add_influence"
  arguments.world(caller, self)
  point = arguments.point(caller, self, point)
  check.read(caller, options, OPTIONS, 0, given)
  add(self, 0, values.name(caller, "name", name), point)
end

---Empties a map, for every team.
---@param name string
function World:clear_influence(name)
  arguments.world("world:clear_influence", self)
  values.name("world:clear_influence", "name", name)
  for _, maps in next, self.influences do
    maps[name] = nil
  end
end

---@param name string the map's
---@param point prowl.Point
---@param options prowl.InfluenceOptions
function Npc:add_influence(name, point, options)
  local caller = "npc:add_influence"
  local world = arguments.live(caller, self)
  local maps = world.influences[self.team] or NONE
  if not maps[values.name(caller, "name", name)] and values.count(maps) >= MOST_MAPS_OF_A_TEAM then
    check.fail(caller, ("a team may have at most %d maps"):format(MOST_MAPS_OF_A_TEAM))
  end
  point = arguments.point(caller, world, point)
  check.read(caller, options, OPTIONS, 0, given)
  add(world, self.team, name, point)
end

---The sum of the game's sources and its team's.
---@param name string the map's
---@param point prowl.Point
---@return number
function Npc:influence(name, point)
  local world = arguments.live("npc:influence", self)
  name = values.name("npc:influence", "name", name)
  return influence.at(world, self.team, name, arguments.point("npc:influence", world, point))
end

local function verify(_, saved)
  sections.need(type(saved or NONE) == "table", "influence")
  for _, maps in next, saved or NONE do
    sections.need(type(maps) == "table", "influence")
    for _, map in next, maps do
      sections.need(type(map) == "table" and #map % SIZE == 0, "influence")
      for i = 1, #map do
        sections.need(space.is_finite(map[i]) or i % SIZE == 0 and map[i] == math.huge, "influence")
        map[i] = map[i] + 0.0
      end
    end
  end
end

sections.register {
  name = "influence",
  save = function(world) return next(world.influences) and world.influences end,
  check = verify,
  restore = function(world, saved) world.influences = saved or {} end,
}

return influence
