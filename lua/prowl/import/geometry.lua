-- Geometry that is added to a baked level and taken away again, and its part in a world's updates and saves.
local check = require "prowl.check"
local import = require "prowl.import"
local sections = require "prowl.world.sections"
local systems = require "prowl.world.systems"

local geometry = {}

---What a baked zone keeps. It does not refer to the zone, which a weak table of Lua 5.1 would then never drop.
---@class prowl.BakedLevel
---@field bake any
---@field parts prowl.Geometry[] in the order they were added
---@field last_id integer
---@field is_baking boolean in the background

---@type table<prowl.Zone, prowl.BakedLevel>
local levels = setmetatable({}, { __mode = "k" })

---@class prowl.Geometry
---@field id prowl.Id
---@field data any
---@field package key? integer the bake's, until it is removed
---@field package owner { zone: prowl.Zone? } weak
local Geometry = {}
Geometry.__index = Geometry

---@param zone prowl.Zone
---@param bake any
function geometry.keep(zone, bake) levels[zone] = { bake = bake, parts = {}, last_id = 0, is_baking = false } end

---@param name string
---@param zone any
---@return prowl.BakedLevel
local function level_of(name, zone)
  check.that(name, "self", zone, getmetatable(zone) == "prowl.Zone", "a Zone (call methods with ':', not '.')", 1)
  return levels[zone]
    or check.fail(name, "only a zone that prowl.zone.bake gave can be baked again; use add_obstacle or add_ground", 1)
end

---@param parts prowl.Geometry[]
---@param id any
---@return prowl.Geometry? part
---@return integer? position
local function find(parts, id)
  for position, part in ipairs(parts) do
    if part.id == id then return part, position end
  end
end

---@param zone prowl.Zone
---@param id prowl.Id
---@return prowl.Geometry
local function new_part(zone, id)
  return setmetatable({ id = id, owner = setmetatable({ zone = zone }, { __mode = "v" }) }, Geometry)
end

---@param zone prowl.Zone
---@param waits boolean
---@return boolean? is_current
---@return string? message
local function update(zone, waits)
  local is_current, message = levels[zone].bake:update(zone, waits)
  levels[zone].is_baking = is_current == false
  return is_current, message
end

---@class prowl.GeometryOptions
---@field id? prowl.Id
---@field offset? prowl.Point moves it, after `scale`
---@field background? boolean leaves the ground for a later world:update or zone:update_geometry to change
---@field up? "y"|"z"
---@field scale? number
---@field node? string
---@field except? string|string[]
---@field files? table<string, string>

local function is_id(id) return type(id) == "string" or sections.is_whole(id, -2 ^ 50, 2 ^ 50) end

local BACKGROUND = check.schema "background:flag"
local OPTIONS = check.schema(
  "id:key offset:any background:flag up:any scale:any node:any except:any files:any",
  { key = check.type("a string or a whole number", is_id) }
)

---@param options? { background: boolean? }
---@param ... nil
---@return true? removed
---@return string? message
function Geometry:remove(options, ...)
  local name = "geometry:remove"
  check.that(name, "self", self, getmetatable(self) == Geometry, "added geometry (call methods with ':', not '.')")
  local zone, waits = self.owner.zone, not check.read(name, options, BACKGROUND).background
  check.no_surplus(name, ...)
  if not (zone and self.key) then check.fail(name, "this geometry was removed; add it again") end ---@cast zone -nil
  local level = levels[zone]
  level.bake:remove(zone, self.key)
  table.remove(level.parts, select(2, find(level.parts, self.id)))
  self.key = nil
  local is_current, message = update(zone, waits)
  if is_current == nil then return nil, message end
  return true
end

---@param zone prowl.Zone
---@param source any
---@param given any
---@param ... nil
---@return prowl.Geometry? geometry
---@return string? message
function geometry.add(zone, source, given, ...)
  local name = "zone:add_geometry"
  local level, options = level_of(name, zone), check.read(name, given, OPTIONS)
  local is_source = type(source) == "string" or type(source) == "table"
  check.that(name, "geometry", source, is_source, "a file's path or { vertices =, faces = }")
  check.no_surplus(name, ...)
  local id, offset, waits = options.id, options.offset, not options.background
  if id and find(level.parts, id) then check.fail(name, "other geometry has that 'id'; remove it first") end
  while not id or find(level.parts, id) do
    id, level.last_id = level.last_id + 1, level.last_id + 1
  end
  options.id, options.offset, options.background = nil, nil, nil
  local function add(content, rest) return level.bake:add(zone, content, offset, rest) end
  local part = new_part(zone, id)
  local message
  if type(source) == "string" then
    part.key, message = import.read_with(name, add, source, options)
  else
    part.key, message = check.call(name, level.bake.add, level.bake, zone, source, offset, options)
  end
  if not part.key then return nil, message end
  local ok, is_current, failure = pcall(update, zone, waits)
  if not ok or is_current == nil then
    level.bake:remove(zone, part.key)
    if not ok then error(is_current, 0) end
    return nil, failure
  end
  table.insert(level.parts, part)
  return part
end

---@param zone prowl.Zone
---@param id any
---@param ... nil
---@return prowl.Geometry?
function geometry.get(zone, id, ...)
  local name = "zone:get_geometry"
  local level = level_of(name, zone)
  check.that(name, "id", id, is_id(id), "a string or a whole number")
  check.no_surplus(name, ...)
  return (find(level.parts, id))
end

---@param zone prowl.Zone
---@param waits any
---@param ... nil
---@return boolean? is_current
---@return string? message
function geometry.update(zone, waits, ...)
  local name = "zone:update_geometry"
  level_of(name, zone)
  check.that(name, "wait", waits, waits == nil or type(waits) == "boolean", "a boolean")
  check.no_surplus(name, ...)
  return update(zone, waits == true)
end

systems.register {
  name = "geometry",
  update = function(world)
    if levels[world.zone] and levels[world.zone].is_baking then update(world.zone, false) end
  end,
}

-- The zone saves the ground that was baked. This saves what it was baked from, for sight and for the next change.
local SECTION = { name = "geometry" }

function SECTION.save(world)
  local level = levels[world.zone]
  if level and level.is_baking then update(world.zone, true) end -- the zone is saved after the sections
  if not (level and level.parts[1]) then return nil end
  local saved = { ids = {}, meshes = {}, last_id = level.last_id }
  for i, part in ipairs(level.parts) do
    saved.ids[i], saved.meshes[i] = part.id, level.bake:geometry(part.key)
  end
  return saved
end

function SECTION.check(world, saved)
  if saved == nil or not levels[world.zone] then return end
  sections.conform(saved, { ids = {}, meshes = {}, last_id = 0 }, "geometry")
  sections.need(sections.is_whole(saved.last_id, 0, 2 ^ 50), "geometry")
  local seen = {}
  for i, id in ipairs(saved.ids) do
    sections.need(is_id(id) and not seen[id] and type(saved.meshes[i]) == "table", "geometry")
    seen[id] = true
  end
end

function SECTION.restore(world, saved)
  local zone, level = world.zone, levels[world.zone]
  if not level then return end
  local before = level.parts
  for _, part in ipairs(before) do
    level.bake:remove(zone, part.key)
    part.key = nil
  end
  level.parts, level.last_id = {}, saved and saved.last_id or 0
  for i, id in ipairs(saved and saved.ids or {}) do
    local part, ok, key =
      find(before, id) or new_part(zone, id), pcall(level.bake.add, level.bake, zone, saved.meshes[i])
    part.key = ok and key or nil
    level.parts[#level.parts + 1] = part.key and part
  end
  level.is_baking = false
  level.bake:update(nil, true)
end

sections.register(SECTION)

return geometry
