-- The zone's part of a world's save: what play has changed in it, and whether the saved NPCs would stand on its ground.
local sections = require "prowl.world.sections"

local save_zone = {}

-- An NPC is in a wall if its centre is, and deep in one by this many of its radii.
local DEEP = 4
-- A patched level may put one NPC or this share of them in a wall, and this share deep. They step out.
local SHARE_IN_WALLS, SHARE_DEEP = 1 / 4, 1 / 10
local MOST_MEASURED = 100 -- of more NPCs, a sample tells those shares
local ANOTHER_LEVEL = "the save is of another level: %.0f%% of its NPCs would be off the ground, such as NPC %s at %s"

-- Gives a sample of the agents, and how far each is from the ground as it was loaded. Checks any changes.
local function measure(world, changes, agents)
  local sample, points = {}, {}
  for i = 1, math.min(#agents, MOST_MEASURED) do
    local slot = #agents > MOST_MEASURED and i * 7919 % #agents + 1 or i -- a prime follows no pattern of theirs
    local at = #sample * world.dimensions
    sample[#sample + 1], points[at + 1], points[at + 2], points[at + 3] = agents[slot], agents[slot]:position()
  end
  local fits, distances = world.zone:restore_changes(changes, { check = true, points = points })
  if not fits then error(distances, 0) end
  return sample, distances
end

---@param world prowl.World
---@param agents any[] the NPCs'
---@return table saved
function save_zone.save(world, agents)
  local off_ground = {} -- on a link, on ground that play added, or driven
  for i, distance in ipairs((select(2, measure(world, nil, agents)))) do
    if distance > 1e-4 then off_ground[i] = math.min(distance, 1e30) end
  end
  return { changes = assert(world.zone:encode_changes()), off_ground = off_ground }
end

local empty_zones = {}

---A zone with the same axes and no ground, on which a saved crowd's agents stay exactly where they were.
---@param world prowl.World
---@return prowl.Zone
function save_zone.without_ground(world)
  local axes = world.plane or world.across
  if not empty_zones[axes] then
    local corners = { { 0, 0 }, { 1, 0 }, { 0, 1 } }
    for _, corner in ipairs(world.dimensions == 3 and corners or {}) do
      table.insert(corner, 5 - world.across, 0)
    end
    local up = world.dimensions == 3 and (world.across == 3 and "y" or "z") or nil
    local zone = assert(
      require("prowl.core").zone.new { vertices = corners, faces = { { 1, 2, 3 } }, plane = world.plane, up = up }
    )
    zone:add_obstacle { -1, -1, 4, -1, -1, 4 }
    empty_zones[axes] = zone
  end
  return empty_zones[axes]
end

---Raises unless the zone would take the changes, and its ground the NPCs.
---@param world prowl.World
---@param saved table
---@param agents any[] the NPCs', where they were saved
function save_zone.verify(world, saved, agents)
  sections.conform(saved, saved.members and { members = {} } or { changes = "", off_ground = {} }, "zone")
  local in_walls, deep, worst, worst_depth = 0, 0, agents[1], 0
  local sample, distances = measure(world, saved.changes, agents)
  for i, agent in ipairs(sample) do
    local was_off, margin = saved.off_ground and saved.off_ground[i] or 0, math.max(world.inset, agent:radius())
    local depth = (math.min(distances[i], 1e30) - was_off - margin) / agent:radius()
    if depth > 0 and was_off <= 2 * margin and not (saved.members and agent:state() == "on_link") then
      in_walls, deep = in_walls + 1, deep + (depth > DEEP and 1 or 0)
      if depth > worst_depth then
        worst, worst_depth = agent, depth
      end
    end
  end
  if in_walls <= math.max(1, SHARE_IN_WALLS * #sample) and deep <= SHARE_DEEP * #sample then return end
  local place = ("%.6g, %.6g, %.6g"):sub(1, 6 * world.dimensions - 2):format(worst:position())
  error(ANOTHER_LEVEL:format(100 * in_walls / #sample, tostring(worst:id()), place), 0)
end

---@param world prowl.World
---@param saved table which `verify` has passed
function save_zone.restore(world, saved)
  if saved.members then
    require("prowl.world.save_version_1_zone").restore(world.zone, saved.members)
  else
    assert(world.zone:restore_changes(saved.changes))
  end
end

return save_zone
