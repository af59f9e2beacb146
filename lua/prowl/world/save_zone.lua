-- The zone's part of a world's save: what play has changed in it, and whether the saved NPCs would stand on its ground.
local sections = require "prowl.world.sections"

local save_zone = {}

-- An NPC is in a wall if its centre is, and deep in one by this many of its radii.
local DEEP = 4
-- A patched level may put one NPC or this share of them in a wall, and this share deep. They step out.
local SHARE_IN_WALLS, SHARE_DEEP = 1 / 4, 1 / 10
-- A sample is measured first, and all only if it shows that they may be needed.
local SAMPLE, FEW_OFF_GROUND = 100, 3
local ANOTHER_LEVEL = "the save is of another level: %.0f%% of its NPCs would be off the ground, such as NPC %s at %s"

---@param count integer of NPCs
---@param most? number
---@return integer[] slots
function save_zone.sample(count, most)
  local slots = {}
  most = most or SAMPLE
  for i = 1, math.min(count, most) do
    slots[i] = count > most and i * 7919 % count + 1 or i -- a prime follows no pattern of theirs
  end
  return slots
end

-- Gives how far some agents are from the ground as it was loaded. Checks any changes.
local function measure(world, changes, slots, position_at)
  local points = {}
  for i = 1, #slots do
    local at = (i - 1) * world.dimensions
    points[at + 1], points[at + 2], points[at + 3] = position_at(slots[i])
  end
  local fits, distances = world.zone:restore_changes(changes, { check = true, points = points })
  if not fits then error(distances, 0) end
  return distances
end

---@param world prowl.World
---@param list prowl.Npc[]
---@return table saved
function save_zone.save(world, list)
  local off_ground, count = {}, 0 -- on a link, on ground that play added, or driven
  for _, most in ipairs { SAMPLE, math.huge } do
    local slots = save_zone.sample(#list, most)
    for i, distance in ipairs(measure(world, nil, slots, function(slot) return list[slot].agent:position() end)) do
      if distance > 1e-4 then
        off_ground[slots[i]], count = math.min(distance, 1e30), count + 1
      end
    end
    if count < FEW_OFF_GROUND or #slots == #list then break end
  end
  return { changes = assert(world.zone:encode_changes()), off_ground = off_ground }
end

-- Gives how many of some agents are in walls, how many of those deep, and the deepest.
local function count_in_walls(world, saved, slots, agent_at)
  local in_walls, deep, worst, worst_depth = 0, 0, nil, 0
  local function position_at(slot) return select(5, agent_at(slot)) end
  for i, distance in ipairs(measure(world, saved.changes, slots, position_at)) do
    local was_off, radius, is_on_link = saved.off_ground and saved.off_ground[slots[i]] or 0, agent_at(slots[i])
    local margin = math.max(world.inset, radius)
    local depth = (math.min(distance, 1e30) - was_off - margin) / radius
    if depth > 0 and was_off <= 2 * margin and not (saved.members and is_on_link) then
      in_walls, deep = in_walls + 1, deep + (depth > DEEP and 1 or 0)
      if depth > worst_depth then
        worst, worst_depth = slots[i], depth
      end
    end
  end
  return in_walls, deep, worst
end

---Raises unless the zone would take the changes, and its ground the NPCs.
---@param world prowl.World
---@param saved table
---@param find_agent function as in prowl.SaveInHand
---@param ids prowl.Id[] the NPCs'
function save_zone.verify(world, saved, find_agent, ids)
  sections.conform(saved, saved.members and { members = {} } or { changes = "", off_ground = {} }, "zone")
  local function agent_at(slot) return find_agent(ids[slot]) end
  local in_walls, deep, worst = count_in_walls(world, saved, save_zone.sample(#ids), agent_at)
  if in_walls > 0 and #ids > SAMPLE then
    in_walls, deep, worst = count_in_walls(world, saved, save_zone.sample(#ids, math.huge), agent_at)
  end
  if in_walls <= math.max(1, SHARE_IN_WALLS * #ids) and deep <= SHARE_DEEP * #ids then return end
  ---@cast worst -nil
  local place = ("%.6g, %.6g, %.6g"):sub(1, 6 * world.dimensions - 2):format(select(5, agent_at(worst)))
  error(ANOTHER_LEVEL:format(100 * in_walls / #ids, tostring(ids[worst]), place), 0)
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
