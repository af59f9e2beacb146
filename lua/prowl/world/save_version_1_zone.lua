-- Restores a zone from version 1 of a world's save, which lists only obstacles and links. Other members stay.
-- Those that are still as they were saved keep their handles.
local plain = require "prowl.world.plain"
local zones = require "prowl.zone"

local changes = {}

local function definition_of(member) return member:type() == "obstacle" and member:shape() or member:settings() end

local function is_listed(member) return member:type() == "obstacle" or member:type() == "link" end

local function add(zone, saved, id, enabled)
  local options = saved.kind == "link" and plain.copy(saved.definition) or {}
  options.id, options.enabled = id, enabled
  if saved.kind == "link" then return assert(zone:add_link(options)) end
  options.position, options.angle, options.see_through = saved.position, saved.angle, saved.see_through
  return assert(zone:add_obstacle(saved.definition, options))
end

local function is_as_saved(member, saved)
  if member:type() ~= saved.kind then return false end
  if saved.kind == "obstacle" and member:is_see_through() ~= saved.see_through then return false end
  return plain.digest(definition_of(member)) == plain.digest(saved.definition)
end

local function place(member, saved)
  if saved.kind ~= "obstacle" then return end
  local now = plain.digest { { member:position() }, member:angle() }
  if now ~= plain.digest { saved.position, saved.angle } then member:move_to(saved.position, saved.angle) end
end

---Raises unless the zone would take them all. They are tried on a copy, since even a trial makes agents replan.
---@param zone any
---@param list table[]
function changes.verify(zone, list)
  local ids, copy = {}, list[1] and assert(zones.decode(assert(zone:encode())))
  for _, saved in ipairs(list) do
    local member = zone:get(saved.id)
    assert(not ids[saved.id] and type(saved.enabled) == "boolean", "an obstacle or link is malformed")
    assert(not member or is_listed(member), "something else now has the id of a saved obstacle or link")
    ids[saved.id] = true
    assert(saved.kind == "link" or saved.position and saved.angle, "an obstacle is malformed")
    add(copy, saved, "prowl: on trial", false):remove()
  end
end

---@param zone any
---@param list table[] which `verify` has passed
function changes.restore(zone, list)
  local wanted, stale = {}, {}
  for _, saved in ipairs(list) do
    wanted[saved.id] = saved
  end
  for member in zone:each() do
    local saved = wanted[member:id()]
    if is_listed(member) and not (saved and is_as_saved(member, saved)) then stale[#stale + 1] = member end
  end
  for _, member in ipairs(stale) do
    member:remove()
  end
  for _, saved in ipairs(list) do
    local member = zone:get(saved.id) or add(zone, saved, saved.id, saved.enabled)
    place(member, saved)
    if member:is_enabled() ~= saved.enabled then member:set_enabled(saved.enabled) end
  end
end

return changes
