-- Checks a decoded save against a world, and raises where it does not fit. Once it passes, restoring cannot fail.
local behaviours = require "prowl.world.save_behaviours"
local crowds = require "prowl.crowd"
local save_zone = require "prowl.world.save_zone"
local sections = require "prowl.world.sections"
local space = require "prowl.world.space"

local need, conform = sections.need, sections.conform

local CONTENTS =
  { now = 0, ids = {}, fields = {}, behaviours = {}, progress = {}, nodes = {}, tasks = {}, sections = {}, crowd = "" }
local NONE = {}

-- Gives a value for each NPC. Where the save has none, that is the first value.
local function verify_field(world, name, first, column, count)
  local form, values = type(first), {}
  for slot = 1, count do
    local value = column[slot]
    if value == nil then
      value = form == "table" and {} or first
    else
      local fits = (type(value) == form or first == false and type(value) ~= "table") and value == value
      if not fits or form == "table" and value[1] ~= nil and not sections.is_point(world, value) then
        need(false, name)
      end
    end
    values[slot] = value
  end
  return values
end

local function verify_native(world, data)
  if (data.fog == nil) ~= (world.fog == nil) then
    error(
      data.fog and "the save has a fog, and this world has none" or "the save has no fog, and this world has one",
      0
    )
  end
  local crowd, problem = crowds.decode(data.crowd, { zone = save_zone.without_ground(world) })
  if not crowd then error(problem, 0) end
  if not world.fog then return crowd end
  need(type(data.fog) == "string", "fog")
  local fits, complaint = world.fog:restore(data.fog, { crowd = crowd, check = true })
  if not fits then error(complaint, 0) end
  return crowd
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

---@param world prowl.World
---@param data table
---@param user_data table
---@param fields table the first value of each field that NPCs save
---@return table staged what to restore: `fields`, `behaviours` and `sections`
return function(world, data, user_data, fields)
  conform(data, CONTENTS, "contents")
  conform(user_data, { memory = {}, memories = {}, mods = {}, scripts = {} }, "memory")
  need(space.is_finite(data.now) and data.now >= 0, "time")
  local in_hand, ids = { ids = data.ids, now = data.now, fields = {}, crowd = verify_native(world, data) }, {}
  for name, first in next, fields do
    in_hand.fields[name] = verify_field(world, name, first, data.fields[name] or NONE, #data.ids)
  end
  local outcomes, reasons, speeds = in_hand.fields.outcome, in_hand.fields.reason, in_hand.fields.full_speed
  local faults, tracebacks, agents = in_hand.fields.fault, in_hand.fields.traceback, {}
  for slot = 1, #data.ids do
    local id = data.ids[slot]
    agents[slot] = id ~= nil and not ids[id] and in_hand.crowd:get(id)
    need(
      agents[slot]
        and type(user_data.memories[slot]) == "table"
        and (not speeds[slot] or space.is_finite(speeds[slot]) and speeds[slot] >= 0)
        and (not reasons[slot] and not faults[slot] or type(reasons[slot]) == "string")
        and (not tracebacks[slot] or type(tracebacks[slot]) == "string")
        and (data.behaviours[slot] or outcomes[slot] ~= "running"),
      "NPC"
    )
    ids[id] = true
  end
  save_zone.verify(world, data.zone, agents)
  local staged = { fields = in_hand.fields, sections = verify_sections(world, data, ids, in_hand) }
  staged.behaviours = behaviours.find(world, data.ids, data.behaviours)
  if data.zone.members then require("prowl.world.save_version_1_zone").verify(world.zone, data.zone.members) end
  return staged
end
