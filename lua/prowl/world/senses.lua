-- What NPCs know. This is the one file that reads a hostile's true position, and only while that is in sight.
-- Each team has a side, which lists its contacts: the hostiles that it has seen or heard and not yet forgotten.
-- Those that are in sight are also in `shown`, and only they are looked at in every update.
-- Whatever changes either list, or a contact's news, clears the side's `is_arranged`, for target.lua.
local space = require "prowl.world.space"

local senses = {}
local here, there, hearing = {}, {}, {}

local REVIEWS_A_SECOND = 4 -- of contacts that are out of sight
local MARKER_GRACE = 1.5 -- a hostile is last seen at a place in view, which must not count as seen empty at once
local NOISE_SUSPICION = 0.5
local NOBODY = {}

---What a team knows of one hostile. `point` is the latest news; `seen` is where it was last seen.
---@class prowl.Contact
senses.CONTACT = {
  known = false,
  visible = false,
  lit = false, -- the fog shows it to the team
  radius = 0,
  heading = 0,
  sensed_at = 0,
  seen_at = -math.huge,
  shown_at = 0, -- when it came into sight
  empty_at = math.huge, -- when the place where it was last seen was seen empty
}

---@param world prowl.World
---@param team integer
---@return table side
function senses.side(world, team)
  for missing = #world.sides + 1, team do
    world.sides[missing] =
      { team = missing, contacts = {}, shown = {}, records = {}, friends = {}, swept = {}, lost = false }
  end
  return world.sides[team]
end

---@param world prowl.World
---@param team integer
---@param other integer
---@return boolean
function senses.is_hostile(world, team, other)
  local side = world.sides[team]
  return team ~= other and not (side and side.friends[other])
end

---A side's record of an NPC, known or not. Records are reused, so that sightings make no garbage.
---@param side table
---@param subject prowl.Npc
---@return table contact
function senses.blank(side, subject)
  side.records[subject] = side.records[subject]
    or { subject = subject, point = {}, seen = {}, stamp = -1, listed = false }
  return side.records[subject]
end

---A side's contact with an NPC, which this makes known.
---@param side table
---@param subject prowl.Npc
---@return table contact
function senses.record(side, subject)
  local contact = side.records[subject] or senses.blank(side, subject)
  if contact.known then return contact end
  for field, value in next, senses.CONTACT do
    contact[field] = value
  end
  contact.known, contact.radius = true, subject.agent:radius()
  side.contacts[#side.contacts + 1] = contact
  for _, npc in ipairs(side.contacts[2] and NOBODY or subject.world.npcs) do -- the first alarm wakes the team
    if npc.side == side then npc.world.wakes[npc.slot] = 0 end
  end
  return contact
end

---@param side table
---@param contact table
function senses.show(side, contact)
  if not contact.listed then side.shown[#side.shown + 1] = contact end
  contact.listed, side.is_arranged = true, false
end

---@param npc prowl.Npc
---@param subject prowl.Npc
---@return table? contact
function senses.contact(npc, subject)
  local contact = npc.side.records[subject]
  return contact and contact.known and contact or nil
end

local function matters(world, team, npc) return not npc.ignored and senses.is_hostile(world, team, npc.team) end

---Notes whether the fog shows an NPC to a team, as it may through another explorer, shared sight or a reveal.
---@param world prowl.World
---@param subject prowl.Npc
---@param team integer
---@param lit boolean
function senses.light(world, subject, team, lit)
  local side = senses.side(world, team)
  if lit and matters(world, team, subject) then
    local contact = senses.record(side, subject)
    senses.show(side, contact)
    contact.lit = true
    contact.sensed_at = world.now
    space.set(contact.point, subject.agent:position())
  elseif side.records[subject] then
    side.records[subject].lit = false
  end
end

local function remove_from(list, item)
  for i = #list, 1, -1 do
    if list[i] == item then table.remove(list, i) end
  end
end

---Brings every side up to date with an NPC that was removed, or whose standing changed.
---@param world prowl.World
---@param subject prowl.Npc
function senses.review(world, subject)
  for team, side in ipairs(world.sides) do
    local contact = side.records[subject]
    if not subject.removed and matters(world, team, subject) then
      if subject.stalker then senses.light(world, subject, team, subject.stalker:is_visible(team)) end
    elseif contact then
      remove_from(side.contacts, contact)
      remove_from(side.shown, contact)
      contact.known, contact.visible, side.records[subject] = false, false, nil
      side.is_arranged = false
    end
  end
end

---@param world prowl.World
---@param from prowl.Point
---@param to prowl.Point
---@return boolean
function senses.line_of_sight(world, from, to)
  if world.fog then return world.fog:line_of_sight(from, to) end
  return world.zone:can_walk(from, to)
end

---@param npc prowl.Npc
---@param point number[]
---@return boolean
function senses.can_see(npc, point)
  local sight = npc.sight
  if not sight or npc.blind then return false end
  if npc.explorer then return npc.explorer:can_see(point) end
  local distance = space.distance(space.set(here, npc.agent:position()), point)
  if distance > sight.radius then return false end
  local turn = distance > 0 and space.angle_between(npc.agent:heading(), space.heading(npc.world, here, point)) or 0
  return 2 * turn <= (sight.angle or math.huge) and npc.world.zone:can_walk(here, point)
end

---From 0 to 1.
---@param npc prowl.Npc
---@return number
function senses.suspicion(npc) return math.max(npc.alarm - (npc.world.now - npc.alarm_at) / npc.world.calm, 0) end

local function alarm(npc, rise, since)
  local before = math.max(npc.alarm - math.max(since - npc.alarm_at, 0) / npc.world.calm, 0)
  npc.alarm, npc.alarm_at = math.min(before + rise, 1), npc.world.now
end

local function glimpse(world, npc, other)
  if not (npc and other) or npc.blind or other.ignored or npc.side.friends[other.team] then return end
  local glimpses, slot = world.glimpses, npc.slot
  local count = glimpses[slot] + 1
  glimpses[slot], npc.in_view[count] = count, other
end

-- Fills each NPC's `in_view` with the hostiles that it sees for itself.
local function look(world)
  if world.fog then
    local sightings, owners = world.fog:sightings(world.sightings), world.owners
    for i = 1, #sightings, 2 do
      glimpse(world, owners[sightings[i]], owners[sightings[i + 1]])
    end
    return
  end
  for _, other in ipairs(world.npcs) do
    space.set(there, other.agent:position())
    for _, npc in ipairs(world.npcs) do
      if npc.team ~= other.team and senses.can_see(npc, there) then glimpse(world, npc, other) end
    end
  end
end

-- Replaces `npc.sees` with what is now in view, and reports who came and went.
local function compare(world, npc, count)
  local sees, in_view, was, is = npc.sees, npc.in_view, world.marks + 1, world.marks + 2
  world.marks, world.wakes[npc.slot] = is, 0
  for i = 1, #sees do
    sees[i].mark = was
  end
  for i = 1, count do
    if in_view[i].mark ~= was then
      world:post("spotted", npc, in_view[i])
      npc.retarget_at = 0
    end
    in_view[i].mark = is
  end
  for i = 1, math.max(#sees, count) do
    if sees[i] and sees[i].mark == was then
      world:post("lost", npc, sees[i])
      npc.lost, npc.retarget_at = npc.side.records[sees[i]] or false, 0
    end
    sees[i] = i <= count and in_view[i] or nil
  end
end

local function watch(world, npc, count, dt)
  local sees, in_view, side = npc.sees, npc.in_view, npc.side
  local changed = count ~= #sees
  for i = 1, count do
    changed = changed or sees[i] ~= in_view[i]
    local contact = side.records[in_view[i]]
    if not (contact and contact.listed) then
      contact = senses.record(side, in_view[i])
      senses.show(side, contact)
    end
    contact.stamp = world.updates
  end
  if changed then compare(world, npc, count) end
  if count == 0 then return end
  if npc.alarm == 1 and npc.alarm_at > world.now - 1.5 * dt then
    npc.alarm_at = world.now
    return
  end
  -- At the edge of sight it takes `notice` seconds to be sure, and close up a third of that.
  local distance = space.distance(space.set(here, npc.agent:position()), space.set(there, sees[1].agent:position()))
  alarm(npc, dt / world.notice * (3 - 2 * math.min(distance / npc.range, 1)), world.now - dt)
end

local function is_seen_by(world, team, point)
  if world.fog then return world.fog:state_at(point, team) == "visible" end
  for _, npc in ipairs(world.npcs) do
    if npc.team == team and senses.can_see(npc, point) then return true end
  end
  return false
end

-- Keeps the items of a list for which `keeps(world, side, item)` holds.
local function filter(world, side, list, keeps)
  local kept = 0
  for i = 1, #list do
    local item = list[i]
    list[i] = nil
    if keeps(world, side, item) then
      kept = kept + 1
      list[kept] = item
    end
  end
end

local function is_still_shown(world, side, contact)
  local now, agent, point, seen = world.now, contact.subject.agent, contact.point, contact.seen
  if not contact.lit and contact.stamp ~= world.updates then
    -- Of several that are lost at once, the team's lead is the first that was spawned.
    if contact.visible and (side.lost_in ~= world.updates or contact.subject.slot < side.lost.subject.slot) then
      side.lost, side.lost_in = contact, world.updates
    end
    contact.visible, contact.listed = false, false
    return false
  end
  if not contact.visible then
    contact.visible, contact.shown_at, contact.empty_at, contact.radius = true, now, math.huge, agent:radius()
  end
  local x, y, z = agent:position()
  point[1], point[2], point[3], seen[1], seen[2], seen[3] = x, y, z, x, y, z
  contact.heading, contact.seen_at, contact.sensed_at = agent:heading(), now, now
  return true
end

local function is_still_known(world, side, contact)
  if contact.listed then return true end
  local now = world.now
  contact.known = now - contact.sensed_at <= world.forget
  if contact.empty_at > now and contact.seen_at >= 0 and now - contact.seen_at > MARKER_GRACE then
    if is_seen_by(world, side.team, contact.seen) then contact.empty_at = now end
  end
  return contact.known
end

---@param world prowl.World
---@param dt number
function senses.update(world, dt)
  local glimpses, watching = world.glimpses, world.watching
  look(world)
  for slot = 1, #glimpses do
    local count = glimpses[slot]
    if count > 0 or watching[slot] then
      glimpses[slot], watching[slot] = 0, count > 0
      watch(world, world.npcs[slot], count, dt)
    end
  end
  local reviews = math.floor(world.now * REVIEWS_A_SECOND) > math.floor((world.now - dt) * REVIEWS_A_SECOND)
  for _, side in ipairs(world.sides) do
    filter(world, side, side.shown, is_still_shown)
    if reviews then filter(world, side, side.contacts, is_still_known) end
    side.is_arranged = false
  end
end

---@param npc prowl.Npc
---@return number[]? point of the last noise, unless that is forgotten
function senses.noise(npc)
  return npc.noises > 0 and npc.world.now - npc.noise_at <= npc.world.forget and npc.noise or nil
end

---Tells a team where an NPC is said to be.
---@param world prowl.World
---@param team integer
---@param subject prowl.Npc
---@param point number[]
function senses.report(world, team, subject, point)
  if not matters(world, team, subject) then return end
  local side = senses.side(world, team)
  local contact = senses.record(side, subject)
  if contact.visible then return end
  contact.sensed_at, side.is_arranged = world.now, false
  space.copy(contact.point, point)
end

---@param world prowl.World
---@param point number[] on the mesh
---@param radius number
---@param source? prowl.Npc
function senses.spread_noise(world, point, radius, source)
  for _, npc in ipairs(world.npcs) do
    local listens = not npc.removed and (not source or matters(world, npc.team, source))
    if listens and space.distance(space.set(here, npc.agent:position()), point) <= radius then
      hearing.into = world.path
      local path = world.zone:find_path(point, here, hearing)
      world.path, hearing.into = path or world.path, nil
      if path and path:length() <= radius then
        npc.noises, npc.noise_at, npc.noise_source = npc.noises + 1, world.now, source and source.identity or false
        space.copy(npc.noise, point)
        world.wakes[npc.slot] = 0
        alarm(npc, NOISE_SUSPICION, world.now)
        if source then senses.report(world, npc.team, source, point) end
        world:post("heard", npc, source)
      end
    end
  end
end

return senses
