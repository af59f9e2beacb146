-- Checking the arguments that Tiled's and LDtk's functions share. Each check is called straight from the public
-- function, and not as a tail call.
local check = require "prowl.check"

---Layers, classes, objects or true properties by name, or tiles and values by number.
---@alias prowl.Choice string|integer|(string|integer)[]

---@class prowl.PlacingOptions
---@field flip_y? boolean y grows upward from the level's bottom edge
---@field scale? number world units to a pixel
---@field origin? prowl.Point where the level's 0, 0 lies
---@field plane? "xy"|"xz"
---@field folder? string where the files that a loaded table names are
---@field tilesets? boolean Tiled: false leaves external tilesets unread
---@field world? boolean LDtk: levels lie at their places in the world

---@class prowl.LevelOptions: prowl.PlacingOptions
---@field level? string|integer LDtk: an identifier, an iid or a position
---@field solid? prowl.Choice what blocks movement and sight
---@field see_through? prowl.Choice what blocks movement alone
---@field walkable? prowl.Choice the ground; by default the whole level

---@class prowl.LevelZoneOptions: prowl.LevelOptions
---@field radius? number
---@field weld? number
---@field areas? table<string, prowl.Choice>

---@class prowl.LevelGridOptions: prowl.LevelOptions
---@field cell_size? number the size of a tile in the world
---@field costs? table<string|integer, number>
---@field blocked? prowl.Choice another name for `solid`

---@param value any
---@param least number
---@param most? number
---@return boolean
local function within(value, least, most)
  most = most or 1e15
  return type(value) == "number" and value >= least and value <= most
end

---@param value any
---@return boolean
local function is_key(value) return type(value) == "string" or (within(value, 1) and value % 1 == 0) end

---@param value any
---@return boolean
local function is_choice(value)
  if type(value) ~= "table" then return is_key(value) end
  local count = 0
  for _, key in pairs(value) do
    if not is_key(key) then return false end
    count = count + 1
  end
  return count == #value
end

---@param is_entry fun(key: any, value: any): any
---@param most number
---@return fun(value: any): boolean
local function map_of(is_entry, most)
  return function(map)
    if type(map) ~= "table" then return false end
    local count = 0
    for key, value in pairs(map) do
      if not is_entry(key, value) then return false end
      count = count + 1
    end
    return count <= most
  end
end

---@param point any
---@param plane any
---@return number[]?
local function coordinates(point, plane)
  if type(point) == "table" and #point > 0 then return #point == 2 and point or nil end
  local ok, pair = pcall(
    function() return point.x and { point.x, point[plane == "xz" and "z" or "y"] } or { point:position() } end
  )
  return ok and #pair == 2 and pair or nil
end

local function is_class(name, meaning)
  local class = meaning
  if type(meaning) == "table" then class = meaning.class or name end
  return type(name) == "string" and (meaning == false or require("prowl.import.level.populate").is_class(class))
end

local TYPES = {
  zone = check.type("a Zone", function(value) return getmetatable(value) == "prowl.Zone" end),
  fog = check.type(
    "a boolean or a table of options",
    function(value) return type(value) == "boolean" or type(value) == "table" end
  ),
  classes = check.type(
    "a table from class names to one of Prowl's classes, to properties with such a `class`, or to false",
    map_of(is_class, math.huge)
  ),
  choice = check.type("a name, a whole number from 1, or a list of them", is_choice),
  level = check.type("a level's identifier, iid or position", is_key),
  areas = check.type(
    "a table from at most 255 area names to layers, classes or numbers",
    map_of(function(name, choice) return type(name) == "string" and name:find "^[^%z]+$" and is_choice(choice) end, 255)
  ),
  costs = check.type(
    "a table from layers, classes or numbers to costs (0.001 to 1e6)",
    map_of(function(key, cost) return is_key(key) and within(cost, 1e-3, 1e6) end, math.huge)
  ),
}

local PLACING = "flip_y:flag scale:length origin:any plane:xy|xz folder:text "
local ROLES = "solid:choice see_through:choice walkable:choice "
local PURPOSES = {
  shapes = PLACING,
  zone = PLACING .. ROLES .. "areas:areas radius:distance weld:distance ",
  grid = PLACING .. ROLES .. "blocked:choice costs:costs cell_size:length ",
}

local read = {}

---@param name string
---@param argument string
---@param point any
---@param plane any
---@param depth? integer
---@return number x
---@return number y
function read.point(name, argument, point, plane, depth)
  local pair = coordinates(point, plane) or {}
  check.that(name, argument, point, within(pair[1], -1e15) and within(pair[2], -1e15), "a 2D point", 1 + (depth or 0))
  return pair[1], pair[2]
end

---@param name string the public function
---@param source any a path or a table
---@param given any
---@param purpose "zone"|"grid"|"shapes"
---@param own_keys string the function's own options, as check.schema takes them
---@return table options a copy, with `origin` as an array
function read.options(name, source, given, purpose, own_keys)
  local is_source = type(source) == "string" or type(source) == "table"
  check.that(
    name,
    name:find "ldtk" and "project" or name:find "tiled" and "map" or "source",
    source,
    is_source,
    "a file's path or a loaded table",
    1
  )
  local options = check.read(name, given, check.schema(PURPOSES[purpose] .. own_keys, TYPES), 1)
  if options.origin ~= nil then options.origin = { read.point(name, "origin", options.origin, options.plane, 1) } end
  if options.solid and options.blocked then
    check.fail(name, "'blocked' is another name for 'solid'; give only one", 1)
  end
  if options.scale and options.cell_size then check.fail(name, "'cell_size' sets the 'scale'; give only one", 1) end
  return options
end

return read
