-- Checks a decoded save against a world, and only if all of it fits restores the zone, the crowd and the fog.
-- Each of the last two is read aside, and takes the old one's place once the checks that it calls back for have passed.
local behaviours = require "prowl.world.save_behaviours"
local core = require "prowl.core"
local save_zone = require "prowl.world.save_zone"
local sections = require "prowl.world.sections"
local space = require "prowl.world.space"

local need, conform = sections.need, sections.conform

local CONTENTS = { now = 0, ids = {}, behaviours = {}, at_once = {}, early = {}, sections = {}, crowd = "" }

local function verify_sections(world, data, ids, in_hand)
  local staged, known = {}, {}
  for i, section in ipairs(sections.list) do
    staged[i], known[section.name] = section.check(world, data.sections[section.name], ids, in_hand), true
  end
  for name in next, data.sections do
    if not known[name] then error(("the save has %.40s, which this world has not"):format(tostring(name)), 0) end
  end
  return staged
end

local function verify(world, data, memories, find_agent)
  local ids = core.sandbox.table(#data.ids, 0)
  for slot = 1, #data.ids do
    local id = data.ids[slot]
    if ids[id] or type(memories[slot]) ~= "table" or not find_agent(id, true) then need(false, "NPC") end
    ids[id] = true
  end
  save_zone.verify(world, data.zone, find_agent, data.ids)
  local in_hand = { ids = data.ids, now = data.now, find_agent = find_agent }
  local staged = { sections = verify_sections(world, data, ids, in_hand) }
  staged.behaviours = behaviours.find(world, data.ids, data.behaviours)
  if data.zone.members then require("prowl.world.save_version_1_zone").verify(world.zone, data.zone.members) end
  return staged
end

---Raises where the save does not fit. If `loading.has_begun` is set by then, memory ran out part of the way through.
---@param world prowl.World
---@param data table
---@param loading table
---@return table staged what is still to restore: `behaviours` and `sections`
return function(world, data, loading)
  conform(data, CONTENTS, "contents")
  conform(loading.user_data, { memory = {}, memories = {} }, "memory")
  need(space.is_finite(data.now) and data.now >= 0, "time")
  if data.fog and not world.fog then error("the save has a fog, and this world has none", 0) end
  if world.fog and not data.fog then error("the save has no fog, and this world has one", 0) end
  need(not data.fog or type(data.fog) == "string", "fog")
  local staged, is_whole, problem
  local function approve(find_agent)
    staged = verify(world, data, loading.user_data.memories, find_agent)
    loading.has_begun = true
    save_zone.restore(world, data.zone)
  end
  local function restore_crowd() return core.crowd.restore_if(world.crowd, data.crowd, approve) end
  if world.fog then
    is_whole, problem = core.fog.restore_after(world.fog, data.fog, world.crowd, restore_crowd)
  else
    is_whole, problem = restore_crowd()
  end
  if not is_whole then error(problem, 0) end
  return staged
end
