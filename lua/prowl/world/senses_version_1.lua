-- Turns the teams, contacts and suspicion of a version 1 save into the row of numbers that a perception decodes, in the
-- order of csrc/sense/perception/save.c. The decoder checks every number.
local core = require "prowl.core"
local sections = require "prowl.world.sections"
local settings = require "prowl.world.settings"

local NEVER, NOBODY = -math.huge, -1

local function add(row, ...)
  for i = 1, select("#", ...) do
    local value = select(i, ...)
    if type(value) == "boolean" then value = value and 1 or 0 end
    sections.need(type(value) == "number", "senses")
    row[#row + 1] = value
  end
end

local function add_point(row, point)
  local across = row.world.across
  add(row, point[1], point[across], row.world.dimensions == 3 and point[5 - across] or 0)
end

local function add_trace(row, contact)
  add_point(row, contact.point)
  add(row, core.math.direction(contact.heading))
  add(row, contact.sensed_at, contact.seen_at, NEVER)
end

local function find_contact(side, id)
  for _, contact in ipairs(side.contacts) do
    if contact.id == id then return contact end
  end
end

-- An NPC had one level of suspicion. It goes to those that it sees, or else the one it lost, or else nobody.
local function add_records(row, npc, side, now)
  local level, records = math.max(npc.alarm - (now - npc.alarm_at) / row.world.calm, 0), {}
  for _, id in ipairs(npc.sees) do
    local contact = find_contact(side, id)
    records[#records + 1] = contact and { body = row.bodies[id], contact = contact, visible = true, level = level }
  end
  local lost = find_contact(side, npc.lost)
  for _, record in ipairs(records) do
    if record.contact == lost then lost = nil end
  end
  if lost or level > 0 and not records[1] then
    local trace = lost or { point = { 0, 0, 0 }, heading = 0, sensed_at = now, seen_at = NEVER }
    local body = lost and row.bodies[lost.id] or NOBODY
    records[#records + 1] = { body = body, contact = trace, visible = false, level = records[1] and 0 or level }
  end
  table.sort(records, function(a, b) return a.body < b.body end)
  add(row, #records)
  for _, record in ipairs(records) do
    local stage = record.level == 1 and record.visible and 3
      or record.level >= 0.6 and 2
      or record.level >= 0.2 and 1
      or 0
    add(row, record.body, stage, record.level, now, 0)
    add_trace(row, record.contact)
    add(row, record.visible)
    if record.visible then add(row, 1, record.level == 1) end
  end
end

local function add_body(row, npc, side, now, _, _, facing_x, facing_y, ...)
  local sight = npc.sight or { radius = 0 }
  add(row, npc.team - 1, sight.radius, sight.angle or (2 * math.pi), sight.height or -1, sight.mode == "circular")
  add(row, -1, 1, npc.blind, npc.ignored, true, false)
  add_point(row, { ... })
  add(row, facing_x, facing_y)
  add(row, now, now, -1, row.bodies[npc.lost or false] or NOBODY, npc.claim - 1, 0, npc.noises)
  if npc.noises > 0 then
    add(row, npc.noise_at)
    add_point(row, npc.noise)
    add_point(row, npc.noise)
    add(row, 1, false, row.bodies[npc.noise_source or false] or NOBODY)
  end
  add_records(row, npc, side, now)
end

local function add_team(row, side, landmarks)
  local halves = { 0, 0 }
  for other = 1, settings.MOST_TEAMS do
    local half = other <= 32 and 1 or 2
    if side.friends[other] then halves[half] = halves[half] + 2 ^ ((other - 1) % 32) end
  end
  add(row, halves[1], halves[2], row.bodies[side.lost or false] or NOBODY, #side.contacts)
  for _, contact in ipairs(side.contacts) do
    add(row, row.bodies[contact.id])
    add_trace(row, contact)
    add_point(row, contact.seen[1] and contact.seen or contact.point)
    add(row, contact.shown_at, contact.empty_at, contact.visible, true)
  end
  add(row, next(side.swept) and landmarks or 0)
  for i = 1, next(side.swept) and landmarks or 0 do
    add(row, side.swept[i] or NEVER)
  end
end

---Raises if the save is damaged.
---@param world prowl.World
---@param old table the whole save
---@param in_hand prowl.SaveInHand
---@return number[] row
return function(world, old, in_hand)
  local row, now = { world = world, bodies = {} }, in_hand.now
  for slot, id in ipairs(in_hand.ids) do
    row.bodies[id] = slot - 1
  end
  add(row, now, 0, true, false, 0, 0, #old.places)
  for _, place in ipairs(old.places) do
    add_point(row, place)
  end
  add(row, #old.npcs)
  for _, npc in ipairs(old.npcs) do
    add_body(row, npc, old.sides[npc.team], now, in_hand.find_agent(npc.id))
  end
  for team = 1, settings.MOST_TEAMS do
    add_team(row, old.sides[team] or { friends = {}, contacts = {}, swept = {} }, #old.places)
  end
  return row
end
