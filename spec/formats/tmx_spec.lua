-- Maps as Tiled saves them. Tiled itself wrote and drew those in drawn/; the script there does it again.
local drawn = require "spec.support.drawn"
local helpers = require "spec.building.helpers"
local lfs = require "lfs"
local prowl = require "prowl"

local area, refused = helpers.area, helpers.refused
local to_zone, to_grid, objects = prowl.zone.from_tiled, prowl.grid.from_tiled, prowl.tiled.objects
local FOLDER = "spec/fixtures/tiled/drawn/"

local function drawing_corner(name)
  if name == "infinite" then return -16 * 32, -16 * 28 end
  if name == "infinite-isometric" then return -32 * 24, -32 * 12 end
  if name ~= "infinite-hexagonal" then return 0, 0 end
  if helpers.read(FOLDER .. name .. ".tmx"):find 'staggeraxis="x"' then return -16 * 24, -16 * 36 end
  return -16 * 32, -16 * 26
end

local function tmx(body, attributes)
  local form = '<map width="3" height="2" tilewidth="16" tileheight="16" %s>%s</map>'
  return form:format(attributes or "", body)
end

local function walls(data) return '<layer name="Walls" width="3" height="2">' .. data .. "</layer>" end

local NAMES = "orthogonal isometric staggered-x staggered-y hexagonal-x hexagonal-y infinite infinite-isometric "
  .. "infinite-hexagonal"

for name in NAMES:gmatch "%S+" do
  describe("the map " .. name, function()
    local path = FOLDER .. name

    it("has its ground where Tiled draws it", function()
      local zone, x, y = assert(to_zone(path .. ".tmx")), drawing_corner(name)
      local wrong, ground = drawn.compare(zone, path .. ".runs", x, y)
      assert.is_true(wrong <= 3 and ground > 2000, wrong) -- the pen overshoots at sharp corners
      assert.is_true(drawn.compare(zone, path .. ".runs", x, y + 7) > 20)
    end)

    it("is the same as XML, as JSON and as Lua", function()
      for _, form in ipairs { ".tmj", ".lua" } do
        assert.is_true(to_zone(path .. ".tmx"):encode() == assert(to_zone(path .. form)):encode(), form)
        assert.same(objects(path .. ".tmx", nil, { flip_y = true }), objects(path .. form, nil, { flip_y = true }))
      end
    end)

    it("stands on y = 0 when it is flipped, with its objects", function()
      local options = { flip_y = true, solid = "Obstacles" }
      local zone, plain = assert(to_zone(path .. ".tmx", options)), assert(to_zone(path .. ".tmx", { solid = {} }))
      assert.equal(0, to_zone(path .. ".tmx", { flip_y = true, solid = {} }):info().min[2])
      local object = objects(path .. ".tmx", nil, { flip_y = true })[3]
      assert.near(plain:info().max[2] - objects(path .. ".tmx")[3].centre[2], object.centre[2], 1e-9)
      assert.is_false(zone:contains(object.centre))
    end)

    it("gives a grid whose cells are open just where they are wholly ground", function()
      for _, options in ipairs { {}, { flip_y = true, scale = 0.25, origin = { 7, -3 } } } do
        local zone, grid = assert(to_zone(path .. ".tmx", options)), assert(to_grid(path .. ".tmx", options))
        local whole = prowl.zone.from_grid(assert(to_grid(path .. ".tmx", { solid = {} })))
        assert.near(area(to_zone(path .. ".tmx", { solid = {} })), area(whole), 1e-6)
        local columns, rows = grid:size()
        local box, touched = zone:info(), {}
        for x = box.min[1] + 0.013, box.max[1], options.scale or 1 do
          for y = box.min[2] + 0.017, box.max[2], 2 * (options.scale or 1) do
            local column, row = grid:to_cell(x, y)
            if column and not zone:contains(x, y) then touched[row * columns + column] = true end
          end
        end
        local needless = 0
        for row = 1, rows do
          for column = 1, columns do
            if touched[row * columns + column] then assert.is_true(grid:is_blocked(column, row)) end
            if grid:is_blocked(column, row) and not touched[row * columns + column] then needless = needless + 1 end
          end
        end
        assert.is_true(needless <= 3, needless) -- a sliver may fall between the samples
      end
    end)
  end)
end

describe("a .tmx file", function()
  local function read(text, use, ...)
    local extra = { ... }
    return helpers.with_file(text, function(path) return (use or to_zone)(path, extra[1], extra[2]) end)
  end

  it("gives what its JSON gives", function()
    assert.equal(to_zone("data/cellar.tmj"):encode(), to_zone("data/cellar.tmx"):encode())
    assert.same(objects "data/cellar.tmj", objects "data/cellar.tmx")
  end)

  it("may have a DOCTYPE, a byte order mark, CRLF and blank lines before it", function()
    local heading = '\239\187\191\r\n<?xml version="1.0"?>\r\n<!DOCTYPE map SYSTEM "map.dtd">'
    assert.equal(5 * 256, area(read(heading .. tmx(walls '<data encoding="csv">\r\n0, 1,0,\r\n0,0,0\r\n</data>'))))
  end)

  it("has properties of every type", function()
    local list = read(
      tmx [[<objectgroup name="A"><object id="1" x="1" y="2"><properties>
        <property name="on" type="bool" value="true"/><property name="n" type="float" value="-1.5"/>
        <property name="to" type="object" value="7"/><property name="digits" value="007"/>
        <property name="lines">a
b &amp; c</property><property name="stats" type="class"><properties><property name="hp" type="int" value="3"/>
        </properties></property></properties></object></objectgroup>]],
      objects
    )
    assert.same(
      { on = true, n = -1.5, to = 7, digits = "007", lines = "a\nb & c", stats = { hp = 3 } },
      list[1].properties
    )
  end)

  it("takes a class, a shape and properties from a template", function()
    local boulder = objects(FOLDER .. "orthogonal.tmx")[3]
    assert.same(
      { "boulder", "obstacle", 16, { mass = 2.5 } },
      { boulder.name, boulder.class, #boulder, boulder.properties }
    )
  end)

  it("may be oblique", function()
    local post = '<objectgroup><object x="16" y="32"><point/></object></objectgroup>'
    local map =
      tmx(walls '<data encoding="csv">0,0,0,0,1,0</data>' .. post, 'orientation="oblique" skewx="8" skewy="-4"')
    local zone = assert(read(map))
    assert.equal(5 * (256 + 32), area(zone))
    assert.same({ false, true, true }, { zone:contains(36, 18), zone:contains(20, 22), zone:contains(52, 14) })
    assert.same({ 32, 28 }, read(map, objects)[1].centre)
    refused("a grid cannot be oblique", read(map, to_grid))
  end)

  it("names the file that it looked for", function()
    local layer = walls '<data encoding="csv">1,0,0,0,0,0</data>'
    refused("gone.tsx: No such file", read(tmx('<tileset firstgid="1" source="gone.tsx"/>' .. layer)))
    refused("gone.tx: No such file", read(tmx '<objectgroup><object template="gone.tx"/></objectgroup>'))
  end)

  it("is refused with the cause", function()
    refused("line 2: the XML cannot be read: mismatched tag", read "<map>\n</layer>")
    refused("entities and other declarations are refused", read '<!DOCTYPE map [<!ENTITY a "aaaa">]><map a="&a;"/>')
    refused("nested 256 deep", read(("<group>"):rep(1e5)))
    refused("not from Tiled: it starts with <svg>", read "<svg/>")
    refused("fewer than its 6 tiles", read(tmx(walls '<data encoding="csv">1,0</data>')))
    refused("item 2 of the CSV is not a tile id", read(tmx(walls '<data encoding="csv">1,-1,0,0,0,0</data>')))
    refused("'x' must be a number", read(tmx '<objectgroup name="Walls"><object x="1,5"/></objectgroup>'))
    refused("polar maps are not supported", read(tmx("", 'orientation="polar"')))
    refused("lz4 compression is unknown", read(tmx(walls '<data encoding="base64" compression="lz4">AA==</data>')))
  end)

  it("stops unpacking a layer that holds more than its size", function()
    local megabyte =
      '<data encoding="base64" compression="zstd">KLUv/QBYAgAQAAIAEAACABAAAgAQAAIAEAACABAAAgAQAAMAEAA=</data>'
    assert.equal(512 * 512 * 256, area(read((tmx(walls(megabyte)):gsub('="[32]"', '="512"')))))
    refused("does not unpack to 24 bytes", read(tmx(walls(megabyte))))
  end)

  it("reads each example that ships with Tiled", function()
    local examples, count = "/usr/share/doc/tiled/examples", 0
    if not lfs.attributes(examples .. "/desert.tmx") then return pending "Tiled's examples are not installed" end
    for _, folder in ipairs { examples, examples .. "/rpg", examples .. "/sewer_automap" } do
      for name in lfs.dir(folder) do
        if name:find "%.tmx$" then
          count = count + (area(to_zone(folder .. "/" .. name, { solid = {} })) > 0 and 1 or 0)
        end
      end
    end
    assert.is_true(count >= 15)
  end)
end)

describe("a Lua export", function()
  it("is said to lack its templates' classes", function()
    local map = dofile "spec/fixtures/tiled/cellar.lua"
    map.luaversion, map.tiledversion = "5.1", "1.10.2"
    map.layers[#map.layers].objects[1].type = ""
    refused(
      "A Lua export leaves out the class that an object takes from its template",
      to_zone(map, { solid = "Rock" })
    )
  end)
end)

describe("a map that Simple Tiled Implementation has loaded", function()
  local function export(orientation)
    local corners = { { x = 0, y = 0 }, { x = 8, y = 0 }, { x = 0, y = 4 } }
    local rock = { id = 1, shape = "polygon", x = 16, y = 8, rotation = 90, polygon = corners }
    local layers = {
      { type = "tilelayer", name = "Stones", width = 2, height = 2, data = { 0, 0, 1, 0 } },
      { type = "objectgroup", name = "Rocks", objects = { rock } },
    }
    local group = { type = "group", name = "Walls", layers = layers }
    return { orientation = orientation, width = 2, height = 2, tilewidth = 32, tileheight = 16, layers = { group } }
  end

  -- As STI leaves that export, when it is drawn 5 to the right.
  local function loaded(orientation, corners)
    local map = export(orientation)
    map.tileInstances, map.offsetx, map.offsety, map.layers = {}, 5, 0, map.layers[1].layers
    for _, layer in ipairs(map.layers) do
      layer.name, layer.x, layer.y = "Walls." .. layer.name, 5, 0
    end
    map.layers[1].data, map.layers[2].objects[1].polygon = { {}, { { gid = 1 } } }, corners
    map.layers[3] = { type = "customlayer", name = "Sprites", data = { "the game's own" } }
    return map
  end

  for orientation, corners in pairs {
    orthogonal = { { x = 21, y = 8 }, { x = 21, y = 16 }, { x = 17, y = 8 } },
    isometric = { { x = 45, y = 14.5 }, { x = 41, y = 22.5 }, { x = 43, y = 10.5 } },
  } do
    it("gives the ground of its export, " .. orientation, function()
      local map = loaded(orientation, corners)
      local expected = to_zone(export(orientation), { origin = { 5, 0 } })
      assert.same(expected:walls(), assert(to_zone(map, { solid = { "Stones", "Walls.Rocks" } })):walls())
      assert.equal(1, #objects(map, "Rocks"))
    end)
  end
end)
