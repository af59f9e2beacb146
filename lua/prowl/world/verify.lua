-- Checks a decoded save against a world, and raises where it does not fit. Once it passes, restoring cannot fail.
local changes = require "prowl.world.changes"
local crowds = require "prowl.crowd"
local npcs = require "prowl.world.npc"
local senses = require "prowl.world.senses"
local space = require "prowl.world.space"

local WORLD = { now = 0, chance = {}, memory = {}, places = {}, changes = {}, sides = {}, npcs = {}, crowd = "" }
local SIDE = { contacts = {}, friends = {}, swept = {} }
local NPC = { memory = {}, chance = {}, sees = {}, outcome = "", wake = 0, fault = false }

local function need(holds, what)
  if not holds then error("the saved world is damaged: bad " .. what, 0) end
end

local function conform(data, template, what)
  need(type(data) == "table", what)
  for field, example in next, template do
    need(type(data[field]) == type(example) and data[field] == data[field], what)
  end
end

local function is_point(world, point)
  return type(point) == "table" and space.read(world, {}, point[1], point[2], point[3])
end
local function is_whole(number, least, most)
  return space.is_finite(number) and number % 1 == 0 and number >= least and number <= most
end
local function is_chance(chance) return is_whole(chance[1], 0, 2 ^ 32 - 1) and is_whole(chance[2], 0, 2 ^ 32 - 1) end

local function verify_npc(world, data, saved, ids)
  conform(saved, NPC, "NPC")
  conform(saved, npcs.STATE, "NPC")
  need(is_whole(saved.team, 1, #data.sides) and is_whole(saved.claim, 0, #data.places), "team")
  need(is_chance(saved.chance) and space.is_finite(saved.range) and saved.range > 0, "NPC")
  need(not saved.full_speed or space.is_finite(saved.full_speed) and saved.full_speed >= 0, "speed")
  need(not saved.reason and not saved.fault or type(saved.reason) == "string", "status")
  need(saved.progress or saved.outcome ~= "running", "status")
  for _, field in ipairs { "noise", "goal", "spot" } do
    need(saved[field][1] == nil or is_point(world, saved[field]), "point")
  end
  need(saved.noises <= 0 or saved.noise[1], "noise")
  if saved.sight then
    conform(saved.sight, { radius = 0 }, "sight")
    need(saved.sight.radius > 0 and space.is_finite(saved.sight.angle or 0), "sight")
  end
  for _, id in ipairs(saved.sees) do
    need(ids[id], "sighting")
  end
end

local function verify_side(world, side, ids)
  conform(side, SIDE, "team")
  local listed = {}
  for _, contact in ipairs(side.contacts) do
    conform(contact, senses.CONTACT, "contact")
    need(ids[contact.id] and not listed[contact.id] and contact.known and is_point(world, contact.point), "contact")
    need(type(contact.seen) == "table" and (contact.seen_at < 0 or is_point(world, contact.seen)), "contact")
    listed[contact.id] = true
  end
end

local function verify_behaviour(world, saved)
  if saved.behaviour and not world.behaviours[saved.behaviour] then
    error(("the world has no behaviour named '%s'"):format(tostring(saved.behaviour):sub(1, 80)), 0)
  end
  local npc = world.by_id[saved.id]
  if saved.progress and not (saved.behaviour or world.unnamed[saved.id] or npc and npc.behaviour) then
    error(("NPC %s was saved with a behaviour that has no name; spawn it first, or name it"):format(saved.id), 0)
  end
end

local function verify_native(world, data)
  if (data.fog == nil) ~= (world.fog == nil) then
    error(
      data.fog and "the save has a fog, and this world has none" or "the save has no fog, and this world has one",
      0
    )
  end
  local crowd, problem = crowds.decode(data.crowd, { zone = world.zone })
  if not crowd then error(problem, 0) end
  for _, saved in ipairs(data.npcs) do
    need(crowd:get(saved.id), "agent")
  end
  if not world.fog then return end
  need(type(data.fog) == "string", "fog")
  local fits, complaint = world.fog:restore(data.fog, { crowd = crowd, check = true })
  if not fits then error(complaint, 0) end
end

---@param world prowl.World
---@param data table
return function(world, data)
  conform(data, WORLD, "contents")
  need(space.is_finite(data.now) and data.now >= 0 and is_chance(data.chance), "time")
  need(#data.sides <= npcs.MOST_TEAMS, "team")
  verify_native(world, data)
  local ids = {}
  for _, saved in ipairs(data.npcs) do
    need(not ids[saved.id], "id")
    ids[saved.id] = true
  end
  for _, saved in ipairs(data.npcs) do
    verify_npc(world, data, saved, ids)
    verify_behaviour(world, saved)
  end
  for team = 1, #data.sides do
    verify_side(world, data.sides[team], ids)
  end
  for _, place in ipairs(data.places) do
    need(is_point(world, place), "place")
  end
  changes.verify(world.zone, data.changes)
end
