-- The section of a save that holds what NPCs and teams know, when each NPC next thinks, the focus, and the
-- random generators.
local sections = require "prowl.world.sections"
local senses = require "prowl.world.senses"
local settings = require "prowl.world.settings"
local space = require "prowl.world.space"

local need = sections.need

local LARGEST_HALF = 2 ^ 32 - 1

local function save(world)
  local chances, wakes, count = { world.chance[1], world.chance[2] }, {}, 0
  for slot, npc in ipairs(world.npcs) do
    if not npc.removed then
      count = count + 1
      chances[2 * count + 1], chances[2 * count + 2], wakes[count] = npc.chance[1], npc.chance[2], world.wakes[slot]
    end
  end
  return { perception = world.perception:encode(), chances = chances, wakes = wakes, focus = world.focus }
end

local function check(world, saved, _, in_hand)
  sections.conform(saved, { chances = {}, wakes = {} }, "senses")
  local count, ranges, state = #in_hand.ids, in_hand.fields.range, saved.perception
  for i = 1, 2 * count + 2 do
    local half = saved.chances[i]
    if not (type(half) == "number" and half >= 0 and half <= LARGEST_HALF and half % 1 == 0) then
      need(false, "chance")
    end
  end
  for slot = 1, count do
    local wake = saved.wakes[slot]
    need(type(wake) == "number" and wake == wake and space.is_finite(ranges[slot]) and ranges[slot] > 0, "NPC")
  end
  local focus = saved.focus
  need(not focus or sections.is_point(world, focus) and type(focus.radius) == "number" and focus.radius >= 0, "focus")
  if type(state) == "table" then state = require "prowl.world.senses_version_1"(world, state, in_hand) end
  local perception = state and senses.new_perception(world, state)
  need(perception and #perception == count, "senses")
  return perception
end

-- In version 1 the explorer was all there was of an NPC's sight.
local function take_explorers_sight(npc)
  local sight = npc.explorer:settings()
  sight.radius = not npc.blind and sight.radius > 0 and sight.radius or nil
  settings.change(
    npc,
    { sight = { radius = sight.radius, angle = sight.angle, height = sight.height, mode = sight.mode } }
  )
end

local function restore(world, saved, perception)
  local chances = saved.chances
  world.perception, world.chance = perception, { chances[1], chances[2] }
  if saved.focus ~= nil then world.focus = saved.focus end
  for slot, npc in ipairs(world.npcs) do
    npc.chance, world.wakes[slot] = { chances[2 * slot + 1], chances[2 * slot + 2] }, saved.wakes[slot]
    perception:tie(slot, npc.agent, npc.explorer, npc.stalker)
    settings.mirror(npc)
    if npc.explorer and type(saved.perception) == "table" then take_explorers_sight(npc) end
  end
end

local function from_version_1(old)
  sections.conform(old, { chance = {}, npcs = {} }, "contents")
  local saved = { perception = old, chances = { old.chance[1], old.chance[2] }, wakes = {} }
  for slot, npc in ipairs(old.npcs) do
    sections.conform(npc, { chance = {} }, "NPC")
    saved.chances[2 * slot + 1], saved.chances[2 * slot + 2], saved.wakes[slot] = npc.chance[1], npc.chance[2], 0
  end
  return saved
end

sections.register { name = "senses", save = save, check = check, restore = restore, from_v1 = from_version_1 }
