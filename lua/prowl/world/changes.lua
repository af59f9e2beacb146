-- A zone's obstacles and links, as plain data. Those that are still as they were saved keep their handles.
local plain = require "prowl.world.plain"

local changes = {}

local function kind_of(member) return getmetatable(member):match "^prowl%.(%a+)$" end

local function definition_of(member) return kind_of(member) == "Obstacle" and member:shape() or member:settings() end

---@param zone any
---@return table[]
function changes.save(zone)
  local list = {}
  for member in zone:each() do
    local kind = kind_of(member)
    if kind ~= "Area" then
      local saved = { id = member:id(), kind = kind, enabled = member:is_enabled(), definition = definition_of(member) }
      if kind == "Obstacle" then
        saved.position, saved.angle = { member:position() }, member:angle()
      end
      list[#list + 1] = saved
    end
  end
  return list
end

local function add(zone, saved, id)
  if saved.kind == "Obstacle" then return assert(zone:add_obstacle(saved.definition, { id = id, enabled = false })) end
  local options = plain.copy(saved.definition)
  options.id, options.enabled = id, false
  return assert(zone:add_link(options))
end

local function is_as_saved(member, saved)
  return kind_of(member) == saved.kind and plain.encode(definition_of(member)) == plain.encode(saved.definition)
end

local function place(member, saved)
  if saved.kind ~= "Obstacle" then return end
  local now = plain.encode { { member:position() }, member:angle() }
  if now ~= plain.encode { saved.position, saved.angle } then member:move_to(saved.position, saved.angle) end
end

---Raises unless the zone would take them all. Each is tried switched off, so that the zone stays as it is.
---@param zone any
---@param list table[]
function changes.verify(zone, list)
  local ids = {}
  for _, saved in ipairs(list) do
    local member = zone:get(saved.id)
    assert(not ids[saved.id] and type(saved.enabled) == "boolean", "an obstacle or link is malformed")
    assert(not member or kind_of(member) ~= "Area", "an area now has the id of a saved obstacle or link")
    ids[saved.id] = true
    local trial = add(zone, saved, "prowl: on trial")
    local ok, problem = pcall(place, trial, saved)
    trial:remove()
    if not ok then error(problem, 0) end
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
    if kind_of(member) ~= "Area" and not (saved and is_as_saved(member, saved)) then stale[#stale + 1] = member end
  end
  for _, member in ipairs(stale) do
    member:remove()
  end
  for _, saved in ipairs(list) do
    local member = zone:get(saved.id) or add(zone, saved, saved.id)
    place(member, saved)
    if member:is_enabled() ~= saved.enabled then member:set_enabled(saved.enabled) end
  end
end

return changes
