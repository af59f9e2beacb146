-- The section of a save that holds what NPCs and teams know, and their random generators.
local npcs = require "prowl.world.npc"
local plain = require "prowl.world.plain"
local sections = require "prowl.world.sections"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"

local need, conform, is_point, is_whole = sections.need, sections.conform, sections.is_point, sections.is_whole

local function contact_id(side, contact)
  return contact and side.records[contact.subject] == contact and contact.subject.identity or nil
end

local function save_side(side)
  local saved = { friends = side.friends, swept = side.swept, lost = contact_id(side, side.lost), contacts = {} }
  for i, contact in ipairs(side.contacts) do
    saved.contacts[i] = { id = contact.subject.identity, point = contact.point }
    saved.contacts[i].seen = contact.seen_at >= 0 and contact.seen or {}
    for field in next, senses.CONTACT do
      saved.contacts[i][field] = contact[field]
    end
  end
  return saved
end

local function save(world)
  local saved = { chance = world.chance, places = world.places, sides = {}, npcs = {} }
  for npc in world:each() do
    local own = { chance = npc.chance, wake = world.wakes[npc.slot], sight = npc.sight, sees = {} }
    own.focus, own.lost = contact_id(npc.side, npc.focus), contact_id(npc.side, npc.lost)
    for _, other in ipairs(npc.sees) do
      if not other.removed then own.sees[#own.sees + 1] = other.identity end
    end
    saved.npcs[#saved.npcs + 1], own.noise_source = own, npc.noise_source
  end
  for team, side in ipairs(world.sides) do
    saved.sides[team] = save_side(side)
  end
  return saved
end

local function is_chance(chance) return is_whole(chance[1], 0, 2 ^ 32 - 1) and is_whole(chance[2], 0, 2 ^ 32 - 1) end

local function check_side(world, side, ids)
  conform(side, { contacts = {}, friends = {}, swept = {} }, "team")
  local listed = {}
  for _, contact in ipairs(side.contacts) do
    conform(contact, senses.CONTACT, "contact")
    need(ids[contact.id] and not listed[contact.id] and contact.known and is_point(world, contact.point), "contact")
    need(type(contact.seen) == "table" and (contact.seen_at < 0 or is_point(world, contact.seen)), "contact")
    listed[contact.id] = true
  end
end

local function check(world, saved, ids, in_hand)
  conform(saved, { chance = {}, places = {}, sides = {}, npcs = {} }, "senses")
  need(is_chance(saved.chance) and #saved.sides <= npcs.MOST_TEAMS, "team")
  local fields = in_hand.fields
  for i in ipairs(in_hand.ids) do
    local own = saved.npcs[i]
    conform(own, { chance = {}, sees = {}, wake = 0 }, "NPC")
    need(is_whole(fields.team[i], 1, #saved.sides) and is_whole(fields.claim[i], 0, #saved.places), "team")
    need(is_chance(own.chance) and space.is_finite(fields.range[i]) and fields.range[i] > 0, "NPC")
    need(fields.noises[i] <= 0 or fields.noise[i][1], "noise")
    if own.sight then
      conform(own.sight, { radius = 0 }, "sight")
      need(own.sight.radius > 0 and space.is_finite(own.sight.angle or 0), "sight")
    end
    for _, id in ipairs(own.sees) do
      need(ids[id], "sighting")
    end
  end
  for team = 1, #saved.sides do
    check_side(world, saved.sides[team], ids)
  end
  for _, place in ipairs(saved.places) do
    need(is_point(world, place), "place")
  end
end

local function find_contact(world, side, id)
  local subject = id ~= nil and world.by_id[id]
  return subject and senses.blank(side, subject) or false
end

local function restore_side(world, side, saved)
  side.friends, side.swept, side.lost = saved.friends, saved.swept, find_contact(world, side, saved.lost)
  for i, from in ipairs(saved.contacts) do
    local contact = senses.blank(side, world.by_id[from.id])
    for field in next, senses.CONTACT do
      contact[field] = from[field]
    end
    side.contacts[i], contact.point, contact.seen = contact, plain.copy(from.point), plain.copy(from.seen)
    if contact.visible or contact.lit then senses.show(side, contact) end
  end
end

local function restore(world, saved)
  world.chance, world.places, world.sides = saved.chance, saved.places, {}
  for team = 1, #saved.sides do
    restore_side(world, senses.side(world, team), saved.sides[team])
  end
  for slot, npc in ipairs(world.npcs) do
    local own = saved.npcs[slot]
    npc.chance, npc.sight, npc.noise_source = own.chance, own.sight or false, own.noise_source or false
    npc.side, npc.sees, world.wakes[slot] = world.sides[npc.team], {}, own.wake
    npc.focus, npc.lost = find_contact(world, npc.side, own.focus), find_contact(world, npc.side, own.lost)
    for i, id in ipairs(own.sees) do
      npc.sees[i] = world.by_id[id]
    end
  end
end

sections.register {
  name = "senses",
  save = save,
  check = check,
  restore = restore,
  from_v1 = function(data) return data end,
}
