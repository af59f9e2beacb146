-- A level that carries its own AI: one call reads an editor's file and gives a world with everything in it.
local check = require "prowl.check"
local check_options = require "prowl.import.editors.options"
local data = require "prowl.import.editors.data"
local editors = require "prowl.import.editors"
local files = require "prowl.files"
local populate = require "prowl.import.level.populate"
local read_scene = require "prowl.import.level.scene"
local worlds = require "prowl.world"

local level = {}

local NAME = "prowl.level.load"
local OWN_OPTIONS = "level:level world:flag tilesets:flag classes:classes zone:zone bake:table fog:fog "
  .. "seed:whole threads:count defaults:table behaviours:table"

---@class prowl.LevelLoadOptions: prowl.LevelZoneOptions
---@field classes? table<string, string|table> the game's classes, each as one of Prowl's or as default properties
---@field zone? prowl.Zone the ground, where it is not to be made from the file
---@field bake? prowl.BakeOptions for a glTF level without a navmesh
---@field fog? boolean|table true, or options for prowl.fog.new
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

---What a level's file gives.
---@class prowl.level.Source
---@field place string
---@field zone prowl.Zone
---@field objects prowl.NamedShape[]
---@field unit number about one stride, or a tile
---@field note? string

---@param source string|table
---@param options table
---@return prowl.level.Source
local function read(source, options)
  if type(source) == "string" then
    local bytes, unread = files.read(source)
    if not bytes then data.raise(unread) end
    if bytes:find "^glTF" then return read_scene(source, options) end
  end
  local opened = data.opened(source, options, "the level")
  if type(source) == "string" and opened.content.asset then return read_scene(source, options) end
  local editor = editors.open(opened, options)
  local zone = options.zone or editor.level():zone(options)
  local objects = editor.objects()
  return { place = opened.place, zone = zone, objects = objects, unit = editor.tile_size, note = editor.note() }
end

---Reads a Tiled map, an LDtk level or a glTF scene, with its guards, routes, doors, links, areas and concealment.
---@param source string|table a path, or a loaded map or project
---@param options? prowl.LevelLoadOptions
---@param ... nil
---@return prowl.Level? level
---@return string? message
function level.load(source, options, ...)
  local given = check_options(NAME, source, options, "zone", OWN_OPTIONS)
  check.no_surplus(NAME, ...)
  local classify = populate.classifier(given.classes)
  function given.is_placed(object) return classify(object) ~= nil end
  local read_level, message = data.guard(function() return read(source, given) end)
  if not read_level then return nil, message end

  local zone, fog = read_level.zone, nil
  if given.fog then
    local settings = data.merged(
      { cell_size = read_level.unit / 2 },
      given.fog ~= true and given.fog or {},
      { zone = zone }
    )
    fog = check.call(NAME, require("prowl.fog").new, settings)
  end
  local settings = { zone = zone, fog = fog, seed = given.seed, threads = given.threads, behaviours = given.behaviours }
  settings.defaults = data.merged({ radius = 0.3 * read_level.unit, speed = 3 * read_level.unit }, given.defaults or {})
  local world = check.call(NAME, worlds.new, settings)
  return data.guard(function() return populate.world(world, read_level, classify, given) end)
end

return level
