-- Finding cover for an NPC's own body.
local motion = require "prowl.behaviour.motion"

local cover = {}
local query, spots = {}, {}

---The spots that the NPC's friends have reserved, in a list that the next call overwrites.
---@param npc prowl.Npc
---@return number[][]
function cover.taken(npc)
  local count = 0
  for _, other in ipairs(npc.world.npcs) do
    local is_taken = other.spot[1] and other ~= npc and not other.removed
    if is_taken and not npc.world.perception:hostile(npc.team, other.team) then
      count, spots[count + 1] = count + 1, other.spot
    end
  end
  for i = #spots, count + 1, -1 do
    spots[i] = nil
  end
  return spots
end

---Uses one of the update's `world.cover_searches`, which the caller should first see are not used up.
---@param npc prowl.Npc
---@param from prowl.Point
---@param threats prowl.Point[]
---@param range number how far to look
---@param distance number wanted from the threats
---@param eye_height? number the threats'; by default the NPC's own
---@param taken? prowl.Point[]
---@return prowl.Path? path the world's own, which the next search overwrites
function cover.find(npc, from, threats, range, distance, eye_height, taken)
  local world, radius = npc.world, npc.agent:radius()
  local height, own_eye_height = world.perception:heights(npc.slot, radius)
  world.cover_searches = world.cover_searches - 1
  query.range, query.distance, query.taken, query.apart = range, distance, taken, taken and 6 * radius
  query.radius, query.height, query.eye_height = radius, height, eye_height or own_eye_height
  query.fog, query.into = world.fog, world.path
  local path = world.zone:find_cover(from, threats, motion.path_options(npc, query))
  world.path, query.fog, query.into, query.taken = path or world.path, nil, nil, nil
  return path
end

return cover
