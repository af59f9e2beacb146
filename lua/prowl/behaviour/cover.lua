-- Finding cover for an NPC's own body.
local motion = require "prowl.behaviour.motion"

local cover = {}
local query = {}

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
