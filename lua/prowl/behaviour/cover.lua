-- Finding cover for an NPC's own body.
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"
local work = require "prowl.world.work"

local cover = {}
local query, spots = {}, {}
local WEAK = { __mode = "v" } -- so that no crowd is kept alive
local near, blockers = setmetatable({}, WEAK), setmetatable({}, WEAK)

local MOST_BLOCKERS, RECENT_SECONDS = 64, 3
-- Each threat takes its own rays, so past a few the spots that are tried lie further apart than the usual steps.
local FEW_THREATS, STEPS = 4, 20

-- The spots that the NPC's friends have reserved within some distance of a point.
local function list_taken(npc, around, reach)
  local count = 0
  for _, other in ipairs(npc.world.npcs) do
    local is_taken = other.spot[1]
      and other ~= npc
      and not other.removed
      and space.distance(other.spot, around) <= reach
    if is_taken and not npc.world.perception:hostile(npc.team, other.team) then
      count, spots[count + 1] = count + 1, other.spot
    end
  end
  for i = #spots, count + 1, -1 do
    spots[i] = nil
  end
  return spots
end

---The driven agents within some distance, who give way to nobody, in a list that the next call overwrites.
---Of hostiles it has those that the NPC has just had news of.
---@param npc prowl.Npc
---@param range number
---@return userdata[] agents
---@return number berth at which the widest of them touches the NPC
function cover.blockers(npc, range)
  local world, count, berth, radius = npc.world, 0, 0, npc.agent:radius()
  for _, agent in ipairs(world.crowd:near(npc.agent, range, near)) do
    if count < MOST_BLOCKERS and agent:settings(npc.settings).driven and agent ~= npc.agent then
      local other, touch = world.owners[agent], radius + agent:radius()
      local is_known = not other or not world.perception:hostile(npc.team, other.team)
      local news = not is_known and senses.news(npc, other.slot, senses.SURE)
      if is_known or news and world.now - news.sensed_at < RECENT_SECONDS then
        count, blockers[count + 1], berth = count + 1, agent, math.max(berth, touch)
      end
    end
  end
  for i = count + 1, MOST_BLOCKERS do
    blockers[i] = nil
  end
  return blockers, berth
end

---Keeps away from the spots that friends have reserved. It is paid for from the update's work, of which the
---caller should first be granted some.
---@param npc prowl.Npc
---@param from number[]
---@param threats prowl.Point[]
---@param range number how far to look
---@param distance number wanted from the threats
---@param eye_height? number the threats'; by default the NPC's own
---@return prowl.Path? path the world's own, which the next search overwrites
function cover.find(npc, from, threats, range, distance, eye_height)
  local world, radius = npc.world, npc.agent:radius()
  local height, own_eye_height = world.perception:heights(npc.slot, radius)
  local body = npc.agent:settings(npc.settings)
  query.costs, query.keys, query.doors = body.costs, body.keys, body.doors
  query.clearance = world.perception:route_clearance(npc.slot)
  query.range, query.distance, query.apart = range, distance, 6 * radius
  query.spacing = #threats > FEW_THREATS and range / STEPS * math.sqrt((#threats / FEW_THREATS + 1) / 2) or nil
  query.taken = list_taken(npc, from, range + math.max(distance / 2, query.apart) + world.inset + radius)
  query.radius, query.height, query.eye_height = radius, height, eye_height or own_eye_height
  query.fog, query.into, query.avoid, query.berth = world.fog, world.path, cover.blockers(npc, npc.range)
  local path = world.zone:find_cover(from, threats, query)
  work.spend(world, #world.npcs / 4)
  world.path, query.fog, query.into = path or world.path, nil, nil
  return path
end

return cover
