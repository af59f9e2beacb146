local corpus = require "spec.support.corpus"
local prowl = require "prowl"
local raises = require "spec.support.raises"

local function box(x1, y1, x2, y2) return { x = x1, y = y1, width = x2 - x1, height = y2 - y1 } end
local function build(plan) return assert(prowl.zone.from_shapes(plan)) end
local function area(zone) return zone:info().area end
local FLOOR = box(0, 0, 10, 10)

describe("prowl.zone.from_shapes", function()
  it("subtracts overlapping obstacles of either winding", function()
    local zone = build { walkable = { FLOOR }, obstacles = { { 2, 2, 2, 6, 6, 6, 6, 2 }, { 4, 4, 8, 4, 8, 8, 4, 8 } } }
    assert.equal(72, area(zone))
    assert.is_false(zone:contains(5, 5))
  end)

  it("lets no path through a point where obstacles touch", function()
    assert.equal(15, area(build { walkable = { box(0, 0, 4, 4) }, obstacles = { box(0, 0, 1, 1) } }))
    local zone = build { walkable = { box(0, 0, 4, 4) }, obstacles = { box(1, 1, 2, 2), box(2, 2, 3, 3) } }
    assert.equal(14, area(zone))
    assert.near(2 + math.sqrt(2), zone:find_path(1.5, 2.5, 2.5, 1.5):length(), 1e-9)
  end)

  it("joins shapes that overlap or share an edge, and keeps no corner of the seam", function()
    for _, edge in ipairs { 4, 6 } do
      local zone = build { walkable = { box(0, 0, 6, 4), box(edge, 0, 10, 4) } }
      assert.same({ 40, 2, 4 }, { area(zone), zone:info().polygons, zone:info().vertices })
      assert.equal(2, #zone:find_path(1, 2, 9, 2))
    end
  end)

  it("keeps a gap of a thousandth, unless it is welded", function()
    local plan = { walkable = { FLOOR }, obstacles = { box(0, 0, 5, 5), box(5.001, 5, 10, 10) } }
    assert.near(50.005, area(build(plan)), 1e-9)
    assert.is_true(build(plan):reachable(1, 9, 9, 1))
    plan.weld = 0.01
    assert.is_false(build(plan):reachable(1, 9, 9, 1))
  end)

  it("leaves no crack where turned obstacles abut", function()
    for step = 1, 40 do
      local cosine, sine = prowl.math.direction(step / 7)
      local function turned(...)
        local flat = { ... }
        for i = 1, #flat, 2 do
          flat[i], flat[i + 1] = flat[i] * cosine - flat[i + 1] * sine, flat[i] * sine + flat[i + 1] * cosine
        end
        return flat
      end
      local obstacles = { turned(0, 3, 5, 3, 5, 6, 0, 6), turned(5, 4.1, 10, 4.1, 10, 5.3, 5, 5.3) }
      local info = build { walkable = { turned(0, 0, 10, 0, 10, 10, 0, 10) }, obstacles = obstacles }:info()
      assert.same({ 2, 12 }, { info.groups, info.vertices })
    end
  end)

  it("fills both lobes of an outline that crosses itself, also over another shape", function()
    local bow = { 0, 0, 4, 4, 4, 0, 0, 4 }
    assert.equal(8, area(build { walkable = { bow } }))
    assert.equal(16, area(build { walkable = { bow, box(0, 0, 4, 4) } }))
  end)

  it("reads holes in holes, and holes that overlap or stick out", function()
    local pond =
      { x = 1, y = 1, width = 8, height = 8, holes = { { 3, 3, 7, 3, 7, 7, 3, 7, holes = { box(4, 4, 6, 6) } } } }
    local zone = build { walkable = { { 0, 0, 10, 0, 10, 10, 0, 10, holes = { pond } } } }
    assert.same({ 100 - 64 + 16 - 4, 2 }, { area(zone), zone:info().groups })
    local holes = { box(2, 2, 6, 6), box(4, 4, 12, 8) }
    assert.equal(100 - 36, area(build { walkable = { { 0, 0, 10, 0, 10, 10, 0, 10, holes = holes } } }))
  end)

  it("keeps a step on its side of a wall without thickness", function()
    local zone = build { walkable = { box(0, 0, 1, 1), box(1, 0, 2, 1) }, walls = { { 1, 0, 1, 1 } } }
    assert.same({ 2, 2 }, { area(zone), zone:info().groups })
    for _, side in ipairs { -1, 1 } do
      local x, y, polygon = 1 + side / 2, 0.5, nil
      for _ = 1, 100 do
        x, y, polygon = zone:clamp_step(x, y, x - side * 0.3, y + 0.001, polygon)
        assert.is_true((x - 1) * side > 0)
      end
    end
  end)

  it("leads a path round the end of a wall", function()
    local plan = { walkable = { FLOOR }, walls = { { { 5, 2 }, { 5, 9 } } } }
    assert.near(10, build(plan):find_path(1, 5, 9, 5):length(), 1e-9)
    plan.radius = 0.25
    assert.near(9.5 ^ 2 - 3.5 - math.pi / 16, area(build(plan)), 0.003)
  end)

  it("shrinks by the radius, which becomes the inset", function()
    local zone = build { walkable = { FLOOR }, obstacles = { { x = 5, y = 5, radius = 1 } }, radius = 1 }
    assert.equal(1, zone:info().inset)
    assert.is_true(zone:contains(1, 1) and zone:contains(7.05, 5))
    assert.is_false(zone:contains(0.99, 5) or zone:contains(6.99, 5))
  end)

  it("keeps the borders of areas, where the radius does not move them", function()
    for _, radius in ipairs { 0, 1 } do
      local zone = build { walkable = { FLOOR }, areas = { water = { box(4, -5, 6, 8) } }, radius = radius }
      assert.equal(8, zone:find_path(1, 4, 9, 4):length())
      assert.near(12, zone:find_path(1, 4, 9, 4, { costs = { water = false } }):length(), 1e-9)
    end
  end)

  it("lets the later of two listed areas count", function()
    local river, bridge = box(4, 0, 6, 10), box(3, 4, 7, 6)
    river.name, bridge.name = "water", "bridge"
    local dry = { costs = { water = false } }
    assert.is_true(build { walkable = { FLOOR }, areas = { river, bridge } }:reachable(1, 5, 9, 5, dry))
    assert.is_false(build { walkable = { FLOOR }, areas = { bridge, river } }:reachable(1, 5, 9, 5, dry))
  end)

  it("lets sight cross what is see-through, and the ground that the radius took", function()
    for _, see_through in ipairs { true, false } do
      local river = { 4, 0, 6, 0, 6, 10, 4, 10, see_through = see_through }
      for _, plan in ipairs {
        { walkable = { box(0, 0, 4, 10), box(6, 0, 10, 10) }, obstacles = { river } },
        { walkable = { { 0, 0, 10, 0, 10, 10, 0, 10, holes = { river } } } },
        { walkable = { FLOOR }, walls = { { 5, 0, 5, 10, see_through = see_through } } },
        { walkable = { FLOOR }, obstacles = { box(4, 0, 6, 4), box(4, see_through and 5.8 or 4, 6, 10) } },
      } do
        plan.radius = 1
        local zone = build(plan)
        assert.is_false(zone:reachable(2, 5, 8, 5))
        assert.equal(see_through, prowl.fog.new({ zone = zone, cell_size = 0.25 }):line_of_sight(2, 5, 8, 5))
      end
    end
  end)

  it("reads vectors in the plane that it is given", function()
    local corners = { { x = 0, y = 9, z = 0 }, { x = 4, y = 9, z = 0 }, { x = 0, y = 9, z = 4 } }
    local zone =
      build { walkable = { corners }, obstacles = { { x = 0, y = 9, z = 0, width = 1, height = 1 } }, plane = "xz" }
    assert.equal(7, area(zone))
    assert.is_true(zone:contains { x = 1, y = 50, z = 2 })
  end)

  it("says why no ground is left", function()
    for cause, plan in pairs {
      ["'walkable' is empty"] = { walkable = {} },
      ["have no area"] = { walkable = { { 0, 0, 1, 1, 2, 2 } } },
      ["obstacles cover all"] = { walkable = { FLOOR }, obstacles = { box(0, 0, 5, 10), box(5, 0, 10, 10) } },
      ["twice the radius, 5. The ground spans 10 by 10"] = { walkable = { FLOOR }, radius = 5 },
      ["twice the radius, 3"] = { walkable = { FLOOR }, walls = { { 5, 0, 5, 10 } }, radius = 3 },
    } do
      local zone, message = prowl.zone.from_shapes(plan)
      assert.is_nil(zone)
      assert.matches(cause, message, 1, true)
    end
  end)

  it("names what is misused", function()
    local loop = box(0, 0, 1, 1)
    loop.holes = { loop }
    for text, plan in pairs {
      ["'walkable' must be a list, got nil"] = {},
      ["'walkable' must be a list of shapes; put a single one in { }"] = { walkable = FLOOR },
      ["'obstacles' must be a list of shapes"] = { walkable = { FLOOR }, obstacles = { 0, 0, 1, 0, 1, 1 } },
      ["unknown option 'obstacle'"] = { walkable = { FLOOR }, obstacle = {} },
      ["'walkable[2]' must be a shape"] = { walkable = { FLOOR, { x = 1, y = 1, w = 2, h = 2 } } },
      ["'walkable[1].height' must be a positive number"] = { walkable = { box(0, 0, 1, 0) } },
      ["'walkable[1][3]' must be a finite number"] = { walkable = { { 0, 0, 0 / 0, 0, 1, 1 } } },
      ["got 5 numbers"] = { walkable = { { 0, 0, 1, 0, 1 } } },
      ["'walls[1]' must have at least 2 points"] = { walkable = { FLOOR }, walls = { { 1, 1 } } },
      ["use 'holes'"] = { walkable = { { 0, 0, 1, 0, 1, 1, hole = {} } } },
      ["holes nested over 15 deep"] = { walkable = { loop } },
      ["'areas[1]' must have a 'name'"] = { walkable = { FLOOR }, areas = { FLOOR } },
      ["'radius' must be"] = { walkable = { FLOOR }, radius = -1 },
    } do
      raises(text, function() prowl.zone.from_shapes(plan) end)
    end
  end)
end)

describe("prowl.zone.from_grid", function()
  it("merges straight runs, in the grid's own units", function()
    local grid = prowl.grid.from_rows({ "......", "..##..", "......" }, { cell_size = 2, origin = { 10, -4 } })
    local info = prowl.zone.from_grid(grid):info()
    assert.same({ 64, 8, 8 }, { info.area, info.vertices, info.polygons })
    assert.same({ { 10, -4 }, { 22, 2 } }, { info.min, info.max })
  end)

  it(
    "does not join cells that touch at a corner",
    function() assert.equal(2, prowl.zone.from_grid(prowl.grid.from_rows { ".#", "#." }):info().groups) end
  )

  it("takes a radius", function()
    local grid = prowl.grid.from_rows { "...#...", ".......", "...#..." }
    assert.equal(1, prowl.zone.from_grid(grid, { radius = 0.49 }):info().groups)
    assert.equal(2, prowl.zone.from_grid(grid, { radius = 0.5 }):info().groups)
  end)

  it("lets sight cross see-through cells", function()
    local zone = prowl.zone.from_grid(prowl.grid.from_rows({ "..~..", "..#.." }, { see_through = "~" }))
    local fog = prowl.fog.new { zone = zone, cell_size = 0.25 }
    assert.equal(2, zone:info().groups)
    assert.is_true(fog:line_of_sight(0.5, 0.5, 4.5, 0.5))
    assert.is_false(fog:line_of_sight(0.5, 1.5, 4.5, 1.5))
  end)

  it("says when every cell is blocked", function()
    local zone, message = prowl.zone.from_grid(prowl.grid.new(3, 3, { blocked = true }))
    assert.is_nil(zone)
    assert.matches("every cell", message)
    raises("'grid' must be", function() prowl.zone.from_grid { "..." } end)
  end)

  if corpus.present then
    it("gives Aurora its published area and lengths", function()
      local zone = assert(prowl.zone.from_grid(assert(prowl.grid.load(corpus.path "grids/Aurora.map"))))
      assert.equal(493772, area(zone))
      local queries = corpus.queries(corpus.path "paths/aurora.paths")
      for i = 1, #queries, 20 do
        local query = queries[i]
        assert.near(query[5], zone:find_path(query[1], query[2], query[3], query[4]):length(), 1e-3)
      end
    end)
  else
    pending "the corpus: PROWL_CORPUS is not set"
  end
end)
