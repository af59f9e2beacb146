-- Geometry that is added to a baked level and taken away again, and its part in a world's saves.
local check = require "prowl.check"
local import = require "prowl.import"

local geometry = {}

---What a baked zone keeps. It does not refer to the zone, which a weak table of Lua 5.1 would then never drop.
---@class prowl.BakedLevel
---@field bake any
---@field keys table<integer, integer> the bake's key for each id
---@field last_id integer

---@type table<prowl.Zone, prowl.BakedLevel>
local levels = setmetatable({}, { __mode = "k" })

---@param zone prowl.Zone
---@param bake any
function geometry.keep(zone, bake) levels[zone] = { bake = bake, keys = {}, last_id = 0 } end

---@param name string
---@param zone any
---@return prowl.BakedLevel
local function level_of(name, zone)
  check.that(name, "self", zone, getmetatable(zone) == "prowl.Zone", "a Zone (call methods with ':', not '.')", 1)
  return levels[zone] or check.fail(name, "only a zone that prowl.zone.bake gave can be baked again; use add_obstacle or add_ground", 1)
end

---@class prowl.GeometryOptions
---@field offset? prowl.Point moves it, after `scale`
---@field background? boolean leaves the ground for zone:update_geometry to change
---@field up? "y"|"z"
---@field scale? number
---@field node? string
---@field except? string|string[]
---@field files? table<string, string>

local BACKGROUND = check.schema "background:flag"
local OPTIONS = check.schema "offset:any background:flag up:any scale:any node:any except:any files:any"

---@class prowl.Geometry
---@field private zone prowl.Zone
---@field private number integer
local Geometry = {}
Geometry.__index = Geometry

---@param options? { background: boolean? }
---@param ... nil
---@return true? removed
---@return string? message
function Geometry:remove(options, ...)
  local name = "geometry:remove"
  check.that(name, "self", self, getmetatable(self) == Geometry, "added geometry (call methods with ':', not '.')")
  local level, waits = levels[self.zone], not check.read(name, options, BACKGROUND).background
  check.no_surplus(name, ...)
  if not level.keys[self.number] then check.fail(name, "this geometry was removed; add it again") end
  level.bake:remove(self.zone, level.keys[self.number])
  level.keys[self.number] = nil
  local is_current, message = level.bake:update(self.zone, waits)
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
  check.that(name, "geometry", source, type(source) == "string" or type(source) == "table", "a file's path or { vertices =, faces = }")
  check.no_surplus(name, ...)
  local offset, waits = options.offset, not options.background
  options.offset, options.background = nil, nil
  local function add(content, rest) return level.bake:add(zone, content, offset, rest) end
  local key, message
  if type(source) == "string" then
    key, message = import.read_with(name, add, source, options)
  else
    key, message = check.call(name, level.bake.add, level.bake, zone, source, offset, options)
  end
  if not key then return nil, message end
  local ok, is_current, failure = pcall(level.bake.update, level.bake, zone, waits)
  if not ok or is_current == nil then
    level.bake:remove(zone, key)
    if not ok then error(is_current, 0) end
    return nil, failure
  end
  level.last_id = level.last_id + 1
  level.keys[level.last_id] = key
  return setmetatable({ zone = zone, number = level.last_id }, Geometry)
end

---@param zone prowl.Zone
---@param waits any
---@param ... nil
---@return boolean? is_current
---@return string? message
function geometry.update(zone, waits, ...)
  local name = "zone:update_geometry"
  local level = level_of(name, zone)
  check.that(name, "wait", waits, waits == nil or type(waits) == "boolean", "a boolean")
  check.no_surplus(name, ...)
  return level.bake:update(zone, waits == true)
end

---@param level prowl.BakedLevel
---@return integer[]
local function ids_of(level)
  local ids = {}
  for id in pairs(level.keys) do
    ids[#ids + 1] = id
  end
  table.sort(ids)
  return ids
end

-- The zone saves the ground that was baked. This saves what it was baked from, for sight and for the next change.
local SECTION = { name = "geometry" }

function SECTION.save(world)
  local level = levels[world.zone]
  if not level or level.last_id == 0 then return nil end
  level.bake:update(world.zone, true)
  local saved = { ids = ids_of(level), meshes = {}, last_id = level.last_id }
  for i, id in ipairs(saved.ids) do
    saved.meshes[i] = level.bake:geometry(level.keys[id])
  end
  return saved
end

function SECTION.check(world, saved)
  local sections, level = require "prowl.world.sections", levels[world.zone]
  if saved == nil or not level then return end
  sections.conform(saved, { ids = {}, meshes = {}, last_id = 0 }, "geometry")
  sections.need(sections.is_whole(saved.last_id, 0, 2 ^ 50), "geometry")
  for i, id in ipairs(saved.ids) do
    sections.need(sections.is_whole(id, (saved.ids[i - 1] or 0) + 1, saved.last_id) and type(saved.meshes[i]) == "table", "geometry")
  end
end

function SECTION.restore(world, saved)
  local zone, level = world.zone, levels[world.zone]
  if not level then return end
  for _, id in ipairs(ids_of(level)) do
    level.bake:remove(zone, level.keys[id])
  end
  level.keys, level.last_id = {}, math.max(level.last_id, saved and saved.last_id or 0)
  for i, id in ipairs(saved and saved.ids or {}) do
    local ok, key = pcall(level.bake.add, level.bake, zone, saved.meshes[i])
    level.keys[id] = ok and key or nil
  end
  level.bake:update(nil, true)
end

local has_worlds, sections = pcall(require, "prowl.world.sections")
if has_worlds then sections.register(SECTION) end

return geometry
