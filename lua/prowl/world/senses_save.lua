-- The section of a save that holds what NPCs and teams know, when each NPC next thinks and whose turn it is, the
-- focus, and the world's random generator.
local packed = require "prowl.world.packed"
local sections = require "prowl.world.sections"
local senses = require "prowl.world.senses"
local settings = require "prowl.world.settings"

local need = sections.need

local LARGEST_HALF = 2 ^ 32 - 1
local WITHOUT_AGENT = "world:encode: the agent of %s was removed; remove that NPC too, with npc:remove"

local function save(world)
  local wakes = world.removed_count == 0 and world.wakes or {}
  for slot = 1, world.removed_count > 0 and #world.npcs or 0 do
    wakes[#wakes + 1] = not world.npcs[slot].removed and world.wakes[slot] or nil
  end
  local perception, slot = world.perception:encode()
  if not perception then error(WITHOUT_AGENT:format(tostring(world.npcs[slot])), 0) end
  local saved = { chances = world.chance, wakes = wakes, focus = world.focus, perception = perception }
  saved.first_refused, saved.histories = world.first_refused or nil, world.perception:encode_histories()
  return saved
end

-- In version 2 a history was a count of entries, then a ring of twelve: time, event, subject and detail.
local function take_rings(perception, rings)
  for slot, ring in next, rings do
    ring = ring or { 0 }
    need(sections.is_whole(ring[1], 0, 1e15), "history")
    for number = math.max(ring[1] - 12, 0), ring[1] - 1 do
      local at = number % 12 * 4 + 2
      perception:note(slot, ring[at], ring[at + 1], ring[at + 2], ring[at + 3])
    end
  end
end

local function check(world, saved, _, in_hand)
  sections.conform(saved, { chances = {}, wakes = {} }, "senses")
  local count, wakes, state = #in_hand.ids, saved.wakes, saved.perception
  need(
    sections.is_whole(saved.chances[1], 0, LARGEST_HALF) and sections.is_whole(saved.chances[2], 0, LARGEST_HALF),
    "chance"
  )
  for slot = 1, count do
    if type(wakes[slot]) ~= "number" or wakes[slot] ~= wakes[slot] then need(false, "NPC") end
  end
  need(not saved.first_refused or sections.is_whole(saved.first_refused, 1, 2 ^ 31), "turn")
  local focus = saved.focus
  need(not focus or sections.is_point(world, focus) and type(focus.radius) == "number" and focus.radius >= 0, "focus")
  if type(state) == "table" then state = require "prowl.world.senses_version_1"(world, state, in_hand) end
  local perception = state and senses.new_perception(world, state)
  need(perception and #perception == count, "senses") ---@cast perception any
  need(not saved.histories or perception:decode_histories(saved.histories), "history")
  take_rings(perception, saved.rings or {})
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
  world.first_refused = saved.first_refused or false
  if saved.focus ~= nil then world.focus = saved.focus end
  local list, wakes = world.npcs, world.wakes
  for slot = 1, #list do
    local npc = list[slot]
    perception:tie(slot, npc.agent, world.fog and npc.explorer, world.fog and npc.stalker)
    npc.team, wakes[slot] = perception:settings(slot), saved.wakes[slot]
  end
  for _, npc in ipairs(type(saved.perception) == "table" and list or {}) do
    packed.unpack(npc)
    if npc.explorer then take_explorers_sight(npc) end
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
