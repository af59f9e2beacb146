-- Which of its team's contacts matters most to an NPC.
local space = require "prowl.world.space"

local target = {}
local here = {}

local RETARGET_SECONDS = 0.25

-- One in sight comes before one that is not; then the nearer, or the one with the fresher news.
local function better(best, least, contact)
  if not contact or not contact.known then return best, least end
  local measure = contact.visible and space.distance(here, contact.point) or -contact.sensed_at
  local wins = not best or contact.visible and not best.visible
  if not wins and contact.visible == best.visible then
    wins = measure < least or measure == least and contact.subject.slot < best.subject.slot
  end
  if wins then return contact, measure end
  return best, least
end

-- The order changes little between updates, which suits an insertion sort. It fills another list, since a mod that
-- asks for its target may be stopped halfway.
local function sort_shown(side)
  local shown, sorted = side.shown, side.spare or {}
  for i = 1, #shown do
    local contact, at = shown[i], i
    while at > 1 and sorted[at - 1].point[1] > contact.point[1] do
      sorted[at], at = sorted[at - 1], at - 1
    end
    sorted[at] = contact
  end
  for i = #sorted, #shown + 1, -1 do
    sorted[i] = nil
  end
  side.spare = false
  side.shown = sorted
  side.spare = shown
end

-- The part of the work that a whole team shares: `shown` is put in order of x, or else the `latest` contact is found.
local function arrange(side)
  local latest, least
  if side.shown[1] then
    sort_shown(side)
  else
    for _, contact in ipairs(side.contacts) do
      latest, least = better(latest, least, contact)
    end
  end
  side.latest = latest or false
  side.is_arranged = true
end

-- Looks both ways from the NPC's own x, until x alone puts the rest too far away.
local function best_shown(shown)
  local x, low, high, best, least = here[1], 1, #shown, nil, nil
  while low <= high do
    local middle = math.floor((low + high) / 2)
    if shown[middle].point[1] < x then
      low = middle + 1
    else
      high = middle - 1
    end
  end
  while shown[low] or shown[high] do
    local right = shown[low] and shown[low].point[1] - x or math.huge
    local left = shown[high] and x - shown[high].point[1] or math.huge
    if best and best.visible and right > least and left > least then break end
    if shown[low] and right <= left then
      low, best, least = low + 1, better(best, least, shown[low])
    else
      high, best, least = high - 1, better(best, least, shown[high])
    end
  end
  return best
end

---The contact that matters most: the nearest that the NPC sees, or else that its team sees, or else the latest.
---Asking changes no later answer, so a game may ask at will and still repeat exactly.
---@param npc prowl.Npc
---@return table? contact
function target.of(npc)
  local side, world = npc.side, npc.world
  if not side.contacts[1] then return nil end
  local held = npc.focus
  if held and held.known and held.visible == npc.focus_visible and world.now < npc.retarget_at then return held end
  local best, least
  space.set(here, npc.agent:position())
  for _, other in ipairs(npc.sees) do
    best, least = better(best, least, side.records[other])
  end
  if not best then
    if not side.is_arranged then arrange(side) end
    best = side.latest or best_shown(side.shown)
  end
  if world.thinking == npc and best then
    npc.focus, npc.focus_visible, npc.retarget_at = best, best.visible, world.now + RETARGET_SECONDS
  end
  return best
end

return target
