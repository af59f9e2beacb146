local editors = assert(require("prowl.import").find()).editors
local corpus = require "spec.support.corpus"
local helpers = require "spec.building.helpers"
local prowl = require "prowl"
local raises = require "spec.support.raises"

local area, refused, rows = helpers.area, helpers.refused, helpers.rows
local to_zone, to_grid, objects = prowl.tiled.zone, prowl.tiled.grid, prowl.tiled.objects
local FOLDER, CELLAR = "spec/fixtures/tiled", "data/cellar.tmj"
local ACROSS, DOWN, DIAGONAL = 0x80000000, 0x40000000, 0x20000000

-- Four by three tiles of ten pixels.
local function map_of(layers, tileset)
  return {
    orientation = "orthogonal",
    width = 4,
    height = 3,
    tilewidth = 10,
    tileheight = 10,
    layers = layers,
    tilesets = { tileset },
  }
end

local function tiles(name, ids)
  local data = {}
  for i = 1, 12 do
    data[i] = ids[i] or 0
  end
  return { type = "tilelayer", name = name, width = 4, height = 3, data = data }
end

local function things(name, list) return { type = "objectgroup", name = name, objects = list } end
local function stones() return { firstgid = 1, source = FOLDER .. "/stones.tsj" } end

-- The bounds of the one hole in a zone of `map_of`.
local function hole(zone, message)
  local walls, box = assert(zone, message):walls(), { 40, 30, 0, 0 }
  for i = 1, #walls, 2 do
    local x, y = walls[i], walls[i + 1]
    if x % 40 ~= 0 or y % 30 ~= 0 then
      box = { math.min(box[1], x), math.min(box[2], y), math.max(box[3], x), math.max(box[4], y) }
    end
  end
  return box
end

describe("a Tiled map", function()
  it("gives the same zone and grid from JSON, from the Lua export and from its table", function()
    for _, map in ipairs { CELLAR, FOLDER .. "/cellar.lua", dofile(FOLDER .. "/cellar.lua") } do
      assert.near(55 * 256 - 1024 * math.tan(math.pi / 16), area(prowl.zone.from_tiled(map)), 1e-6)
      assert.same({
        "############",
        "###..#.....#",
        "###..#..~~.#",
        "#.......~~.#",
        "#....#.....#",
        "#....#.....#",
        "#....#.....#",
        "############",
      }, rows(prowl.grid.from_tiled(map, { see_through = "water" })))
      assert.same(objects(CELLAR), objects(map, "Things"))
    end
  end)

  it("blocks by default what is named or marked so", function()
    local function blocks(name, properties)
      local layer = tiles(name, { 1 })
      layer.properties = properties
      return area(to_zone(map_of { layer, tiles("Solid", {}) })) == 1100
    end
    for _, name in ipairs { "Walls", "COLLISION", "outerWall", "solid_2", "Collision Layer" } do
      assert.is_true(blocks(name), name)
    end
    for _, name in ipairs { "Floor", "Wallpaper", "Wall shadows", "no_collision" } do
      assert.is_false(blocks(name), name)
    end
    assert.is_true(blocks("Trees", { collidable = true }))
    assert.is_true(blocks("Trees", { { name = "solid", type = "bool", value = true } }))
    assert.is_false(blocks("Walls", { solid = false }))
    local torch, wall =
      { name = "wall torch", width = 5, height = 5 }, { class = "Wall", x = 20, width = 10, height = 1 }
    assert.equal(1190, area(to_zone(map_of { things("Props", { torch, wall }) })))
  end)

  it("lists the layers when nothing matches", function()
    local map = map_of { tiles("Floor", { 1 }), things("Props", { { type = "tree" } }) }
    refused('solid = {} if nothing does. Layers: "Floor", "Props". Classes: "tree"', to_zone(map))
    refused("the option 'solid' matches nothing. Layers: \"Floor\"", to_grid(map, { solid = "Flor" }))
    refused("'see_through' matches nothing", to_zone(CELLAR, { see_through = "Lava" }))
    assert.equal(1200, area(to_zone(map, { solid = {} })))
    local backdrop = map_of { things("Wall", { { width = 900, height = 900 } }), tiles("Collision", { 1 }) }
    refused("a picture may be named like a wall", to_zone(backdrop))
  end)

  it("refuses a misspelt name beside one that matches, but not a name that this level merely lacks", function()
    local map = map_of { tiles("Rocks", { 1 }), tiles("Fences", { 0, 1 }), tiles("Roof1", { 0, 0, 1 }) }
    for _, slip in ipairs { "fenses", "fence", "fencces", "fecnes" } do
      local cause = ([['solid' names "%s", which is not there; is it "fences"?]]):format(slip)
      refused(cause, to_zone(map, { solid = { "Rocks", slip } }))
    end
    assert.equal("#...", rows(to_grid(map, { solid = { "Rocks", "Rock", "Lava", "Roof2" } }))[1])
  end)

  it("takes layers, tiles and classes for every role", function()
    local map = map_of({ tiles("Ground", { 3, 4, 2, 4, 4, 4, 4, 4 }) }, stones())
    assert.same({ "#.~.", "....", "...." }, rows(to_grid(map, { solid = 3, see_through = "Water" })))
    assert.same({ "#...", "....", "####" }, rows(to_grid(map, { blocked = { 3 }, walkable = "ground" })))
    assert.equal(600, area(to_zone(map, { walkable = { 4 } })))
    local grid = to_grid(map, { solid = {}, costs = { water = 5, [3] = 2 } })
    assert.same({ 2, 1, 5 }, { grid:cost(1, 1), grid:cost(2, 1), grid:cost(3, 1) })
    local zone = to_zone(map, { solid = {}, areas = { wet = "water" } })
    assert.near(10 + 2 * math.sqrt(50), zone:find_path(15, 5, 35, 5, { costs = { wet = false } }):length(), 1e-9)
  end)

  it("adds up the offsets of groups, which pass on their role", function()
    local layer = tiles("Rocks", { 1 })
    layer.offsetx, layer.visible = 2, false
    local inner = { type = "group", name = "Inner", offsetx = 10, offsety = 3, layers = { layer } }
    assert.same(
      { 13, 8, 23, 18 },
      hole(to_zone(map_of { { name = "Walls", offsetx = 1, offsety = 5, layers = { inner } } }))
    )
  end)

  it("turns an object about its own corner", function()
    local map = map_of { things("Walls", { { x = 20, y = 5, width = 12, height = 4, rotation = 90 } }) }
    assert.same({ 16, 5, 20, 17 }, hole(to_zone(map)))
  end)

  it("reads polygons, polylines, ellipses and capsules", function()
    local function left(object) return area(to_zone(map_of { things("Walls", { object }) })) end
    local points = { { x = 0, y = 0 }, { x = 0, y = 10 }, { x = 10, y = 10 } }
    assert.equal(1150, left { x = 5, y = 5, polygon = points })
    assert.near(1200 - math.pi * 50 * 1.01, left { x = 5, y = 5, width = 20, height = 10, ellipse = true }, 1)
    assert.near(1100 - math.pi * 25 * 1.01, left { x = 5, y = 5, width = 20, height = 10, capsule = true }, 1)
    local fenced = map_of { things("Walls", { { x = 30, y = 0, polyline = points } }) }
    assert.same({ 1200, 2 }, { area(to_zone(fenced)), to_zone(fenced):info().groups })
    assert.same({ "...#", "...#", "...." }, rows(to_grid(fenced)))
  end)

  it("blocks every cell that a thin object reaches into", function()
    local map = map_of { things("Walls", { { x = 9, y = 0, width = 2, height = 20 } }) }
    assert.same({ "##..", "##..", "...." }, rows(to_grid(map)))
  end)

  it("flips a tile's collision shapes with it", function()
    for flags, box in pairs {
      [0] = { 10, 10, 14, 12 },
      [ACROSS] = { 16, 10, 20, 12 },
      [DOWN] = { 10, 18, 14, 20 },
      [DIAGONAL] = { 10, 10, 12, 14 },
      [DIAGONAL + ACROSS] = { 18, 10, 20, 14 },
      [DIAGONAL + ACROSS + DOWN] = { 18, 16, 20, 20 },
    } do
      assert.same(box, hole(to_zone(map_of({ tiles("Ground", { [6] = 1 + flags }) }, stones()))))
    end
  end)

  it("stands a tall tile on its cell's bottom edge", function()
    local trunk = { id = 0, objectGroup = { objects = { { x = 2, y = 4, width = 4, height = 14 } } } }
    local tileset = { firstgid = 5, tilewidth = 10, tileheight = 20, tileoffset = { x = 1, y = 0 }, tiles = { trunk } }
    assert.same({ 13, 4, 17, 18 }, hole(to_zone(map_of({ tiles("Trees", { [6] = 5 }) }, tileset))))
  end)

  it("anchors, scales and flips a tile object", function()
    local object = { gid = 1 + ACROSS, x = 10, y = 25, width = 20, height = 20 }
    assert.same({ 22, 5, 30, 9 }, hole(to_zone(map_of({ things("Props", { object }) }, stones()))))
    local centred = { firstgid = 1, tilewidth = 10, tileheight = 10, objectalignment = "center" }
    assert.same(
      { 15, 10, 25, 20 },
      hole(to_zone(map_of({ things("Walls", { { gid = 1, x = 20, y = 15 } }) }, centred)))
    )
  end)

  it("fits a tile object's picture into its box where the tileset keeps the aspect", function()
    local tileset = { firstgid = 1, tilewidth = 10, tileheight = 10, fillmode = "preserve-aspect-fit" }
    local layer = things("Walls", { { gid = 1, x = 0, y = 20, width = 40, height = 10 } })
    assert.same({ 15, 10, 25, 20 }, hole(to_zone(map_of({ layer }, tileset))))
  end)

  it("fills in an object from its template", function()
    local object = { template = "stone.tj", x = 10, y = 25, properties = { { name = "mass", value = 7 } } }
    local map = map_of { things("Props", { object }) }
    assert.same({ 10, 5, 18, 9 }, hole(to_zone(map, { folder = FOLDER })))
    local stone = objects(map, nil, { folder = FOLDER })[1]
    assert.same({ "stone", { mass = 7, mossy = true } }, { stone.name, stone.properties })
  end)

  it("spans the tiles of an infinite map, wherever they are", function()
    local chunks = {
      { x = -2, y = -1, width = 2, height = 2, data = { 0, 1, 0, 0 } },
      { x = 0, y = 1, width = 3, height = 1, data = { 0, 1, 0 } },
    }
    local map = map_of { { type = "tilelayer", name = "Walls", offsetx = 3, chunks = chunks } }
    map.infinite = true
    assert.same({ "#..", "...", "..#" }, rows(to_grid(map)))
    assert.same({ -7, -10, 23, 20 }, { to_grid(map):bounds() })
    assert.equal(700, area(to_zone(map)))
  end)

  it("unpacks base64, zlib and gzip", function()
    for _, layer in ipairs(editors.decode(helpers.read(FOLDER .. "/packed.tmj")).layers) do
      local expected, compressed = {}, layer.compression ~= ""
      local format = compressed and layer.compression or "base64"
      for i = 0, 599 do
        expected[i + 1] = i % 5 == 0 and ACROSS + 1 or i * i * i % 7 % 3
      end
      assert.same(expected, editors.tiles(layer.data, 600, format))
      assert.is_nil(editors.tiles(layer.data, 599, format))
      for at = 25, compressed and math.min(#layer.data - 12, 120) or 0 do
        local spoilt = layer.data:sub(1, at - 1)
          .. (layer.data:sub(at, at) == "k" and "7" or "k")
          .. layer.data:sub(at + 1)
        local ids = editors.tiles(spoilt, 600, format)
        if ids then assert.same(expected, ids) end
        refused("damaged", editors.tiles(layer.data:sub(1, at - at % 4), 600, format))
      end
    end
    assert.equal("###.##.", rows(to_grid(FOLDER .. "/packed.tmj", { solid = 1 }))[1]:sub(1, 7))
  end)

  it("flips, scales and moves zones, grids and objects alike", function()
    local map = map_of { tiles("Walls", { 1 }), things("Spots", { { x = 5, y = 5, point = true } }) }
    local placing = { flip_y = true, scale = 0.5, origin = { 100, 200 } }
    local spot = objects(map, "Spots", placing)[1]
    assert.same({ 102.5, 212.5 }, { spot.x, spot.y })
    assert.is_false(to_zone(map, placing):contains(spot))
    assert.equal(275, area(to_zone(map, placing)))
    assert.same({ "....", "....", "#..." }, rows(to_grid(map, placing)))
    assert.same({ 1, 3 }, { to_grid(map, placing):to_cell(spot) })
    assert.same({ 0, 0, 4, 3 }, { to_grid(map, { cell_size = 1 }):bounds() })
  end)

  it("hands over objects that serve as points, routes and shapes", function()
    local start, route, gate, barrel = (table.unpack or unpack)(objects(CELLAR, "things"))
    assert.same({ "point", "start", "spawn", 32, 96 }, { start.kind, start.name, start.class, start.x, start.y })
    assert.same({ "polyline", 4, { 168, 96 }, 1.5 }, { route.kind, #route, route[3], route.properties.wait })
    assert.same({ "rectangle", 80, 16, { 88, 56 } }, { gate.kind, gate.x, gate.width, gate.centre })
    assert.same({ "circle", 32, 32, 8 }, { barrel.kind, barrel.x, barrel.y, barrel.radius })
    assert.is_truthy(to_zone(CELLAR):find_path(start, route[1]))
    assert.equal(256 + 56 * 72, area(prowl.zone.from_shapes { walkable = { gate, route } }))
    refused('no object layer "Walls". Object layers and groups: "Things"', objects(CELLAR, "Walls"))
  end)

  it("refuses what it does not support by name, with the setting to change", function()
    refused("use from_ldtk", to_zone "data/cellar.ldtk")
    refused("missing.tmj", to_zone "missing.tmj")
  end)

  it("refuses a tileset that it cannot read only where that could matter", function()
    local function with(name, ids, options)
      return to_zone(map_of({ tiles("Walls", ids) }, { firstgid = 1, source = FOLDER .. name }), options)
    end
    refused("its tileset cannot be read", with("/missing.tsj", { 1 }))
    assert.equal(1100, area(with("/shaped.tsx", { 1 }, { tilesets = false })))
    assert.equal(1200, area(with("/missing.tsj", {})))
  end)

  it("parses a Lua export, and never runs it", function()
    local text = [==[-- a comment
      return { a = 'it\'s\n\065', ["b c"] = [=[
x]]y]=], --[[ more ]] list = { 1, -2.5e1; true, { } }, gone = nil, };]==]
    assert.same({ a = "it's\nA", ["b c"] = "x]]y", list = { 1, -25, true, {} } }, editors.decode(text))
    local programs = { "while true do end", "return { os.exit(1) }", "return { ('x'):rep(1e9) }", "return {} .. 1" }
    for _, code in ipairs(programs) do
      refused("it is never run", helpers.with_file(code, to_zone))
    end
    refused("line 2, column 6: expected the end of the string", editors.decode 'return {\n"open\n}')
    refused("tables nested at most 200 deep", editors.decode("return " .. ("{"):rep(1e5)))
    for size = 0, #text - 2 do
      assert.is_nil(editors.decode(text:sub(1, size)))
    end
  end)

  it("gives a message for any wrong value, and for sizes that it does not hold", function()
    local map = map_of({
      tiles("Walls", { 1, 2 }),
      {
        name = "Far",
        layers = { { name = "Solid", chunks = { { x = 0, y = 0, width = 1, height = 1, data = "AQAAAA==" } } } },
      },
      things("Solid", {
        {
          id = 1,
          gid = 1,
          x = 9,
          y = 20,
          width = 4,
          height = 4,
          rotation = 9,
          properties = { { name = "a", value = 1 } },
        },
        { name = "b", type = "c", polygon = { { x = 0, y = 0 }, { x = 5, y = 25 }, { x = 0, y = 25 } } },
        { template = FOLDER .. "/stone.tj", ellipse = true, width = 3, height = 3 },
      }),
    }, editors.decode(helpers.read(FOLDER .. "/stones.tsj")))
    map.tilesets[1].firstgid, map.tilesets[1].tileoffset, map.infinite = 1, { x = 0, y = 0 }, false
    for _, use in ipairs { to_zone, to_grid, objects } do
      helpers.spoil(map, use)
    end
    map.layers[2].layers[1] = map.layers[2]
    refused("nested over 100 deep", to_zone(map))
    refused("4 bytes", to_zone(map_of { { name = "Walls", width = 4000, height = 4000, data = "AQAAAA==" } }))
  end)

  it("raises on misuse", function()
    raises(
      "prowl.zone.from_tiled: 'map' must be a file's path or a loaded table",
      function() prowl.zone.from_tiled() end
    )
    raises("unknown option 'radius'", function() prowl.grid.from_tiled(CELLAR, { radius = 1 }) end)
    raises("'solid' must be a name", function() to_zone(CELLAR, { solid = { Walls = true } }) end)
    raises("'radius' must be", function() to_zone(CELLAR, { radius = -1 }) end)
    raises("'layer' must be", function() objects(CELLAR, {}) end)
    raises("surplus", function() to_zone(CELLAR, {}, 1) end)
  end)

  it("reads the corpus's maps", function()
    if not corpus.present then return pending "PROWL_CORPUS is not set" end
    local function path(name) return corpus.path("tiled/" .. name .. "/map.json") end
    for _, name in ipairs { "all_layer_types", "b64", "b64_gzip", "b64_zlib", "b64_zstd" } do
      assert.near(48 * 1024 - 208 / 3 * 158 / 3, area(to_zone(path(name), { solid = "Group 1" })), 1e-6)
      assert.near(46 * 1024, area(to_zone(path(name), { solid = { 10, 20 } })), 1e-6)
      refused('Layers: "Tile Layer 1", "Group 1"', to_zone(path(name)))
    end
    for _, name in ipairs { "infinite_map", "infinite_map_b64" } do
      assert.equal(".#......", rows(to_grid(path(name), { solid = 10 }))[2])
    end
    assert.equal(38, #objects(corpus.path "tiled/objects.lua"))
    assert.is_false(to_zone(corpus.path "tiled/objects.lua"):contains(224, 80))
    assert.equal(160, objects(corpus.path "tiled/ortho.lua", "Group 1")[1].radius)
  end)
end)
