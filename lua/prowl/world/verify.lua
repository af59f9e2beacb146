-- Checks a decoded save against a world, and raises where it does not fit. Once it passes, restoring cannot fail.
local behaviours = require "prowl.world.save_behaviours"
local crowds = require "prowl.crowd"
local native = require("prowl.core").sandbox
local save_zone = require "prowl.world.save_zone"
local sections = require "prowl.world.sections"
local space = require "prowl.world.space"

local need, conform = sections.need, sections.conform

local CONTENTS = { now = 0, ids = {}, behaviours = {}, at_once = {}, early = {}, sections = {}, crowd = "" }

-- A saved crowd is tried on one that has no ground, which is emptied afterwards. A new one each time would be
-- megabytes of rubbish, and would set off the collector.
local trials = {}

local function trial_for(world)
  local zone = save_zone.without_ground(world)
  if not trials[zone] then
    local crowd = assert(crowds.new(zone))
    trials[zone] = { crowd = crowd, empty = assert(crowd:encode()) }
  end
  return trials[zone]
end

local function verify_native(world, data, crowd)
  if (data.fog == nil) ~= (world.fog == nil) then
    error(
      data.fog and "the save has a fog, and this world has none" or "the save has no fog, and this world has one",
      0
    )
  end
  local is_whole, problem = crowd:restore(data.crowd)
  if not is_whole then error(problem, 0) end
  if not world.fog then return end
  need(type(data.fog) == "string", "fog")
  local fits, complaint = world.fog:restore(data.fog, { crowd = crowd, check = true })
  if not fits then error(complaint, 0) end
end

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

local function verify(world, data, user_data, crowd)
  conform(data, CONTENTS, "contents")
  conform(user_data, { memory = {}, memories = {} }, "memory")
  need(space.is_finite(data.now) and data.now >= 0, "time")
  verify_native(world, data, crowd)
  local in_hand, ids = { ids = data.ids, now = data.now, crowd = crowd }, {}
  need(native.has_members(in_hand.crowd, data.ids), "NPC")
  for slot = 1, #data.ids do
    local id = data.ids[slot]
    if ids[id] or type(user_data.memories[slot]) ~= "table" then need(false, "NPC") end
    ids[id] = true
  end
  save_zone.verify(world, data.zone, in_hand.crowd, data.ids)
  local staged = { sections = verify_sections(world, data, ids, in_hand) }
  staged.behaviours = behaviours.find(world, data.ids, data.behaviours)
  if data.zone.members then require("prowl.world.save_version_1_zone").verify(world.zone, data.zone.members) end
  return staged
end

---@param world prowl.World
---@param data table
---@param user_data table
---@return table staged what to restore: `behaviours` and `sections`
return function(world, data, user_data)
  local trial = trial_for(world)
  local fits, staged = pcall(verify, world, data, user_data, trial.crowd)
  trial.crowd:restore(trial.empty)
  if not fits then error(staged, 0) end
  return staged
end
