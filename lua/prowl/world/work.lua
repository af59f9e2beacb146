-- The work that an update may spend on slow choices, such as of cover or of a place to search. It is counted in the
-- units of a search's budget. The zone counts its own, and behaviours add what they do in Lua.
--
-- Once it is used up the others wait, and the first of those is the first to be served in the next update.
local work = {}

local A_SECOND, SHARE_OF_PLANNING, LEAST_SHARE = 240000, 1 / 2, 1 / 4

---What an update may overdraw on choices that cannot wait.
work.OVERDRAFT = 8000

---@param world prowl.World
---@param dt number
---@param planned number the work that the crowd has done in this update, which leaves less for behaviours
function work.begin(world, dt, planned)
  local whole = dt * A_SECOND
  world.work = math.ceil(math.max(whole - planned * SHARE_OF_PLANNING, whole * LEAST_SHARE))
  world.zone_work = world.perception:zone_work()
  world.first_served, world.first_refused = world.first_refused or 1, false
end

---Takes off an amount, and what the zone has done since the last call.
---@param world prowl.World
---@param amount number
function work.spend(world, amount)
  local total = world.perception:zone_work()
  world.work, world.zone_work = world.work - amount - (total - world.zone_work), total
end

---Whether an NPC may begin something slow. If not, it is woken to ask again at the next update.
---@param npc prowl.Npc
---@return boolean
function work.is_granted(npc)
  local world = npc.world
  local has_turn = npc.slot >= world.first_served
  if has_turn and world.work > 0 then return true end
  world.wakes[npc.slot], world.first_refused = 0, world.first_refused or has_turn and npc.slot
  return false
end

return work
