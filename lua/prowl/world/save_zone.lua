-- The zone's part of a world's save: what play has changed in it, and whether the saved NPCs would stand on its ground.
local sections = require "prowl.world.sections"

local save_zone = {}

-- In radii of its body, how much further from the ground than it was an NPC is in a wall, and deep in one.
local IN_A_WALL, DEEP = 1, 4
-- A patched level may put one NPC or this share of them in a wall, and this share deep. They step out.
local SHARE_IN_WALLS, SHARE_DEEP = 1 / 4, 1 / 10
local ANOTHER_LEVEL = "the save is of another level: %d of its %d NPCs would be off this one's ground, as NPC %s at %s"

local function measure(world, bytes, agents)
  local points, size = {}, world.dimensions
  for i = 1, #agents do
    local at = (i - 1) * size
    local x, y, z = agents[i]:position()
    points[at + 1], points[at + 2], points[at + 3] = x, y, z
  end
  local fits, distances = world.zone:restore_changes(bytes, { check = true, points = points })
  if not fits then error(distances, 0) end
  return distances
end

---@param world prowl.World
---@param agents any[] the NPCs'
---@return table saved
function save_zone.save(world, agents)
  local off_ground = {} -- those on a link, say, or that the game drives
  for slot, distance in ipairs(measure(world, nil, agents)) do
    if distance > 1e-4 then off_ground[slot] = distance end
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
    local zone = assert(require("prowl.core").zone.new { vertices = corners, faces = { { 1, 2, 3 } }, plane = world.plane, up = up })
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
  if saved.members then require("prowl.world.save_version_1_zone").verify(world.zone, saved.members) end
  local in_walls, deep, worst, worst_depth = 0, 0, nil, 0
  for slot, distance in ipairs(measure(world, saved.changes, agents)) do
    local agent = agents[slot]
    if distance > world.inset and not (saved.members and agent:state() == "on_link") then
      local depth = (distance - world.inset - (saved.members and 0 or saved.off_ground[slot] or 0)) / agent:radius()
      in_walls, deep = in_walls + (depth > IN_A_WALL and 1 or 0), deep + (depth > DEEP and 1 or 0)
      if depth > worst_depth then
        worst, worst_depth = agent, depth
      end
    end
  end
  if in_walls <= math.max(1, SHARE_IN_WALLS * #agents) and deep <= SHARE_DEEP * #agents then return end
  local place = ("%.6g, %.6g, %.6g"):sub(1, 6 * world.dimensions - 2):format(worst:position())
  error(ANOTHER_LEVEL:format(in_walls, #agents, tostring(worst:id()), place), 0)
end

---@param world prowl.World
---@param saved table which `verify` has passed
function save_zone.restore(world, saved)
  if saved.members then return require("prowl.world.save_version_1_zone").restore(world.zone, saved.members) end
  assert(world.zone:restore_changes(saved.changes))
end

return save_zone
