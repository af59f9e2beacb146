-- Worlds of several maps, held to the same tiles as one map.
local files = require "prowl.files"
local helpers = require "spec.building.helpers"
local prowl = require "prowl"
local support = require "spec.formats.support"

local SIDE, TILE, ACROSS, DOWN = 6, 16, 3, 2
local SPAN = SIDE * TILE

local function generator(seed)
  return function()
    seed = seed * 16807 % 2147483647
    return seed / 2147483647
  end
end

-- Tiles by row and column, from 0.
local function scatter(random)
  local tiles = {}
  for row = 0, DOWN * SIDE - 1 do
    tiles[row] = {}
    for column = 0, ACROSS * SIDE - 1 do
      tiles[row][column] = random() < 0.22 and not (row % SIDE == 2 and column % SIDE == 2) and 1 or 0
    end
  end
  return tiles
end

local function cut(tiles, left, top, columns, rows)
  local list = {}
  for i = 0, columns * rows - 1 do
    list[i + 1] = tiles[top + math.floor(i / columns)][left + i % columns]
  end
  return list
end

local function whole(tiles)
  local columns, rows = ACROSS * SIDE, DOWN * SIDE
  local walls = { name = "Walls", width = columns, height = rows, data = cut(tiles, 0, 0, columns, rows) }
  return { width = columns, height = rows, tilewidth = TILE, tileheight = TILE, layers = { walls } }
end

local MAP = [[<map width="6" height="6" tilewidth="16" tileheight="16"><layer name="Walls" width="6" height="6">
<data encoding="csv">%s</data></layer><objectgroup><object id="1" name="sam" type="%s" x="40" y="40">
<point/></object><object id="2" type="loot" x="8" y="8"/></objectgroup></map>]]

-- Gives the paths of a world that lists its maps, and of one that has a pattern for them.
local function tiled_world(tiles)
  local folder, entries = support.scratch_folder "pieces" .. "/", {}
  for i = 0, ACROSS * DOWN - 1 do
    local x, y = i % ACROSS, math.floor(i / ACROSS)
    local name = ("map-%d_%d.tmx"):format(x, y)
    local csv = table.concat(cut(tiles, x * SIDE, y * SIDE, SIDE, SIDE), ",")
    assert(files.write(folder .. name, MAP:format(csv, i == 0 and "npc" or "guard")))
    entries[i + 1] = ('{"fileName":"%s","x":%d,"y":%d}'):format(name, x * SPAN, y * SPAN)
  end
  local pattern = [[{"patterns":[{"regexp":"map-(\\d+)_(\\d+)\\.tmx","multiplierX":96,"multiplierY":96}]}]]
  assert(files.write(folder .. "listed.world", '{"type":"world","maps":[' .. table.concat(entries, ",") .. "]}"))
  assert(files.write(folder .. "matched.world", pattern))
  return folder .. "listed.world", folder .. "matched.world"
end

local function ldtk_world(tiles)
  local levels = {}
  for i = 0, ACROSS * DOWN - 1 do
    local x, y = i % ACROSS, math.floor(i / ACROSS)
    local walls = { __identifier = "Walls", __type = "IntGrid", __cWid = SIDE, __cHei = SIDE, __gridSize = TILE }
    walls.intGridCsv = cut(tiles, x * SIDE, y * SIDE, SIDE, SIDE)
    levels[i + 1] = { identifier = "L" .. i, worldX = x * SPAN, worldY = y * SPAN, pxWid = SPAN, pxHei = SPAN }
    levels[i + 1].layerInstances = { walls }
  end
  return { jsonVersion = "1.5.3", levels = levels }
end

local function assert_alike(expected, zone, random)
  assert.near(expected:info().area, zone:info().area, 1e-3 * expected:info().area)
  for _ = 1, 25 do
    local from = { expected:random_point { seed = math.floor(random() * 1e6) } }
    local to = { expected:random_point { seed = math.floor(random() * 1e6) } }
    local path, joined = expected:find_path(from, to), zone:find_path(from, to)
    assert.near(path and path:length() or -1, joined and joined:length() or -1, 0.5)
    assert.equal(expected:can_see(from, to), zone:can_see(from, to))
  end
end

describe("a world of maps", function()
  for seed = 1, tonumber(os.getenv "PROWL_SEEDS") or 2 do
    it("has the ground of one large map, with an inset or without, seed " .. seed, function()
      local random = generator(seed * 7919)
      local tiles = scatter(random)
      local listed, matched = tiled_world(tiles)
      for _, options in ipairs { {}, { radius = 5 }, { radius = 2, flip_y = true, scale = 0.5, origin = { 7, -3 } } } do
        local expected = assert(prowl.zone.from_tiled(whole(tiles), options))
        assert_alike(expected, assert(prowl.zone.from_tiled(listed, options)), random)
        assert_alike(expected, assert(prowl.level.load(matched, options)).zone, random)
        options.stream = true
        local level = assert(prowl.level.load(ldtk_world(tiles), options))
        assert(level:stream({ 0, 0 }, 1000))
        assert_alike(expected, level.zone, random)
      end
    end)
  end

  it("streams the maps near a point, whose people come only once", function()
    local level = assert(prowl.level.load(tiled_world(scatter(generator(1))), { stream = true }))
    local zone, world = level.zone, level.world
    assert.same({ 1, false }, { world:count(), zone:contains(232, 40) })
    assert(level:stream({ 232, 40 }, 10))
    assert.same({ 2, true, false }, { world:count(), zone:contains(232, 40), zone:contains(136, 40) })
    assert.is_false(zone:contains(40, 40))
    assert(level:stream({ 40, 40 }, 10))
    world:update(0.1)
    assert.same({ true, false }, { zone:contains(40, 40), zone:contains(232, 40) })
    assert(level:stream({ 232, 40 }, 10))
    world:update(0.1)
    assert.same({ 2, 2, 232, 40 }, { world:count(), #level.objects, world:get("map-2_0.tmx/sam"):position() })
  end)

  it("is restored with the maps that it had", function()
    local path = tiled_world(scatter(generator(1)))
    local level = assert(prowl.level.load(path, { stream = true }))
    assert(level:stream({ 232, 40 }, 10))
    local again = assert(prowl.level.load(path, { stream = true }))
    assert(again.world:restore(assert(level.world:encode())))
    assert.is_false(again.zone:contains(40, 40))
    assert(again:stream({ 232, 40 }, 10))
    assert.same({ 2, 2, true }, { again.world:count(), #again.objects, again.zone:contains(232, 40) })
  end)

  it("names a map that is missing, or that overlaps another", function()
    local folder = tiled_world(scatter(generator(1))):match "^.*/"
    local function with(name, x)
      local maps = { { fileName = "map-0_0.tmx" }, { fileName = name, x = x } }
      return prowl.zone.from_tiled({ maps = maps }, { folder = folder })
    end
    helpers.refused("gone.tmx: No such file", with("gone.tmx", 96))
    helpers.refused("overlaps", with("map-1_0.tmx", 48))
  end)
end)
