local prowl = require "prowl"
local raises = require "spec.support.raises"
local support = require "spec.formats.support"

local decode, edit, refused = prowl.zone.decode, support.edit, support.assert_refused

local function box(x, y, width, height) return { x = x, y = y, width = width, height = height } end

local function yard(radius)
  return assert(prowl.zone.from_shapes {
    walkable = { box(0, 0, 20, 12) },
    obstacles = { { x = 6, y = 6, radius = 1.7 }, { x = 14, y = 1, width = 2, height = 3, see_through = true } },
    walls = { { 11, 5, 11.3, 9 }, { 17, 12, 17, 7, 20, 7 } },
    areas = { ["deep water.001"] = { box(1, 1, 3, 3) } },
    radius = radius,
  })
end

local function furnished()
  local zone = yard(0.25)
  local gone = zone:add_obstacle(box(1, 9, 1, 1))
  zone:add_link { from = { 15, 10 }, to = { 19, 10 }, kind = "ladder", cost = 9, both_ways = true, id = 'a "link"\n' }
  zone:add_obstacle({ x = 0, y = 0, radius = 0.6, see_through = true }, { id = 2 ^ 53 - 1 }):move_to(9, 2)
  zone:add_obstacle(box(0, 0, 3, 0.5), { id = "door", enabled = false }):move_to(3, 9, 0.7)
  zone:add_area("mud", { 8, 8, 10, 8, 10, 11, 8, 11, holes = { box(8.5, 9, 1, 1) } })
  zone:add_link({ from = { 1, 6 }, to = { 19, 1 }, id = -4 }):set_enabled(false)
  gone:remove()
  zone:add_area("road", box(0, 7, 12, 1.5))
  return zone
end

local ZONES = {
  ["the keep"] = function() return assert(prowl.zone.load("data/keep.obj", { scale = 1 / 3, inset = 0.1 })) end,
  ["tiles with a step"] = function() return assert(prowl.zone.load(support.path "tiles-32.bin")) end,
  ["walls without thickness"] = function() return yard(0) end,
  ["an inset"] = function() return yard(0.3) end,
  ["z up"] = function() return assert(decode("v 0 0 1\nv 3 0 1\nv 0 2 2\nf 1 2 3", { up = "z" })) end,
  ["the xz plane"] = function()
    return assert(prowl.zone.load("data/keep.obj", { dimensions = 2, node = "ground_floor" }))
  end,
}

local function summary(zone)
  local info = zone:info()
  info.bytes, info.repairs = nil, nil
  return info
end

local function route_lengths(zone, source, options)
  local lengths = {}
  for i = 1, 40 do
    local from, to = { source:random_point { seed = i } }, { source:random_point { seed = 100 + i } }
    local path = zone:find_path(from, to, options)
    lengths[i] = path and path:length() or -1
  end
  return lengths
end

local function assert_same_routes(zone, copy, options, tolerance)
  local lengths = route_lengths(copy, zone, options)
  for i, length in ipairs(route_lengths(zone, zone, options)) do
    assert.near(length, lengths[i], tolerance or 1e-9)
  end
end

describe("a saved zone", function()
  for name, make in pairs(ZONES) do
    it("reads back exactly: " .. name, function()
      local zone = make()
      local copy = assert(decode(zone:encode()))
      assert.same(summary(zone), summary(copy))
      assert.same(zone:triangles(), copy:triangles())
      assert.same(zone:walls(), copy:walls())
      assert.same(route_lengths(zone, zone), route_lengths(copy, zone))
      assert.equal(zone:encode(), copy:encode())
    end)

    it("reads back from OBJ: " .. name, function()
      local zone = make()
      for member in zone:each() do
        member:remove()
      end
      local copy = assert(decode(zone:encode { format = "obj" }))
      local before, after = zone:info(), copy:info()
      for _, key in ipairs { "dimensions", "up", "groups", "inset", "min", "max" } do
        assert.same(before[key], after[key])
      end
      assert.near(before.area, after.area, 1e-9)
      assert_same_routes(zone, copy)
    end)

    it("keeps its triangles and groups however it is rounded: " .. name, function()
      local zone = make()
      for decimals = 0, 3 do
        local copy = assert(decode(zone:encode { precision = decimals }))
        assert.same({ zone:info().polygons, zone:info().groups }, { copy:info().polygons, copy:info().groups })
        assert.equal(#zone:walls(), #copy:walls())
        local rounded = copy:triangles()
        for i, exact in ipairs(zone:triangles()) do
          assert.near(exact, rounded[i], 0.5000001 * 10 ^ -decimals)
        end
      end
    end)
  end

  it("holds any double exactly, in the fewest digits", function()
    local random = require "spec.support.random"(3)
    local function saved(height)
      local vertices = { { 0, height, 0 }, { 0, height, 1 }, { 1, height, 0 } }
      return prowl.zone.new({ vertices = vertices, faces = { { 1, 2, 3 } } }):encode()
    end
    for _ = 1, 500 do
      local height = random.number(-1, 1) / 3 * 10 ^ random.integer(-30, 15)
      assert.equal(height, decode(saved(height)):info().max[2])
    end
    local spellings = { "0.1", "-1200", "0.30000000000000004", "0.000012", "5e-324", "15e-9", "1000000000000000" }
    for _, spelled in ipairs(spellings) do
      assert.matches('"vertices":[0,' .. spelled .. ",0,", saved(tonumber(spelled)), 1, true)
    end
  end)

  it("is smaller when rounded, by decimals or by a step", function()
    local zone = yard(0.3)
    assert.is_true(#zone:encode { precision = 2 } < 0.7 * #zone:encode())
    assert.equal(zone:encode { precision = 2 }, zone:encode { precision = 0.01 })
  end)

  it("keeps the ground that sight crosses", function()
    local fog = prowl.fog.new { zone = assert(decode(yard(0.3):encode())), cell_size = 0.25 }
    assert.is_true(fog:line_of_sight(13, 2.5, 18, 2.5))
    assert.is_false(fog:line_of_sight(3, 6, 9, 6))
  end)

  local function assert_furnished(copy)
    local zone = furnished()
    local function ids(owner)
      local list = {}
      for member in owner:each() do
        list[#list + 1] = member:id()
      end
      return list
    end
    assert.same(ids(zone), ids(copy))
    assert.same({ false, false }, { copy:get("door"):is_enabled(), copy:get(-4):is_enabled() })
    for _, costs in ipairs { {}, { ladder = false }, { mud = false, ["deep water.001"] = false }, { road = false } } do
      assert_same_routes(zone, copy, { costs = costs }, 1e-6)
    end
    for _, each in ipairs { zone, copy } do
      each:get("door"):set_enabled(true)
      each:get(2 ^ 53 - 1):move_to(13, 8)
      each:get(-4):set_enabled(true)
    end
    assert.near(zone:info().area, copy:info().area, 1e-6)
    assert_same_routes(zone, copy, nil, 1e-6)
    assert.equal(zone:add_obstacle(box(0, 0, 1, 1)):id(), copy:add_obstacle(box(0, 0, 1, 1)):id())
  end

  it("keeps its obstacles, areas and links, with their ids, order and state", function()
    local saved = furnished():encode()
    assert.equal(saved, assert(decode(saved)):encode())
    assert_furnished(assert(decode(saved)))
  end)

  it("keeps its areas as OBJ, through an editor that renames and drops comments", function()
    local zone = yard(0)
    zone:add_area("mud", box(0, 7, 10, 1))
    local text = zone:encode({ format = "obj" }):gsub("#[^\n]*", ""):gsub("\n([ou][^\n]*)", "\n%1.001")
    assert_same_routes(zone, assert(decode(text)), { costs = { mud = false, ["deep water.001"] = false } }, 1e-6)
  end)

  it("opens from version 1", function()
    local zone = assert(prowl.zone.load(support.path "saved-1.json"))
    assert.same({ 0.5, 1 }, { zone:info().inset, zone:info().groups })
    assert.same({ 12, 0.25, 1 }, { zone:nearest(12, 0, 1) })
    assert.same({ false, true }, { zone:contains(4, 0, 6.4), zone:contains(4, 0, 7) })
    assert.is_true(zone:can_walk(7, 0, 1, 9, 0.25, 1))
    assert.is_false(zone:reachable({ 1, 0, 1 }, { 12, 0.25, 1 }, { costs = { deck = false } }))
    assert.is_false(zone:reachable({ 1, 0, 1 }, { 1, 0, 7.5 }, { snap = 0.1, costs = { mud = false } }))
    assert.same({ "ladder", 3 }, { zone:get("drop"):kind(), zone:get("drop"):cost() })
    assert.equal(0.5, zone:get("crate"):angle())
  end)

  it("takes 'scale', 'inset' and 'dimensions', but no other 'up'", function()
    local saved = ZONES["tiles with a step"]():encode()
    local large = assert(decode(saved, { scale = 4 }))
    assert.same({ 2560, 2.4 }, { large:info().area, large:info().inset })
    assert.is_true(large:reachable(48, 1, 20, 76, 1, 20))
    assert.equal(0, decode(saved, { inset = 0 }):info().inset)
    assert.is_true(decode(saved, { dimensions = 2 }):can_walk(8, 5, 12, 5))
    refused("saved as y_up", saved, { up = "z" })
  end)

  describe("with its index", function()
    local zone = ZONES["the keep"]()
    local saved = zone:encode { index = true }

    it("is prepared once loaded", function()
      local copy, bare = assert(decode(saved)), assert(decode(saved, { index = false }))
      local size = copy:info().bytes
      assert.is_true(size > bare:info().bytes)
      assert.equal(size, copy:prepare():info().bytes)
      assert_same_routes(bare, copy)
    end)

    it("may be rounded too, and may have obstacles", function()
      local rounded = zone:encode { index = true, precision = 1 }
      assert_same_routes(assert(decode(rounded, { index = false })), assert(decode(rounded)))
      assert_furnished(assert(decode(furnished():encode { index = true })))
    end)

    it("is refused where the index is damaged, or the mesh was edited", function()
      local first = select(2, saved:find '"index":"') + 1
      for at = first, #saved - 8, 37 do
        local damaged = saved:sub(1, at - 1) .. (saved:sub(at, at) == "A" and "B" or "A") .. saved:sub(at + 1)
        refused("with index = false", damaged)
      end
      local edited = edit(saved, '"vertices":[0,', '"vertices":[-0.5,')
      refused("another mesh", edited)
      assert.equal(-0.5, assert(decode(edited, { index = false })):info().min[1])
    end)
  end)

  for _, case in ipairs {
    { '"version":1', '"version":3', "saved as version 3, and this Prowl reads up to 2" },
    { '"y_up"', '"x_up"', "'frame' must be" },
    { '"inset":0.5', '"inset":-1', "'inset' must be" },
    { '"inset":0.5', '"inset":null', "'inset' must be a length" },
    { '"vertices":[', '"vertices":[0,', "is not 3 numbers" },
    { '"triangles":[0,', '"triangles":[99,', "triangles[0]: there is no vertex 99" },
    { '"triangles":[0,1', '"triangles":[0,0', "triangles: face 1 has no area" },
    { '"steps":[', '"steps":[999,0,', "'steps' must be" },
    { '"kinds":[', '"kinds":["a","a",', "'kinds' must be" },
    { '"triangle_kinds":[', '"triangle_kinds":[2000000000,1,', "'triangle_kinds' must be" },
    { '"id":"crate"', '"id":"drop"', "links[0]: the id 'drop' is already in use" },
    { '"order":0', '"order":1000000', "'order' is missing or wrong" },
    { '"rings":[[', '"rings":[[1,', "areas[0]: 'rings' is missing or wrong" },
    { '"cost":', '"cost":-', "links[0]: 'cost' is missing or wrong" },
  } do
    it(
      "is refused with: " .. case[3],
      function() refused(case[3], edit(support.read "saved-1.json", case[1], case[2])) end
    )
  end

  it("goes to a file and back", function()
    local zone, folder = yard(0), support.scratch_folder "saving"
    assert.is_true(zone:save(folder .. "/yard"))
    assert.is_true(zone:save(folder .. "/yard", { precision = 1 }))
    assert.equal(zone:encode { precision = 1 }, assert(prowl.zone.load(folder .. "/yard")):encode())
    assert.matches("no/yard: cannot be written", select(2, zone:save(folder .. "/no/yard")))
  end)

  it("raises for misuse", function()
    local zone = yard(0)
    raises("zone:encode: 'precision' must be", function() zone:encode { precision = 2.5 } end)
    raises("zone:encode: an OBJ cannot hold an 'index'", function() zone:encode { format = "obj", index = true } end)
    raises("zone:save: unknown option 'fromat'", function() zone:save("build/never", { fromat = "obj" }) end)
    raises("zone:save: 'path' must be", function() zone:save() end)
  end)
end)
