local child = require "spec.limits.child"

describe("past a limit, the refusal is clear and fits a cap on memory #unix", function()
  child.cases(it, "refused", 48, {
    { "a mesh file", [[return make.with_file("v", prowl.zone.load, 2 ^ 29 + 1)]], "larger than the limit of 512 MB" },
    { "a grid file", [[return make.with_file(".", prowl.grid.load, 2 ^ 30)]], "larger than the limit of 512 MB" },
    {
      "a Tiled file",
      [[return make.with_file("{", prowl.zone.from_tiled, 2 ^ 30)]],
      "larger than the limit of 512 MB",
    },
    { "JSON's depth", [[return prowl.zone.decode(("["):rep(1e6))]], "column 1001: not valid JSON" },
    {
      "JSON's values",
      [[return prowl.zone.decode("[" .. ("0,"):rep(2 ^ 12):rep(2 ^ 12) .. "0]")]],
      "past the limit of 16,777,216 values",
      megabytes = 320,
    },
    {
      "a Lua export's depth",
      [[return make.with_file("return " .. ("{"):rep(1e6), prowl.zone.from_tiled)]],
      "tables nested at most 200 deep",
    },
    {
      "Tiled's groups",
      [[local group = {}
        group.layers = { group }
        return prowl.zone.from_tiled(make.tiled(1, 1, { group }))]],
      "groups are nested over 100 deep",
    },
    {
      "holes in holes",
      [[local shape = make.square(1)
        shape.holes = { shape }
        return prowl.zone.from_shapes { walkable = { shape } }]],
      "deep",
    },
    {
      "a vertex's number",
      [[return prowl.zone.decode "f 1 2 99999999999999999999"]],
      "too large for a vertex's number",
    },
    {
      "vertices, through instances",
      [[local zeros = ("AAAA"):rep(2 ^ 16)
        local primitives = table.concat(make.copies(300, '{"attributes":{"POSITION":0},"indices":1}'), ",")
        return prowl.zone.decode('{"asset":{"version":"2.0"},"buffers":[{"uri":"data:;base64,' .. zeros .. '"}],'
          .. '"bufferViews":[{"buffer":0,"byteLength":196608}],"accessors":['
          .. '{"type":"VEC3","componentType":5120,"bufferView":0,"count":65536},'
          .. '{"type":"SCALAR","componentType":5121,"bufferView":0,"count":3}],'
          .. '"meshes":[{"primitives":[' .. primitives .. "]}]}")]],
      "past the limit of 16777216 vertices",
      megabytes = 1024,
    },
    { "a coordinate", [[return prowl.zone.decode "v 0 0 2e15"]], "within 1e15" },
    {
      "names of areas",
      [[local zone = make.field(10)
        for i = 1, 256 do zone:add_area("area " .. i, { x = 20, y = 20, radius = 1 }) end]],
      "255",
    },
    {
      "entries in costs",
      [[local costs = {}
        for i = 1, 33 do costs["area " .. i] = 2 end
        return make.field(10):find_path(1, 1, 2, 2, { costs = costs })]],
      "'costs' may have at most 32 entries",
    },
    { "a grid's side", [[return prowl.grid.new(16385, 16385)]], "16384" },
    { "a grid file's row", [[return prowl.grid.decode(("."):rep(1e6))]], "16384" },
    { "a grid file's rows", [[return prowl.grid.decode((".\n"):rep(1e6))]], "16384" },
    { "a unit's size", [[return prowl.grid.new(99, 99):find_cells(1, 1, 2, 2, { size = 65 })]], "from 1 to 64" },
    {
      "a Tiled layer's tiles",
      [[return prowl.zone.from_tiled(make.tiled(1, 1, { { width = 4097, height = 4096, data = "" } }))]],
      "it has over 16777216 tiles",
    },
    {
      "a Tiled map's tiles",
      [[return prowl.zone.from_tiled(make.tiled(1, 1, make.copies(5, { width = 4096, height = 4096, data = "" })))]],
      "it has over 67108864 tiles in all",
    },
    {
      "a level's cells",
      [[return prowl.grid.from_tiled(make.tiled(9000, 9000, {}), { solid = {} })]],
      "it is 9000 by 9000 cells; a side may have 1 to 16384, and all 67108864",
    },
    {
      "the cells under a level's shapes",
      [[local walls = { name = "Walls", objects = make.copies(300, { width = 1000, height = 1000 }) }
        return prowl.grid.from_tiled(make.tiled(1000, 1000, { walls }))]],
      "past the limit of 268435456",
    },
    { "a fog's cells", [[return prowl.fog.new { width = 8192, height = 8192 }]], "16777216 in all" },
    { "a fog's cell size", [[return prowl.fog.new { zone = make.field(10), cell_size = 1e-9 }]], "use larger cells" },
    { "a fog's blur", [[return prowl.fog.new({ width = 9, height = 9 }):pixels { blur = 1e9 }]], "to 8" },
    { "a fog's teams", [[return prowl.fog.new({ width = 9, height = 9 }):cell(1, 1, 65)]], "to 64" },
    { "threads", [[return prowl.crowd.new(make.field(10), { threads = 1e6 })]], "to 64" },
    {
      "an agent's radius",
      [[return prowl.crowd.new(make.field(10)):add { position = { 5, 5 }, speed = 1, radius = 1e12 }]],
      "'radius'",
    },
    {
      "agents",
      [[local crowd, options = prowl.crowd.new(make.field(10)), { position = { 5, 5 }, radius = 0.1, speed = 1 }
        for _ = 0, 2 ^ 20 do crowd:add(options) end]],
      "the limit of 1048576 members is reached",
      megabytes = 2048,
    },
    {
      "a radius that leaves nothing of 2,500 pillars' field",
      [[return prowl.zone.from_shapes(make.pillars(2500, 240))]],
      "none of it is wider than twice the radius",
    },
    {
      "a clearance that leaves nothing of it",
      [[local zone = assert(prowl.zone.from_shapes(make.pillars(2500)))
        return zone:find_path(0.5, 0.5, 499, 499, { clearance = 200 })]],
      "start_off_mesh",
    },
  })

  child.cases(it, "refused", 48, pcall(require, "prowl_bake") and {
    { "a bake's area", [[return prowl.zone.bake(make.floors(1, 3000))]], "past the limit of 67108864 cells" },
    { "a bake's height", [[return prowl.zone.bake(make.floors(300, 5))]], "raise 'cell_height'" },
    { "a bake's floors", [[return prowl.zone.bake(make.floors(63, 5))]], "the limit of 62 floors" },
    { "a bake's cell size", [[return prowl.zone.bake(make.floors(1, 5), { cell_size = 1e-6 })]], "raise 'cell_size'" },
  } or {})
end)

if child.can_cap and pcall(require, "prowl_bake") then
  it("a bake that runs out of memory raises #unix", function()
    local outcomes = {}
    for megabytes = 16, 64, 12 do
      local output = child.run(megabytes, "return prowl.zone.bake(make.floors(1, 150), { tile_size = 1024 })")
      outcomes[output:match "^done" or output:match "not enough memory" or output] = true
    end
    assert.same({ done = true, ["not enough memory"] = true }, outcomes)
  end)
end

describe(
  "a small call that asks for much ends within the caps #unix",
  function()
    child.cases(it, "done", 48, {
      {
        "the greatest speed for the longest time",
        [[local crowd = prowl.crowd.new(assert(prowl.zone.from_shapes(make.pillars(100))))
        for i = 1, 2 do crowd:add { position = { 0.5, i }, radius = 1e-6, speed = 1e9, acceleration = 1e9 } end
        crowd:get(1):wander()
        crowd:get(2):set_velocity(1e9, 1e8)
        crowd:update(1e15)
        return crowd:zone():contains(crowd:get(1)) and crowd:zone():contains(crowd:get(2))]],
        "true",
      },
      {
        "a world and a fog for the longest time",
        [[local zone = make.field(10)
        local world = prowl.world.new { zone = zone, fog = prowl.fog.new { zone = zone, fade = 1 } }
        world:update(1e15)
        world.fog:update(1e15)
        return world:time() <= 1]],
        "true",
      },
      {
        "sight and a stalker without bounds",
        [[local fog = prowl.fog.new { width = 1024, height = 1024, mode = "accurate" }
        fog:add_explorer { position = { 1, 1 }, radius = math.huge }
        local stalker = fog:add_stalker { position = { -9, -9 }, radius = 1e15 }
        fog:update(0)
        return fog:explored_fraction() == 1 and stalker:is_visible()]],
        "true",
      },
      {
        "the largest unit",
        [[return #prowl.grid.new(2048, 2048):find_cells(1, 1, 1900, 1900, { size = 64 })]],
        "1900",
      },
      {
        "the largest level without tiles, as a grid",
        [[return prowl.grid.from_tiled(make.tiled(8192, 8192, {}), { solid = {} }):is_blocked(8192, 8192) == false]],
        "true",
        megabytes = 256,
      },
      {
        "an obstacle of a million points",
        [[local zone = make.field(100)
        zone:add_obstacle(make.ring(1e6, 30, 50))
        return zone:contains(50, 81) and not zone:contains(50, 79)]],
        "true",
        megabytes = 1024,
      },
      {
        "thousands of links",
        [[local zone = assert(prowl.zone.from_shapes(make.pillars(100)))
        for _ = 1, 2000 do zone:add_link { from = { zone:random_point() }, to = { zone:random_point() }, cost = 1 } end
        return zone:find_path(0.5, 0.5, 99.5, 99.5):link(2) ~= nil]],
        "true",
      },
    })
  end
)
