local boxes = require "spec.sense.boxes"
local corpus = require "spec.support.corpus"
local garbage = require "spec.support.garbage"
local new_random = require "spec.support.random"
local oracle = require "spec.sense.oracle"
local prowl = require "prowl"
local raises = require "spec.support.raises"

local FLOOR, rectangle = boxes.FLOOR, boxes.rectangle
local PERSON = { eye_height = 1.6, height = 1.8, radius = 0.3 }

local function square(at, size)
  local far = at + size
  local vertices = { { at, at, at }, { at, at, far }, { far, at, far }, { far, at, at } }
  return assert(prowl.zone.new { vertices = vertices, faces = { { 1, 2, 3, 4 } } })
end

local function assert_same_hit(zone, from, to, share, slack)
  assert.equal(share == nil, zone:can_see(from, to))
  local x, y, z = zone:cast_ray(from, to)
  assert.equal(share == nil, x == nil)
  if not x then return end
  assert.near(share * oracle.distance(from, to), oracle.distance(from, { x, y, from[3] and z }), slack)
end

describe("sight against a level", function()
  it("agrees with every triangle tried in turn, near the origin or far from it, and with a stray one", function()
    for seed, at in ipairs { 0, 1e4, -3e8, 0 } do
      local random, level = new_random(seed), { vertices = {}, faces = {} }
      local function near(centre, reach)
        local point = {}
        for axis = 1, 3 do
          point[axis] = centre[axis] + random.number(-reach, reach)
        end
        return point
      end
      local middle = { at + 10, at + 10, at + 10 }
      for face = 1, 300 do
        local centre = near(middle, 10)
        for corner = -2, 0 do
          level.vertices[3 * face + corner] = near(centre, face % 50 == 0 and 9 or 1.5)
        end
        level.faces[face] = { 3 * face - 2, 3 * face - 1, 3 * face }
      end
      if seed == 4 then
        level.vertices[1], level.vertices[2], level.vertices[3] = { 1e14, 0, 0 }, { 1e14, 1e9, 0 }, { 1e14, 0, 1e9 }
      end
      local zone, triangles, blocked = square(at, 20), oracle.triangles(level), 0
      assert.equal(0, zone:set_occluders(level))
      for ray = 1, 250 do
        local from, to = near(middle, ray % 10 == 0 and 1e6 or 10), near(middle, 10)
        if ray % 7 == 0 then to[ray % 3 + 1] = from[ray % 3 + 1] end
        local share = oracle.first_hit(triangles, from, to)
        assert_same_hit(zone, from, to, share, 1e-4)
        blocked = blocked + (share and 1 or 0)
      end
      assert.is_true(blocked > 50 and blocked < 200)
    end
  end)

  it("lets no ray through the seams of a closed room", function()
    local zone = square(0, 8)
    zone:set_occluders(boxes.geometry { { 0, 0, 0, 4, 8, 8 }, { 4, 0, 0, 8, 8, 8 } })
    for x = -2, 2 do
      for y = -2, 2 do
        for z = -2, 2 do
          assert.equal(x == 0 and y == 0 and z == 0, zone:can_see(2, 4, 4, 2 + 10 * x, 4 + 10 * y, 4 + 10 * z))
        end
      end
    end
  end)

  it("knows floors, walls of each floor, crates, trenches and terraces", function()
    local function sees(zone, from, to) return zone:can_see(from, to, PERSON) end
    assert.is_false(sees(boxes.storeys(), { 5, 0, 5 }, { 9, 3, 5 }))
    assert.is_false(sees(boxes.storeys { 14, 3, 0, 15, 6, 8 }, { 11, 3, 4 }, { 18, 3, 4 }))
    assert.is_true(sees(boxes.storeys { 14, 0, 0, 15, 2.8, 8 }, { 11, 3, 4 }, { 18, 3, 4 }))
    assert.is_true(sees(boxes.bake { FLOOR, { 10, 0, 4, 10.6, 0.6, 6 } }, { 5, 0, 5 }, { 15, 0, 5 }))
    local trench = boxes.bake { { 0, -0.2, 0, 9.5, 0, 10 }, { 10.5, -0.2, 0, 20, 0, 10 } }
    assert.is_true(sees(trench, { 5, 0, 5 }, { 15, 0, 5 }))
    assert.is_true(sees(boxes.bake { FLOOR, { 0, 0, 0, 6, 3, 10 } }, { 14, 0, 5 }, { 5.3, 3, 5 }))
  end)

  it("takes points of the navmesh to be on the real floor, which lies a little off it", function()
    local zone = boxes.bake { FLOOR, { 10, 0, 0, 10.2, 3, 7 } }
    local function foot(x, z) return { zone:nearest(x, 0, z) } end
    assert.is_false(zone:can_see(foot(5, 5), foot(15, 5)))
    assert.is_true(zone:can_see(foot(5, 8), foot(15, 8)))
    assert.is_true(zone:can_see({ 2, 1.6, 2 }, foot(5, 5)))
    assert.is_true(zone:can_see(2, 1.6, 2, 5, 0, 5))
    assert.is_false(zone:can_see(5, 0, 5, 15, 0, 5))
  end)

  it("says where a ray hit, and what", function()
    local zone = boxes.bake { FLOOR, { 10, 0, 0, 11, 3, 7 } }
    assert.same({ 10, 1, 5, -1, 0, 0 }, { zone:cast_ray(5, 1, 5, 15, 1, 5) })
    assert.same({ 11, 1, 5, 1, 0, 0 }, { zone:cast_ray(15, 1, 5, 5, 1, 5) })
    assert.same({ nil, "clear" }, { zone:cast_ray(5, 1, 5, 10, 1, 5) })
    local crate = zone:add_obstacle { x = 6, z = 4, width = 2, height = 2, bottom = 0, top = 1 }
    assert.same({ 7, 1, 5, 0, 1, 0, crate }, { zone:cast_ray(7, 3, 5, 7, -1, 5) })
    assert.same({ 6, 0.5, 5, -1, 0, 0, crate }, { zone:cast_ray(4, 0.5, 5, 12, 0.5, 5) })
  end)

  it("tells how much of a body shows, and nothing of what pokes through a wall or a ceiling", function()
    local last = 1.1
    for _, top in ipairs { 0.1, 0.7, 1.2, 1.6, 2 } do
      local shown = boxes.bake({ FLOOR, { 14, 0, 0, 14.2, top, 10 } }):exposure(5, 0, 5, 15, 0, 5, PERSON)
      assert.is_true(shown < last)
      assert.equal(top == 0.1, shown == 1)
      last = shown
    end
    assert.equal(0, last)
    local zone = boxes.storeys { 10, 0, 0, 10.02, 2.8, 10 }
    assert.is_false(zone:can_see(5, 3, 5, 9, 0, 5, { eye_height = 1.6, height = 4 }))
    assert.is_false(zone:can_see(5, 0, 5, 9, 3, 5, { eye_height = 4, height = 1.8 }))
    assert.is_false(zone:can_see(9.9, 0, 1, 10.2, 0, 8, { eye_height = 1.6, height = 1.8, radius = 0.6 }))
  end)

  it("agrees with rays to the whole body on Recast's nav_test", function()
    if not corpus.present then return pending "PROWL_CORPUS is not set" end
    local level = oracle.read_obj(corpus.path "levels/recast-nav_test.obj")
    local zone, judge, plain = assert(prowl.zone.bake(level, boxes.AGENT)), oracle.judge(level), 0
    for seed = 1, 200 do
      local from = { zone:random_point { seed = seed } }
      local to = { zone:random_point { seed = -seed, near = from, radius = 19 } }
      local truth = judge({ from[1], from[2] + 1.6, from[3] }, to)
      if truth ~= nil then assert.equal(truth, zone:can_see(from, to, PERSON)) end
      plain = plain + (truth ~= nil and 1 or 0)
    end
    assert.is_true(plain > 150)
  end)
end)

describe("zone:set_occluders", function()
  it("replaces a zone's level, cuts concave faces, and gives the borders back for false", function()
    local zone = square(0, 10)
    assert.is_false(zone:can_see(5, 1, 5, 15, 1, 5))
    local arch =
      { { 5, 0, 0 }, { 5, 3, 0 }, { 5, 3, 9 }, { 5, 0, 9 }, { 5, 0, 6 }, { 5, 2, 6 }, { 5, 2, 3 }, { 5, 0, 3 } }
    assert.equal(0, zone:set_occluders { vertices = arch, faces = { { 1, 2, 3, 4, 5, 6, 7, 8 } } })
    assert.is_true(zone:can_see(1, 1, 5, 15, 1, 5))
    assert.is_false(zone:can_see(1, 1, 2, 9, 1, 2))
    zone:set_occluders(boxes.geometry { { 1, 0, 2, 2, 2, 3 } }, { scale = 2 })
    assert.is_true(zone:can_see(1, 1, 2, 9, 1, 2))
    assert.is_false(zone:can_see(1, 1, 5, 9, 1, 5))
    zone:set_occluders(false)
    assert.is_true(zone:can_see(1, 1, 5, 9, 1, 5))
    assert.is_false(zone:can_see(5, 1, 5, 15, 1, 5))
  end)

  it("counts faces that it cannot use, and refuses bad geometry without losing the level", function()
    local zone, level = square(0, 10), boxes.geometry { { 4, 0, 0, 5, 3, 10 } }
    for _, face in ipairs { { 1, 1, 2 }, { 1, 2 }, {}, { 1, 2, 1, 2 } } do
      table.insert(level.faces, face)
    end
    assert.equal(4, zone:set_occluders(level))
    local corners = { { 0, 0, 0 }, { 1, 0, 0 }, { 0, 1, 0 } }
    assert.same(
      { nil, "face 1 uses vertex 4, but there are 3 vertices" },
      { zone:set_occluders { vertices = corners, faces = { { 1, 2, 4 } } } }
    )
    assert.matches("no face with an area", (select(2, zone:set_occluders { vertices = corners, faces = {} })))
    for _, bad in ipairs { 0 / 0, math.huge, 1e300 } do
      corners[2][1] = bad
      raises("vertices[2]", function() zone:set_occluders { vertices = corners, faces = { { 1, 2, 3 } } } end)
    end
    raises("'geometry' must be", function() zone:set_occluders() end)
    raises("a 2D zone's occluders are its walls", function() boxes.field(5, 5):set_occluders(level) end)
    assert.is_false(zone:can_see(1, 1, 5, 9, 1, 5))
  end)

  it("copes with thousands of copies of one triangle, and with sizes that double", function()
    local zone, level = square(0, 10), { vertices = {}, faces = {} }
    for i = 1, 3000 do
      local x = i <= 140 and 2 ^ (i - 100) or 5
      level.vertices[3 * i - 2], level.vertices[3 * i - 1], level.vertices[3 * i] =
        { x, 0, 0 }, { x, x, 0 }, { x, 0, x }
      level.faces[i] = { 3 * i - 2, 3 * i - 1, 3 * i }
    end
    assert.equal(0, zone:set_occluders(level))
    assert.near(5, zone:cast_ray(4.5, 1, 1, 7, 1, 1), 1e-9)
    assert.is_true(zone:can_see(5.5, 1, 1, 7, 1, 1))
  end)

  it("is saved with the zone, rounded or not", function()
    local zone = boxes.bake { FLOOR, { 10, 0, 4, 10.1, 0.6, 6 } }
    for _, options in ipairs { {}, { precision = 0 } } do
      local copy = assert(prowl.zone.decode(zone:encode(options)))
      assert.is_true(copy:can_see(5, 0.7, 5, 15, 0.7, 5))
      assert.is_false(copy:can_see(5, 0.5, 5, 15, 0.5, 5))
    end
    assert.equal(zone:encode(), assert(prowl.zone.decode(zone:encode())):encode())
    local damaged = zone:encode():gsub('("occluders":.-"triangles":%[)%d+', "%1999")
    assert.matches("occluders", (select(2, prowl.zone.decode(damaged))))
  end)
end)

describe("sight on a bare navmesh", function()
  it("is blocked by its ground", function()
    local vertices = { { 0, 0, 0 }, { 0, 0, 9 }, { 6, 4, 9 }, { 6, 4, 0 }, { 12, 0, 9 }, { 12, 0, 0 } }
    local hill = assert(prowl.zone.new { vertices = vertices, faces = { { 1, 2, 3, 4 }, { 4, 3, 5, 6 } } })
    assert.is_false(hill:can_see(0.5, 0.3, 4, 11.5, 0.3, 4, PERSON))
    assert.is_true(hill:can_see(0.5, 0.3, 4, 5, 3.3, 4, PERSON))
  end)

  it("is blocked by each floor's own borders, but not at the top of a cliff", function()
    local function bare(zone)
      zone:set_occluders(false)
      return zone
    end
    local house = bare(boxes.storeys({ 14, 0, 0, 14.3, 2.8, 8 }, { 6, 3, 0, 6.3, 6, 8 }))
    assert.is_false(house:can_see(11, 0, 4, 18, 0, 4, PERSON))
    assert.is_true(house:can_see(11, 3, 4, 18, 3, 4, PERSON))
    assert.is_false(house:can_see(2, 3, 4, 10, 3, 4, PERSON))
    assert.is_true(house:can_see(2, 0, 4, 10, 0, 4, PERSON))
    assert.is_false(house:can_see(8, 0, 4, 10, 3, 4, PERSON))
    assert.is_true(house:can_see(11, 1, 8.2, 18, 1, 8.2), "the walls are where they were before the inset")
    local terrace = bare(boxes.bake { FLOOR, { 8, 0, 0, 12, 1.5, 10 } })
    assert.is_true(terrace:can_see(2, 0, 5, 9, 1.5, 5, PERSON))
    assert.is_false(terrace:can_see(2, 1, 5, 18, 1, 5))
  end)
end)

describe("sight in 2D", function()
  it("agrees with every rectangle tried in turn, built in or added and moved, whatever the radius", function()
    for seed = 1, 6 do
      local random = new_random(seed)
      local size = seed == 6 and 200 or 40
      local all = boxes.scatter(random, seed == 6 and 900 or 30, size, 4)
      local zone, added = boxes.field(size, size, all, seed % 3 * 0.3), {}
      for i, shape in ipairs(boxes.scatter(random, 20, size, 3)) do
        all[#all + 1], added[i] = shape, { shape = shape, obstacle = zone:add_obstacle(shape) }
      end
      for ray = 1, 150 do
        if ray % 5 == 0 then
          local moved = random.pick(added)
          local shape = moved.shape
          shape.x, shape.y = random.number(0, size), random.number(0, size)
          moved.obstacle:move_to(shape.x + shape.width / 2, shape.y + shape.height / 2)
        end
        local from, to = oracle.free_point(random, all, size), oracle.free_point(random, all, size)
        assert_same_hit(zone, from, to, oracle.first_rectangle(all, from, to), 1e-5)
      end
    end
  end)

  it("goes wherever a walk does between corners, and so never between tiles that touch", function()
    local random, rows = new_random(3), {}
    for y = 1, 9 do
      rows[y] = ("."):rep(9):gsub(".", function() return random.chance(0.25) and "#" or "." end)
    end
    local zone, seen = assert(prowl.zone.from_grid(prowl.grid.from_rows(rows))), 0
    for _ = 1, 3000 do
      local from = { random.integer(0, 8) + 0.5, random.integer(0, 8) + 0.5 }
      local to = { random.integer(0, 8) + 0.5, random.integer(0, 8) + 0.5 }
      if zone:contains(from) and zone:contains(to) then
        assert.equal(zone:can_walk(from, to), zone:can_see(from, to))
        seen = seen + (zone:can_see(from, to) and 1 or 0)
      end
    end
    assert.is_true(seen > 300)
    zone = boxes.field(9, 9, { rectangle(3, 3, 6, 6) })
    assert.is_true(zone:can_see(3, 3, 6, 3) and zone:can_see(3, 3, 0, 9) and zone:can_see(3, 4, 0, 0))
    assert.is_false(zone:can_see(3, 3, 6, 6) or zone:can_see(3, 4, 6, 4) or zone:can_see(3, 3, 6, 5))
  end)

  it("is blocked by a wall without thickness, but not by a railing", function()
    local walls = { { 5, 0, 5, 6 } }
    local railing = { x = 2, y = 0, width = 1, height = 9, see_through = true }
    local zone = assert(prowl.zone.from_shapes {
      walkable = { rectangle(0, 0, 9, 9) },
      walls = walls,
      obstacles = { railing },
      radius = 0.4,
    })
    assert.is_true(zone:can_see(1, 4, 4.9, 4))
    assert.is_false(zone:can_see(4.9, 4, 5.1, 4))
    assert.is_true(zone:can_see(1, 6.1, 8, 6.1))
  end)
end)

describe("sight against obstacles", function()
  it("goes by their real shape, bottom and top", function()
    local zone = boxes.bake { FLOOR }
    local beam = zone:add_obstacle { x = 10, z = 5, radius = 1, bottom = 1, top = 2 }
    assert.is_false(zone:can_see(5, 1.5, 5.999, 15, 1.5, 5.999))
    assert.is_true(zone:can_see(5, 1.5, 6.001, 15, 1.5, 6.001))
    assert.is_true(zone:can_see(5, 0.99, 5, 15, 0.99, 5) and zone:can_see(5, 2.01, 5, 15, 2.01, 5))
    assert.is_false(zone:can_see(10, 0.5, 5, 10, 2.5, 5))
    assert.is_true(zone:can_see(10, 2, 5, 15, 2.5, 5))
    beam:move_to(10, 0.5, 5)
    assert.is_true(zone:can_see(5, 1.5, 5, 15, 1.5, 5))
    zone:add_obstacle { x = 12, z = -1, width = 0.2, height = 12, bottom = 0, top = 2 }
    assert.is_false(zone:can_see(5, 0, 8, 15, 0, 8, PERSON))
  end)

  it("follows their switching and removal, and a door's state", function()
    local zone = boxes.field(20, 10, nil, 0.4)
    local unused, crate =
      zone:add_obstacle(rectangle(1, 1, 2, 2), { enabled = false }), zone:add_obstacle(rectangle(9, 4, 11, 6))
    assert.is_false(zone:can_see(5, 5, 15, 5))
    unused:remove()
    assert.equal(crate, (select(5, zone:cast_ray(5, 5, 15, 5))))
    crate:set_enabled(false)
    assert.is_true(zone:can_see(5, 5, 15, 5))
    crate:remove()
    local door = zone:add_door(rectangle(12, 0, 12.2, 10), { state = "shut" })
    assert.is_false(zone:can_see(5, 5, 15, 5))
    door:set_state "open"
    assert.is_true(zone:can_see(5, 5, 15, 5))
    door:set_state "locked"
    assert.is_false(zone:can_see(5, 5, 15, 5))
  end)

  it("sees out of a tower, sees the tower itself, and never between two that touch", function()
    local zone = boxes.field(20, 10)
    local tower = zone:add_obstacle(rectangle(9, 4, 11, 6))
    assert.is_true(zone:can_see(tower, 2, 2) and zone:can_see(2, 2, tower))
    assert.is_false(zone:can_see(2, 2, 10, 5) or zone:can_see(9, 5, 11, 5))
    zone:add_obstacle(rectangle(11, 6, 13, 8))
    assert.is_false(zone:can_see(9, 8, 13, 4) or zone:can_see(13, 4, 9, 8) or zone:can_see(14, 9, tower))
  end)

  it("thins through a concealing volume, by the length inside it", function()
    local zone = boxes.field(20, 10)
    local smoke = zone:add_concealment(rectangle(8, 0, 12, 10), { depth = 2 })
    assert.near(0.5, zone:exposure(5, 5, 9, 5), 1e-6)
    assert.near(0.5, zone:exposure(9, 5, 5, 5), 1e-6)
    assert.is_false(zone:can_see(5, 5, 10, 5))
    assert.is_true(zone:can_walk(5, 5, 15, 5) and not zone:cast_ray(5, 5, 15, 5))
    zone:add_concealment({ x = 6, y = 5, radius = 0.25 }, { depth = 2 })
    assert.near(0.25, zone:exposure(5, 5, 9, 5), 1e-6)
    smoke:remove()
    zone:add_concealment { x = 15, y = 8, radius = 1 }
    assert.is_false(zone:can_see(5, 8, 15, 8, { radius = 0.3 }))
  end)

  it("makes no garbage, and refuses misuse", function()
    local zone = boxes.field(20, 10, { rectangle(9, 4, 11, 6) })
    assert.equal(0, garbage(function() return zone:can_see(1, 5, 19, 5, PERSON), zone:cast_ray(1, 5, 19, 5) end))
    raises("'to'", function() zone:can_see(1, 5) end)
    raises("'height' must be", function() zone:exposure(1, 5, 2, 5, { height = -1 }) end)
    assert.is_false(zone:can_see(-1e15, 1e15, 1, 1))
  end)
end)
