-- Every way to make a zone. The native module works on strings, and this file brings it the files.
local check = require "prowl.check"
local core = require "prowl.core"
local files = require "prowl.files"
local import = require "prowl.import"

local native = core.zone
local zone = { new = native.new, from_shapes = native.from_shapes, from_grid = native.from_grid }

---@class prowl.LoadOptions
---@field up? "y"|"z" by default what the file says, or else "y"
---@field dimensions? 2|3 2 drops the up axis
---@field scale? number multiplies every length in the file
---@field weld? number vertices this near become one; by default 1e-5 of the extent
---@field node? string the name of the one object to read
---@field except? string|string[] the names of objects to leave out
---@field inset? number how far the mesh's maker shrank the ground
---@field step? number edges that coincide from above are joined across this much height
---@field plane? "xy"|"xz" another way to say which axis a 2D zone drops
---@field index? boolean false leaves out a saved zone's index
---@field force? boolean accept a mesh that looks like a level's geometry
---@field files? table<string, string> the contents of the files that a glTF names

---The runtime reads a saved zone, and the importer any other format.
---@param ... any the content and the options
---@return prowl.Zone? zone
---@return string? message
---@return string? wanted a file that the content names
local function decode(...)
  local ok, decoded, message, wanted = pcall(native.decode, ...)
  if ok and decoded == false then
    local importer, missing = import.find()
    if not importer then return nil, "it is not a saved zone, so " .. missing end
    ok, decoded, message, wanted = pcall(importer.zone.decode, ...)
  end
  if not ok then error(decoded, 0) end
  return decoded, message, wanted
end

---Reads a navmesh file: OBJ, glTF, GLB, three.js JSON, a Detour tile set, or a saved zone.
---@param path string
---@param options? prowl.LoadOptions
---@param ... nil
---@return prowl.Zone? zone
---@return string? message the file, the place and the cause
function zone.load(path, options, ...)
  check.that("prowl.zone.load", "path", path, type(path) == "string", "a file's path")
  check.no_surplus("prowl.zone.load", ...)
  local loaded, message = import.read_with("prowl.zone.load", decode, path, options)
  if loaded then return loaded end
  return nil, message
end

---Reads a navmesh file's content.
---@param bytes string
---@param options? prowl.LoadOptions
---@param ... nil
---@return prowl.Zone? zone
---@return string? message the place and the cause
function zone.decode(bytes, options, ...)
  local decoded, message, wanted = check.call("prowl.zone.decode", decode, bytes, options, ...)
  if decoded then return decoded end
  return nil, wanted and message .. "; pass its content in the option 'files', or use prowl.zone.load" or message
end

---Reads a Tiled map. The reader loads at its first use.
---@param map string|table a path, or a loaded map
---@param options? prowl.LevelZoneOptions
---@param ... nil
---@return prowl.Zone? zone
---@return string? message
function zone.from_tiled(map, options, ...)
  local made, message = check.call("prowl.zone.from_tiled", require("prowl.import.tiled").zone, map, options, ...)
  if made then return made end
  return nil, message
end

---Reads an LDtk level. The reader loads at its first use.
---@param project string|table a path, or a loaded project
---@param options? prowl.LevelZoneOptions
---@param ... nil
---@return prowl.Zone? zone
---@return string? message
function zone.from_ldtk(project, options, ...)
  local made, message = check.call("prowl.zone.from_ldtk", require("prowl.import.ldtk").zone, project, options, ...)
  if made then return made end
  return nil, message
end

---@class prowl.BakeOptions
---@field radius? number the agent's; by default a quarter of `height`, or 0.5
---@field height? number the agent's; by default four times `radius`, or 2
---@field step? number the highest ledge that it climbs; by default a quarter of `height`
---@field slope? number the steepest ground, in radians; by default 45 degrees
---@field cell_size? number by default from a half to a sixth of `radius`
---@field cell_height? number by default a twentieth of `height`
---@field tile_size? integer the most cells along a tile's side
---@field threads? integer
---@field progress? fun(done: integer, total: integer): boolean? called between tiles; false cancels the bake
---@field winding? "counterclockwise"|"clockwise"|"either" how a floor's corners run, seen from above
---@field up? "y"|"z"
---@field scale? number multiplies every length in the level
---@field node? string the name of the one object to bake
---@field except? string|string[] the names of objects to leave out
---@field files? table<string, string> the contents of the files that a glTF names

---Finds where an agent can walk in a level's geometry.
---@param level string|{ vertices: prowl.Point[], faces: integer[][] } a file's path, or the geometry itself
---@param options? prowl.BakeOptions
---@param ... nil
---@return prowl.Zone? zone
---@return string? message the likely cause, or "cancelled"
function zone.bake(level, options, ...)
  local name, is_file = "prowl.zone.bake", type(level) == "string"
  check.that(name, "level", level, is_file or type(level) == "table", "a file's path or { vertices =, faces = }")
  check.no_surplus(name, ...)
  local baker, message = import.find "prowl_bake"
  local importer, missing = import.find()
  if not (baker and importer) then return nil, message or missing end

  local bake, baked
  if type(level) == "string" then
    bake, message = import.read_with(
      name,
      function(bytes, given) return importer.zone.start_bake(baker, bytes, given) end,
      level,
      options
    )
  else
    bake, message = check.call(name, importer.zone.start_bake, baker, level, options)
  end
  if not bake then return nil, message end

  local progress = options and options.progress
  repeat
    local done, total = check.call(name, bake.step, bake, progress and 1 or 16)
    if not done then
      message = total
    elseif progress and done > 0 and progress(done, total) == false then
      bake:close()
      return nil, "cancelled"
    end
  until not done or done == total
  if not message then
    baked, message = check.call(name, bake.finish, bake)
  end
  if baked then
    require("prowl.import.geometry").keep(baked, bake)
    return baked
  end
  bake:close()
  return nil, is_file and ("%s: %s"):format(level, message) or message
end

local Zone = core.methods.Zone

function Zone:save(path, options, ...)
  check.that("zone:save", "path", path, type(path) == "string", "a file's path")
  local bytes, message = check.call("zone:save", Zone.encode, self, options, ...)
  if not bytes then return nil, path .. ": " .. message end
  return files.write(path, bytes)
end

function Zone:add_geometry(...)
  local added, message = check.call("zone:add_geometry", require("prowl.import.geometry").add, self, ...)
  if added then return added end
  return nil, message
end

function Zone:get_geometry(...)
  return (check.call("zone:get_geometry", require("prowl.import.geometry").get, self, ...))
end

function Zone:update_geometry(...)
  local is_current, message = check.call("zone:update_geometry", require("prowl.import.geometry").update, self, ...)
  if is_current == nil then return nil, message end
  return is_current
end

local set_occluders = Zone.set_occluders -- which takes tables, and is there with the part 'sense'

if set_occluders then
  function Zone:set_occluders(geometry, options, ...)
    local name = "zone:set_occluders"
    local skipped, message
    if type(geometry) == "string" then
      check.no_surplus(name, ...)
      local importer, missing = import.find()
      if not importer then return nil, missing end
      local function read(bytes, given) return importer.zone.set_occluders(self, bytes, given) end
      skipped, message = import.read_with(name, read, geometry, options)
    else
      skipped, message = check.call(name, set_occluders, self, geometry, options, ...)
    end
    if skipped then return skipped end
    return nil, message
  end
end

return zone
