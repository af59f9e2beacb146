-- Tile maps. An input is grid text, a Tiled map as JSON or Lua, an LDtk project, or "Z", a count and compressed tiles.
local editors = assert(require("prowl.import").find()).editors
local exercise = require "spec.fuzz.exercise"
local inputs = require "spec.fuzz.inputs"
local prowl = require "prowl"

local function run_editor(bytes)
  local map = exercise.loaded(editors.decode(bytes))
  if type(map) ~= "table" then return end
  -- A map that names a file may reach the fixtures alone.
  for name in bytes:gmatch '"([^"]*)"' do
    if name:find "^[/\\]" or name:find("..", 1, true) then return end
  end
  local is_ldtk = map.levels or map.worlds or map.layerInstances
  local reader, turn = is_ldtk and prowl.ldtk or prowl.tiled, #bytes % 4
  local options = { folder = is_ldtk and "spec/fixtures/ldtk" or "spec/fixtures/tiled", flip_y = turn == 1 }
  if is_ldtk then options.world = #bytes % 3 == 0 end
  if turn == 0 then return exercise.loaded((reader.objects or reader.entities)(map, nil, options)) end
  if turn == 1 then return exercise.grid(reader.grid(map, options)) end
  if turn == 2 then options.solid = { 1, "collision" } end
  local zone = exercise.loaded(reader.zone(map, options))
  if zone then zone:find_path(zone:info().min, zone:info().max, { partial = true }) end
end

local function run_tiles(bytes)
  local count = (bytes:byte(2) or 0) + 256 * (bytes:byte(3) or 0)
  local tiles = exercise.loaded(editors.tiles(inputs.to_base64(bytes:sub(4)), count, "zlib"))
  assert(not tiles or #tiles == count, "the tiles are miscounted")
end

return {
  reads_in_lua = true,
  run = function(bytes)
    if bytes:sub(1, 1) == "Z" then return run_tiles(bytes) end
    if bytes:find "^%s*[{r-]" then return run_editor(bytes) end
    local legend = { blocked = { "#", "█", 1 }, see_through = "~", costs = { [","] = 4, [2] = 0.5 } }
    exercise.grid(prowl.grid.decode(bytes, #bytes % 2 == 0 and legend or nil))
  end,
  seeds = function()
    local seeds = {
      "....#.\n.##.~,\n.█ ..,\n......\n",
      "type octile\nheight 3\nwidth 4\nmap\n..@.\n.TW.\nS...\n",
      "0,0,1\r\n0,-1,2\r\n0,0,0\r\n",
      "\254\255\0.\0#\0\n\0.\0.",
    }
    local maps = inputs.read_all "data/cellar.* spec/fixtures/tiled/*.lua spec/fixtures/ldtk/*.ldtk"
    for _, map in ipairs(maps) do
      for padding = 0, 3 do
        seeds[#seeds + 1] = map:gsub("\n +", "\n"):gsub('": ', '":') .. (" "):rep(padding)
      end
    end
    local packed = inputs.read_all("spec/fixtures/tiled/packed.tmj")[1]
    for layer, text in packed:gmatch '({[^{]-"compression": "%a+", "data": "(.-)".-})' do
      seeds[#seeds + 1] = "Z\88\2" .. inputs.from_base64(text)
      seeds[#seeds + 1] = packed:match '^.-"layers": %[' .. layer:gsub('"name": "', "%0wall ") .. "]}"
    end
    return seeds
  end,
  words = inputs.words(
    [[infinite chunks layers objects group objectgroup tilelayer tilesets firstgid source template gid rotation ellipse
      capsule point polygon polyline offsetx offsety tileoffset objectalignment tiles properties class encoding base64
      compression zlib gzip width height tilewidth tileheight x y solid wall see_through stones.tsj stone.tj plain.tsx
      levels worlds worldLayout worldX worldY worldDepth externalRelPath layerInstances __type __gridSize __cWid __cHei
      intGridCsv gridTiles autoLayerTiles entityInstances fieldInstances __value __pivot __tags px
      pxWid pxHei enumTags]],
    [=[null true false nil [] {} return --[[ ]] -- [" "]= \x41 \u{41} \65 0x1p4 2147483649
      1073741825 536870913 ; octile]=]
  ),
}
