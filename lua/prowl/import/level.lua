-- A level that carries its own AI: one call reads an editor's file and gives a world with everything in it.
local Map = require "prowl.import.tiled.map"
local check = require "prowl.check"
local arguments = require "prowl.import.editors.options"
local data = require "prowl.import.editors.data"
local editors = require "prowl.import.editors"
local files = require "prowl.files"
local pieces = require "prowl.import.editors.pieces"
local populate = require "prowl.import.level.populate"
local read_scene = require "prowl.import.level.scene"
local worlds = require "prowl.world"

local level = {}

local NAME = "prowl.level.load"
local OWN_OPTIONS = "level:level world:flag stream:flag tilesets:flag classes:classes zone:zone bake:table fog:fog "
  .. "seed:whole threads:count defaults:table behaviours:table"

---@class prowl.LevelLoadOptions: prowl.LevelZoneOptions
---@field classes? table<string, string|table> the game's classes, each as one of Prowl's or as default properties
---@field zone? prowl.Zone the ground, where it is not to be made from the file
---@field bake? prowl.BakeOptions for a glTF level without a navmesh
---@field fog? boolean|table true, or options for prowl.fog.new
---@field stream? boolean of a world of maps, load only the first, and leave the rest to level:stream
---@field seed? integer
---@field threads? integer
---@field defaults? table options for every NPC
---@field behaviours? table<string, prowl.Behaviour> by a class's name, or as the property `behaviour` names them

---@class prowl.Level
---@field world prowl.World
---@field zone prowl.Zone
---@field player? prowl.Npc the first of that class
---@field named table<string, any> the NPC, handle, route or object that was made of the first object of each name
---@field objects prowl.NamedShape[] those of classes that Prowl does not know
---@field note? string what the file's form may have lost
---@field maps prowl.LevelMap[] of a world of maps
---@field costs table<string, number|false> of the areas that state one
---@field package options table
---@field package classify fun(object: table): string?, table?
---@field package is_listed table<prowl.LevelMap, boolean>
---@field package is_empty table<prowl.LevelMap, boolean>
local Level = {}
Level.__index = Level

---What a level's file gives.
---@class prowl.level.Source
---@field place string
---@field zone? prowl.Zone
---@field prefix? string of its objects' ids
---@field objects prowl.NamedShape[]
---@field unit number about one stride, or a tile
---@field note? string

---@param file prowl.editors.File
---@param place string
---@param zone prowl.Zone?
---@param prefix? string
---@return prowl.level.Source
local function source_of(file, place, zone, prefix)
  local objects = file.objects()
  return { place = place, zone = zone, objects = objects, unit = file.tile_size, note = file.note(), prefix = prefix }
end

---@param source string|table
---@param options table
---@return prowl.level.Source source of a world of maps, the first
---@return prowl.LevelMap[]? maps
local function read(source, options)
  if type(source) == "string" then
    local bytes, unread = files.read(source)
    if not bytes then data.raise(unread) end ---@cast bytes -nil
    if bytes:find "^glTF" then return read_scene(source, options) end
  end
  local opened = data.opened(source, options, "the level")
  if type(source) == "string" and opened.content.asset then return read_scene(source, options) end
  if not (Map.is_world(opened.content) or options.stream and editors.is_ldtk(opened.content)) then
    local file = editors.open(opened, options)
    return source_of(file, opened.place, options.zone or file.level():zone(options))
  end
  if options.zone then data.fail(opened.place, "a world of maps makes its own zone; leave out 'zone'") end
  local maps = pieces.list(opened, options)
  local zone, file = pieces.attach(nil, maps[1], options)
  if not zone then
    data.fail(opened.place, "%s has no walkable ground; start from another with 'level'", maps[1].name)
  end
  return source_of(file, maps[1].name, zone, maps[1].name .. "/"), maps
end

---Attaches a map if need be. The first time, its NPCs and its other objects come with it, and those stay when it goes.
---@param self prowl.Level
---@param map prowl.LevelMap
local function bring(self, map)
  local file = self.zone:get(map.name) and map.open() or select(2, pieces.attach(self.zone, map, self.options))
  local memory = self.world.memory
  if type(memory.maps) ~= "table" then memory.maps = {} end
  local is_made, is_listed = memory.maps[map.name], self.is_listed[map]
  memory.maps[map.name], self.is_listed[map], self.is_empty[map] = true, true, not self.zone:get(map.name)
  if is_made and is_listed then return end
  local listing = is_listed and { world = self.world, named = {}, objects = {}, costs = {} } or self
  populate.level(listing, source_of(file, map.name, nil, map.name .. "/"), self.classify, self.options, is_made)
end

---@param map { x: number, y: number, width: number, height: number }
---@param other { x: number, y: number, width: number, height: number }
---@return number
local function distance_between(map, other)
  local x = math.max(map.x - other.x - other.width, other.x - map.x - map.width, 0)
  local y = math.max(map.y - other.y - other.height, other.y - map.y - map.height, 0)
  return math.sqrt(x * x + y * y)
end

---Attaches the maps within `radius` of a point, and removes those beyond half as far again.
---@param point prowl.Point
---@param radius? number by default the first map's shorter side
---@param ... nil
---@return true? done
---@return string? message
function Level:stream(point, radius, ...)
  local name = "level:stream"
  check.that(name, "self", self, getmetatable(self) == Level, "a level (call methods with ':', not '.')")
  local at, first = { width = 0, height = 0 }, self.maps[1]
  at.x, at.y = arguments.point(name, "point", point, self.options.plane)
  radius = radius ~= nil and check.value(name, "radius", radius, "range")
    or first and math.min(first.width, first.height)
  check.no_surplus(name, ...)
  return data.guard(function()
    local away = first and distance_between(first, at)
    if away and (away <= radius or away > 1.5 * radius) then
      local done, message = self.zone:set_level_enabled(away <= radius)
      if not done then data.fail(first.name, "%s", message) end
    end
    for i = 2, #self.maps do
      local map = self.maps[i]
      local distance, piece = distance_between(map, at), self.zone:get(map.name)
      if piece and not self.is_listed[map] then bring(self, map) end -- a restored save has attached it
      if piece and distance > 1.5 * radius then piece:remove() end
      if not piece and distance <= radius and not self.is_empty[map] then bring(self, map) end
    end
    return true
  end)
end

---Reads a Tiled map, an LDtk level or a glTF scene, with its guards, routes, doors, links, areas and concealment.
---@param source string|table a path, or a loaded map or project
---@param options? prowl.LevelLoadOptions
---@param ... nil
---@return prowl.Level? level
---@return string? message
function level.load(source, options, ...)
  local given = arguments.options(NAME, source, options, "zone", OWN_OPTIONS)
  check.no_surplus(NAME, ...)
  local classify = populate.classifier(given.classes)
  function given.is_placed(object) return classify(object) ~= nil end
  local maps
  local read_level, message = data.guard(function()
    local first
    first, maps = read(source, given)
    if first.unit >= 1e-5 and first.unit <= 1e8 then return first end
    return data.fail(first.place, "a tile of %g units suits no body; check 'scale'", first.unit)
  end)
  if not read_level then return nil, message end

  local zone, fog = assert(read_level.zone), nil
  if given.fog then
    local settings = data.merged(
      { cell_size = read_level.unit / 2, margin = zone:info().dimensions == 2 and read_level.unit or nil },
      given.fog ~= true and given.fog or {},
      { zone = zone }
    )
    fog = check.call(NAME, require("prowl.fog").new, settings)
  end
  local settings = { zone = zone, fog = fog, seed = given.seed, threads = given.threads, behaviours = given.behaviours }
  settings.defaults = data.merged({ radius = 0.3 * read_level.unit, speed = 3 * read_level.unit }, given.defaults or {})
  local world = check.call(NAME, worlds.new, settings)
  local loaded = { world = world, zone = zone, named = {}, objects = {}, costs = {}, maps = maps or {} }
  loaded.options, loaded.classify, loaded.is_listed, loaded.is_empty = given, classify, {}, {}
  return data.guard(function()
    populate.level(setmetatable(loaded, Level), read_level, classify, given)
    for i = 2, given.stream and 0 or #loaded.maps do
      bring(loaded, loaded.maps[i])
    end
    return loaded
  end)
end

return level
