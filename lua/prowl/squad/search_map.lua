-- A squad's search: the map of where its target could be, which spreads with time and is cleared by what members see.
-- It starts from news, and never reads where the target is. csrc/include/prowl/tactics.h describes the map itself.
local arguments = require "prowl.world.arguments"
local check = require "prowl.check"
local members = require "prowl.squad.members"
local sections = require "prowl.world.sections"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local systems = require "prowl.world.systems"
local work = require "prowl.world.work"

---@class prowl.World
local World = {}
local search_map = { World = World }

local RADIUS, AREA = 12, 40 -- of a map, in the distance that the searcher sees and its square
local LOOK_SECONDS, ABANDON_SECONDS = 0.25, 15
local LEAST_VISIBILITY = 0.04

-- A search also has its `map`, the id of its `subject`, and the `point` of the news whose time is `squad.lead`.
-- The map waits for its start while `is_pending`, which lasts for as long as a member sees the target.
local TIMES = { began_at = 0, started_at = 0, look_at = 0, post_at = 0, joined_at = 0 }
local SEARCH = { is_seen = false, is_pending = false, speed = 0, radius = 0, area = 0, visibility = 0 }
for field, first in next, TIMES do
  SEARCH[field] = first
end

local function length(value) return math.max(math.min(value, 1e15), 1e-15) end

local function new_search(world)
  local search = { map = world.perception:new_map(), point = {}, is_seen = false }
  for field in next, TIMES do
    search[field] = world.now
  end
  return search
end

---Starts the squad's search from news that is fresher than any it has had, or starts it again.
---@param npc prowl.Npc a member
---@param news prowl.News
---@param speed? number the target's
---@param radius? number
function search_map.start(npc, news, speed, radius)
  local squad, now = npc.member.squad, npc.world.now
  local search = squad.search or new_search(npc.world)
  speed = speed or news.subject.full_speed or news.subject.agent:speed()
  search.speed = length(speed > 0 and speed or math.max(npc.full_speed or npc.agent:speed(), npc.agent:radius()))
  search.area = length(radius and 3 * radius * radius or AREA * npc.range * npc.range)
  search.radius, search.subject = length(radius or RADIUS * npc.range), news.subject.identity
  search.visibility = length(math.max(select(7, npc.world.perception:settings(news.subject.slot)), LEAST_VISIBILITY))
  search.started_at, search.joined_at, search.is_pending = now, now, true
  squad.search, squad.lead, search.look_at = search, news.sensed_at, search.is_seen and search.look_at or now
  space.copy(search.point, news.point)
end

---@param squad table
---@param reason string
function search_map.finish(squad, reason)
  squad.search = false
  members.wake(squad)
  if squad.leader then squad.leader.world:post("search_ended", squad.leader, squad.name, reason) end
end

-- While a member has the target in sight nothing is cleared, or the map would be empty at once.
local function advance(world, squad, search)
  members.drop_bodiless(world, squad)
  local subject, perception = world.by_id[search.subject], world.perception
  if not (subject and squad[1]) or world.now > search.joined_at + ABANDON_SECONDS then
    return search_map.finish(squad, "abandoned")
  end
  search.look_at, search.is_seen = world.now + LOOK_SECONDS, false
  for _, npc in ipairs(squad) do
    local news = senses.news(npc, subject.slot, senses.OWN)
    search.is_seen = search.is_seen or news and news.visible and not npc.silenced or false
  end
  if search.is_seen or search.is_pending and world.work <= 0 then return end
  local map, slot, now, point = search.map, squad.leader.slot, world.now, search.point
  if search.is_pending then
    search.is_pending = false
    perception:start_map(
      map,
      slot,
      now,
      squad.lead,
      search.speed,
      search.radius,
      search.area,
      point[1],
      point[2],
      point[3]
    )
    members.wake(squad)
  end
  for _, npc in ipairs(squad) do
    if not (npc.silenced and squad[2]) then perception:look_at_map(map, npc.slot, now, search.visibility) end
  end
  if perception:spread_map(map, slot, now) == 0 then search_map.finish(squad, "empty") end
  work.spend(world, 0)
end

local function update(world)
  local list = world.squad_list
  for i = #list, 1, -1 do
    local search = list[i].search
    if search and world.now >= search.look_at - 1e-9 then advance(world, list[i], search) end
  end
end

---Where a squad thinks that its target could be: the coordinates and then the chance of each such cell, in a flat list.
---@param name string
---@param list? number[] a table to fill
---@return number[] cells empty while it is not searching
---@return number? spacing between cells
function World:search_map(name, list)
  arguments.world("world:search_map", self)
  local search = members.known_squad("world:search_map", self, name).search
  check.that("world:search_map", "list", list, list == nil or type(list) == "table", "a table to fill")
  list = list or {}
  local count, spacing = 0, nil
  if search and not search.is_pending then
    count, spacing = self.perception:list_map(search.map, list)
  end
  while rawget(list, count + 1) ~= nil do
    count, list[count + 1] = count + 1, nil
  end
  return list, spacing
end

---@param world prowl.World
---@param search table|false
---@return table?
function search_map.save(world, search)
  if not search then return nil end
  local saved = { map = world.perception:encode_map(search.map), subject = search.subject, point = search.point }
  for field in next, SEARCH do
    saved[field] = search[field]
  end
  return saved
end

---Raises if it is damaged.
---@param world prowl.World
---@param saved any
---@return table|false search
function search_map.verify(world, saved)
  if not saved then return false end
  sections.conform(saved, SEARCH, "search")
  for _, field in ipairs { "speed", "radius", "area", "visibility" } do
    sections.need(saved[field] == length(saved[field]), "search")
  end
  saved.map = type(saved.map) == "string" and world.perception:new_map(saved.map)
  sections.need(saved.map and saved.subject ~= nil and sections.is_point(world, saved.point), "search")
  return saved
end

systems.register { name = "squad search", update = update }

return search_map
