local editors = assert(require("prowl.import").find()).editors
local corpus = require "spec.support.corpus"
local helpers = require "spec.building.helpers"
local prowl = require "prowl"
local raises = require "spec.support.raises"

local area, refused, rows = helpers.area, helpers.refused, helpers.rows
local to_zone, to_grid, entities = prowl.ldtk.zone, prowl.ldtk.grid, prowl.ldtk.entities
local CELLAR, CELLARS = "data/cellar.ldtk", "spec/fixtures/ldtk/cellars.ldtk"

local function load(path) return assert(editors.decode(helpers.read(path))) end

describe("an LDtk project", function()
  it("blocks the values that are named as walls, from a path or a table", function()
    for _, project in ipairs { CELLAR, load(CELLAR) } do
      assert.equal(55 * 256, area(prowl.zone.from_ldtk(project)))
      assert.equal("#....#.....#", rows(prowl.grid.from_ldtk(project))[3])
    end
  end)

  it("takes layers, values and entities for every role", function()
    assert.equal("#....#..~~.#", rows(to_grid(CELLAR, { see_through = "water" }))[3])
    assert.equal("........##..", rows(to_grid(CELLAR, { solid = 2 }))[3])
    assert.equal("#....#..##.#", rows(to_grid(CELLAR, { solid = { "Ground", "Door" } }))[4])
    assert.equal(96 * 256, area(to_zone(CELLAR, { solid = "Crate" })))
    assert.equal(3, to_grid(CELLAR, { costs = { water = 3 } }):cost(9, 3))
    refused(
      'matches nothing. Layers: "Ground", "Entities". IntGrid values: "water", "walls"',
      to_zone(CELLAR, { solid = "rock" })
    )
  end)

  it("reads offsets, finer layers and tagged tiles", function()
    local project = load(CELLAR)
    project.defs.tilesets = { { uid = 9, enumTags = { { enumValueId = "Solid", tileIds = { 4 } } } } }
    local layer =
      { __identifier = "Props", __type = "Tiles", __gridSize = 8, __tilesetDefUid = 9, __pxTotalOffsetX = 8 }
    layer.gridTiles = { { px = { 16, 16 }, t = 4 }, { px = { 32, 32 }, t = 5 } }
    table.insert(project.levels[1].layerInstances, 1, layer)
    assert.equal(55 * 256 - 64, area(to_zone(project)))
    assert.equal("##.#......##..........##", rows(to_grid(project))[3])
  end)

  it("blocks all that a large tile covers, about its layer's pivot", function()
    local layer = { __identifier = "Walls", __type = "Tiles", __gridSize = 16, __tilesetDefUid = 1, layerDefUid = 2 }
    layer.gridTiles = { { px = { 16, 16 }, t = 0 } }
    local project = { defs = { tilesets = { { uid = 1, tileGridSize = 32 } }, layers = { { uid = 2 } } } }
    project.levels = { { pxWid = 48, pxHei = 48, layerInstances = { layer } } }
    assert.same({ "...", ".##", ".##" }, rows(to_grid(project)))
    project.defs.layers[1].tilePivotY = 1
    assert.same({ ".##", ".##", "..." }, rows(to_grid(project)))
  end)

  it("lets a ladder on a layer of collisions be walked, unless the whole layer is asked for", function()
    local layer = { __identifier = "Collisions", __type = "IntGrid", __gridSize = 16, __cWid = 3, __cHei = 1 }
    layer.intGridCsv = { 1, 2, 0 }
    local values = { { value = 1, identifier = "stone" }, { value = 2, identifier = "Ladder" } }
    local project = { defs = { layers = { { intGridValues = values } } } }
    project.levels = { { pxWid = 48, pxHei = 16, layerInstances = { layer } } }
    assert.same({ "#.." }, rows(to_grid(project)))
    assert.same({ "##." }, rows(to_grid(project, { solid = "Collisions" })))
  end)

  it(
    "says what to do with a project from before 0.8",
    function()
      refused("open and save the project in a newer LDtk", to_zone { jsonVersion = "0.5.2-beta", levels = { {} } })
    end
  )

  it("finds a level by identifier, iid or position, in a file of its own", function()
    assert.same({ "#..", "..." }, rows(to_grid(CELLARS)))
    for _, level in ipairs { "East", "east-iid", 2 } do
      assert.same({ "...", ".##" }, rows(to_grid(CELLARS, { level = level })))
    end
    assert.equal(1280, area(to_zone(load(CELLARS), { folder = "spec/fixtures/ldtk" })))
    assert.equal(1024, area(to_zone("spec/fixtures/ldtk/cellars/East.ldtkl", { solid = 1 })))
    refused('no level "North". Levels: "West", "East"', to_zone(CELLARS, { level = "North" }))
    refused('level "West": its own file cannot be read: cellars/West.ldtkl', to_zone(load(CELLARS)))
    refused("use from_tiled", to_zone "data/cellar.tmj")
  end)

  it("joins a world's levels", function()
    assert.same({ "#..###", "......", "###.##" }, rows(to_grid(CELLARS, { world = true })))
    assert.is_true(to_zone(CELLARS, { world = true }):can_walk(-40, 24, 40, 24))
    assert.same({ 0, 16, 48, 48 }, { to_grid(CELLARS, { world = true, level = "East" }):bounds() })
    local project = load(CELLARS)
    project.worlds[1].worldLayout = "LinearVertical"
    assert.same({ "#..", "...", "...", ".##" }, rows(to_grid(project, { world = true, folder = "spec/fixtures/ldtk" })))
  end)

  it("hands over entities, with their points in world units", function()
    local list = entities(CELLAR, "Cellar")
    local player, guard, door = list[1], list[2], list[3]
    assert.same(
      { "Player", 32, 96, { 40, 104 }, { 40, 112 } },
      { player.class, player.x, player.y, player.centre, player.pivot }
    )
    assert.same({ route = { { 168, 24 }, { 168, 104 } } }, guard.properties)
    assert.same({ "gate", "Door" }, { door.name, door.class })
    assert.equal(256, area(prowl.zone.from_shapes { walkable = { door } }))
    guard = entities(CELLAR, nil, { flip_y = true, scale = 1 / 16 })[2]
    assert.same({ 6, 6, 1, { 10.5, 6.5 } }, { guard.x, guard.y, guard.height, guard.properties.route[1] })
  end)

  it("gives a message for any wrong value", function()
    local project = load(CELLAR)
    project.defs.tilesets = { { uid = 9, enumTags = { { enumValueId = "Solid", tileIds = { 4 } } } } }
    local layer = project.levels[1].layerInstances[2]
    layer.__tilesetDefUid, layer.autoLayerTiles = 9, { { px = { 16, 16 }, t = 4 } }
    helpers.spoil(project, to_zone)
    helpers.spoil(project, entities)
  end)

  it("raises on misuse", function()
    raises("prowl.zone.from_ldtk: 'project' must be", function() prowl.zone.from_ldtk(5) end)
    raises("'level' must be", function() to_grid(CELLAR, { level = 0 }) end)
    raises("'level' must be", function() entities(CELLAR, {}) end)
  end)

  it("reads the corpus's projects", function()
    if not corpus.present then return pending "PROWL_CORPUS is not set" end
    assert.equal((17 * 16 - 82) * 256, area(to_zone(corpus.path "ldtk/AutoLayers_2_stamps.ldtk")))
    for level = 1, 3 do
      local open, file = 0, corpus.path(("ldtk/SeparateLevelFiles/World_Level_%d.ldtkl"):format(level - 1))
      for _, value in ipairs(load(file).layerInstances[1].intGridCsv) do
        open = open + (value == 0 and 1 or 0)
      end
      assert.equal(open * 256, area(to_zone(corpus.path "ldtk/SeparateLevelFiles.ldtk", { level = level })))
    end
  end)
end)
