-- Tile maps. An input is grid text, a Tiled map in any form, an LDtk project, or "Z", a count and compressed tiles.
local editors = assert(require("prowl.import").find()).editors
local exercise = require "spec.fuzz.exercise"
local inputs = require "spec.fuzz.inputs"
local prowl = require "prowl"

local function run_editor(bytes)
  local map = exercise.loaded(editors.decode(bytes))
  if type(map) ~= "table" then return end
  -- A map that names a file may reach the fixtures alone.
  for name in bytes:gmatch "[\"']([^\"']*)" do
    if name:find "^[/\\]" and not name:find "^/>" or name:find "%.%." or name:find "&#" then return end
  end
  local is_ldtk = map.levels or map.worlds or map.layerInstances
  local reader, turn = is_ldtk and prowl.ldtk or prowl.tiled, #bytes % 5
  local options = { folder = is_ldtk and "spec/fixtures/ldtk" or "spec/fixtures/tiled/drawn", flip_y = turn == 1 }
  if is_ldtk then options.world = #bytes % 3 == 0 end
  if turn == 0 then return exercise.loaded((reader.objects or reader.entities)(map, nil, options)) end
  if turn == 1 then return exercise.grid(reader.grid(map, options)) end
  if turn == 4 then
    options.stream = is_ldtk and #bytes % 2 == 0 or nil
    local level = exercise.loaded(prowl.level.load(map, options))
    if level then exercise.loaded(level:stream({ 0, 0 }, 1000)) end
    return level and level.world:update(0.1)
  end
  if turn == 2 then options.solid = { 1, "collision" } end
  local zone = exercise.loaded(reader.zone(map, options))
  if zone then zone:find_path(zone:info().min, zone:info().max, { partial = true }) end
end

local function run_tiles(bytes)
  local count = (bytes:byte(2) or 0) + 256 * (bytes:byte(3) or 0)
  for _, format in ipairs { "zlib", "gzip", "zstd", "base64" } do
    local tiles = exercise.loaded(editors.tiles(inputs.to_base64(bytes:sub(4)), count, format))
    assert(not tiles or #tiles == count, "the tiles are miscounted")
  end
end

return {
  reads_in_lua = true,
  run = function(bytes)
    if bytes:sub(1, 1) == "Z" then return run_tiles(bytes) end
    if bytes:find "^%s*[{<r-]" then return run_editor(bytes) end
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
    local maps = inputs.read_all(
      "data/*.tm? data/*.ldtk spec/fixtures/tiled/*.lua spec/fixtures/tiled/drawn/[hios]*[lcx].tmx "
        .. "spec/fixtures/ldtk/*.ldtk"
    )
    for _, map in ipairs(maps) do
      for padding = 0, 4 do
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
      pxWid pxHei enumTags isometric staggered hexagonal zstd csv guard npc player route door link area concealment to
      keys sight heading wait order team behaviour]],
    [=[null true false nil [] {} return --[[ ]] -- [" "]= \x41 \u{41} \65 0x1p4 2147483649
      1073741825 536870913 ; octile <group> </group> <point/> <ellipse/> <chunk <tile <property <![CDATA[ <!DOCTYPE
      &amp; staggeraxis="x" hexsidelength="8" rotation="30" gid="1" type="class"]=]
  ),
}
