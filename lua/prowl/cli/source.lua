-- Makes a zone of whatever file the command was given.
local files = require "prowl.files"
local grids = require "prowl.grid"
local ldtk = require "prowl.import.ldtk"
local status = require "prowl.cli.status"
local tiled = require "prowl.import.tiled"
local zones = require "prowl.zone"

local source = {}

local BAR_WIDTH = 40
local DETOUR_MAGIC = { MSET = true, TESM = true, DNAV = true, VAND = true }

-- The library's advice, and the same for the command line.
local ADVICE = {
  { "prowl%.zone%.bake", "'prowl bake'" },
  { "force = true", "--force" },
  { "solid = {}", "--no-solid" },
  { "the option '(%l+)'", "--%1" },
  { "with 'node'", "with --node" },
  { "'cell_(%l+)'", "--cell-%1" },
  { "'%l+'", { ["'radius'"] = "--radius", ["'height'"] = "--height", ["'slope'"] = "--slope", ["'up'"] = "--up" } },
  { '%f[%l](%l+) = "(%l+)"', "--%1 %2" },
}

local MAP_OPTIONS = "scale weld radius solid see_through walkable flip_y"
local KINDS = {
  navmesh = { noun = "a navmesh", options = "up scale node weld inset dimensions force step" },
  level = {
    noun = "a 3D level",
    options = "up scale node radius height step slope cell_size cell_height winding threads",
  },
  tiled = { noun = "a Tiled map", options = MAP_OPTIONS },
  ldtk = { noun = "an LDtk project", options = MAP_OPTIONS .. " level" },
  grid = { noun = "a grid", options = "radius cell_size" },
}

---Only chooses the reader, which judges the file itself.
---@param bytes string
---@return string? kind nil for a mesh
local function recognize(bytes)
  local head = bytes:sub(1, 400):gsub("[^\1-\127]", "") -- without a byte order mark or UTF-16's zeros
  -- These are navmeshes whatever the command, and baking one would shrink it twice.
  if DETOUR_MAGIC[bytes:sub(1, 4)] or head:find '"format"%s*:%s*"prowl%.zone"' then return "navmesh" end
  if head:find "^%s*type%s+octile" then return "grid" end
  if head:find "^%s*return%s*{" or head:find "^%s*%-%-" then return "tiled" end
  if head:find "^%s*<" and bytes:find "<%z?m%z?a%z?p%z?%s" then return "tiled" end
  if not head:find "^%s*{" then return nil end
  if bytes:sub(1, 8):find("\0", 1, true) then bytes = bytes:gsub("[^\1-\255]", "") end
  if bytes:find '"jsonVersion"%s*:' or bytes:find '"layerInstances"%s*:' then return "ldtk" end
  if bytes:find '"tilewidth"%s*:' or bytes:find '"type"%s*:%s*"world"' or bytes:find '"fileName"%s*:' then
    return "tiled"
  end
end

---@param word string
---@return string|number
local function name_or_number(word) return word:find "^%d+$" and tonumber(word) or word end

---The options that this kind's reader takes. One that only another kind takes is refused, not ignored.
---@param options table
---@param kind string
---@return table
local function options_for(options, kind)
  local chosen, takes = {}, " " .. KINDS[kind].options .. " "
  for key in (KINDS.navmesh.options .. " " .. KINDS.level.options .. " " .. KINDS.ldtk.options):gmatch "%S+" do
    local value = options[key]
    if type(value) == "table" then
      value = {}
      for i, word in ipairs(options[key]) do
        value[i] = name_or_number(word)
      end
      value = value[1] and value
    end
    if value and not takes:find(" " .. key .. " ", 1, true) then
      local flag = key:gsub("_", "-")
      status.misuse(("--%s does not apply: %s is read as %s (see --as)"):format(flag, options.file, KINDS[kind].noun))
    end
    chosen[key] = value
  end
  if options.no_solid then
    if chosen.solid or not takes:find " solid " then status.misuse "--no-solid is for a map, and excludes --solid" end
    chosen.solid = {}
  end
  chosen.level = options.level and name_or_number(options.level)
  if chosen.slope and not (chosen.slope >= 0 and chosen.slope < 90) then
    status.misuse "--slope must be in degrees, from 0 to less than 90"
  end
  chosen.slope = chosen.slope and math.rad(chosen.slope)
  return chosen
end

---@return boolean
local function errors_go_to_a_terminal()
  if package.config:sub(1, 1) ~= "/" then return true end
  local result = os.execute "test -t 2"
  return result == true or result == 0
end

---@param options table
---@param chosen table
---@return prowl.Zone?, string?
local function bake(options, chosen)
  local shown
  if options.progress or not options.quiet and errors_go_to_a_terminal() then
    chosen.progress = function(done, total)
      local percent, filled = math.floor(100 * done / total), math.floor(BAR_WIDTH * done / total)
      if percent == shown then return end
      shown = percent
      io.stderr:write(("\rBaking [%s%s] %3d%%"):format(("#"):rep(filled), ("."):rep(BAR_WIDTH - filled), percent))
    end
  end
  local zone, message = zones.bake(options.file, chosen)
  if shown then io.stderr:write "\n" end
  return zone, message
end

---@param options table from the command line
---@param mesh_kind "navmesh"|"level" what a mesh is taken for
---@return prowl.Zone zone
---@return string kind
function source.open(options, mesh_kind)
  local file = options.file
  local kind = options.as or recognize(status.insist(files.read(file))) or mesh_kind
  local chosen = options_for(options, kind)
  local zone, message
  if kind == "level" then
    zone, message = bake(options, chosen)
  elseif kind == "grid" then
    local grid = status.insist(grids.load(file, { cell_size = chosen.cell_size }))
    zone, message = zones.from_grid(grid, { radius = chosen.radius })
    message = message and file .. ": " .. message
  else
    zone, message = ({ navmesh = zones.load, tiled = tiled.zone, ldtk = ldtk.zone })[kind](file, chosen)
  end
  for _, advice in ipairs(ADVICE) do
    message = message and message:gsub(advice[1], advice[2])
  end
  return status.insist(zone, message), kind
end

return source
