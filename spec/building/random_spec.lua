-- Zones from random shapes, held to a raster of point tests and to what every mesh must be.
local prowl = require "prowl"
local seeded = require "spec.support.random"

local function winds_round(ring, x, y)
  local winding, ax, ay = 0, ring[#ring - 1], ring[#ring]
  for i = 1, #ring, 2 do
    local bx, by = ring[i], ring[i + 1]
    if (ay <= y) ~= (by <= y) and ax + (bx - ax) * (y - ay) / (by - ay) > x then
      winding = winding + (by > ay and 1 or -1)
    end
    ax, ay = bx, by
  end
  return winding ~= 0
end

local function any_holds(shapes, x, y)
  for _, shape in ipairs(shapes or {}) do
    if winds_round(shape, x, y) and not any_holds(shape.holes, x, y) then return true end
  end
  return false
end

local function distance_to(x, y, ax, ay, bx, by)
  local dx, dy = bx - ax, by - ay
  local share = dx == 0 and dy == 0 and 0
    or math.max(0, math.min(1, ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy)))
  return math.sqrt((ax + share * dx - x) ^ 2 + (ay + share * dy - y) ^ 2)
end

local function distance_to_outlines(shapes, x, y)
  local least = math.huge
  for _, ring in ipairs(shapes or {}) do
    for i = 1, #ring, 2 do
      least = math.min(least, distance_to(x, y, ring[i], ring[i + 1], ring[i + 2] or ring[1], ring[i + 3] or ring[2]))
    end
    least = math.min(least, distance_to_outlines(ring.holes, x, y))
  end
  return least
end

-- How a coordinate from 0 to 8 is drawn, and then its unit and its origin.
local STYLES = {
  anywhere = { function(random) return random.number(0, 8) end, 1, 0 },
  ["on a lattice"] = { function(random) return random.integer(0, 8) end, 1, 0 },
  ["on a lattice of tenths"] = { function(random) return random.integer(0, 8) end, 0.1, -0.3 },
  ["nearly coincident"] = { function(random) return random.integer(0, 8) + 10 ^ -random.integer(6, 15) end, 1, 0 },
  ["far from the origin"] = { function(random) return random.integer(0, 24) / 3 end, 1, 1e7 },
  ["in pixels"] = { function(random) return random.integer(0, 16) / 2 end, 512, 0 },
}

local function random_plan(random, draw, unit, origin)
  local function ring(corners)
    local flat = {}
    for i = 1, 2 * corners do
      flat[i] = origin + unit * draw(random)
    end
    return flat
  end
  local function shapes(count, most_corners, depth)
    local list = {}
    for i = 1, count do
      list[i] = ring(random.integer(3, most_corners))
      if depth < 2 and random.chance(0.3) then list[i].holes = shapes(random.integer(1, 2), 4, depth + 1) end
    end
    return list
  end
  local plan = { walkable = shapes(random.integer(2, 5), 7, 0), obstacles = shapes(random.integer(0, 3), 4, 0) }
  plan.walls, plan.areas = { ring(3), ring(2) }, { mud = shapes(2, 4, 0) }
  return plan
end

-- No directed edge is used twice, which overlapping triangles would need; and the loader finds nothing to mend.
local function check_mesh(zone)
  local flat, seen = zone:triangles(), {}
  for first = 1, #flat, 6 do
    for side = 0, 2 do
      local from, to = first + 2 * side, first + 2 * ((side + 1) % 3)
      local edge = ("%.17g %.17g %.17g %.17g"):format(flat[from], flat[from + 1], flat[to], flat[to + 1])
      if seen[edge] then error("two triangles have the edge " .. edge) end
      seen[edge] = true
    end
  end
  assert.equal(zone:info().polygons, #flat / 6)
end

local function each_sample(unit, origin, visit)
  for row = 0, 13 do
    for column = 0, 13 do
      visit(origin + unit * (0.17 + column * 0.591), origin + unit * (0.23 + row * 0.587))
    end
  end
end

describe("a zone from random shapes", function()
  for name, style in pairs(STYLES) do
    local draw, unit, origin = style[1], style[2], style[3]

    it(name .. " holds just the points that the shapes do", function()
      local inside = 0
      for seed = 1, 25 do
        local plan = random_plan(seeded(seed), draw, unit, origin)
        local zone = assert(prowl.zone.from_shapes(plan))
        check_mesh(zone)
        each_sample(unit, origin, function(x, y)
          local expected = any_holds(plan.walkable, x, y) and not any_holds(plan.obstacles, x, y)
          inside = inside + (expected and 1 or 0)
          if zone:contains(x, y) == expected then return end
          local distance =
            math.min(distance_to_outlines(plan.walkable, x, y), distance_to_outlines(plan.obstacles, x, y))
          assert(distance < 1e-4 * unit, ("seed %d is wrong at %.17g, %.17g"):format(seed, x, y))
        end)
      end
      assert.is_true(inside > 1000)
    end)

    it(name .. " is shrunk by its radius, and by at most 2% more", function()
      local kept = 0
      for seed = 101, 120 do
        local random = seeded(seed)
        local plan = random_plan(random, draw, unit, origin)
        local whole = assert(prowl.zone.from_shapes(plan))
        plan.radius = unit * random.pick { 0.05, 0.25, random.number(0.01, 0.4) }
        local zone = prowl.zone.from_shapes(plan)
        if zone then check_mesh(zone) end
        each_sample(unit, origin, function(x, y)
          local room = whole:contains(x, y) and whole:wall_distance(x, y) / plan.radius or 0
          local holds = zone and zone:contains(x, y)
          kept = kept + (holds and 1 or 0)
          assert(holds and room > 0.998 or not holds and room < 1.02, ("seed %d at %.17g, %.17g"):format(seed, x, y))
        end)
      end
      assert.is_true(kept > 300)
    end)
  end
end)

describe("a radius far larger than the level's detail", function()
  local function gravel(random)
    local stones = {}
    for i = 1, 40 do
      local x, y = random.number(40, 60), random.number(40, 60)
      stones[i] = { x, y, x + random.number(0.01, 0.1), y + random.number(-0.1, 0.1), x, y + 0.2 }
    end
    for i = 41, 200 do
      stones[i] = { x = random.number(45, 55), y = random.number(45, 55), radius = 0.05 }
    end
    return stones
  end

  local function check_distance(whole, zone, radius, random)
    local kept = 0
    for _ = 1, 2000 do
      local x, y = random.number(0, 100), random.number(0, 100)
      local room, holds = whole:contains(x, y) and whole:wall_distance(x, y) / radius or 0, zone:contains(x, y)
      kept = kept + (holds and 1 or 0)
      assert(holds and room > 0.9999 or not holds and room < 1.02, ("at %.17g, %.17g"):format(x, y))
    end
    assert.is_true(kept > 100)
  end

  it("shrinks the ground by that, and by at most 2% more", function()
    for seed = 1, 4 do
      local random = seeded(seed)
      local plan = { walkable = { { x = 0, y = 0, width = 100, height = 100 } }, obstacles = gravel(random) }
      local whole = assert(prowl.zone.from_shapes(plan))
      plan.radius = random.number(5, 15)
      local zone = assert(prowl.zone.from_shapes(plan))
      check_mesh(zone)
      check_distance(whole, zone, plan.radius, random)
    end
  end)

  it("grows an obstacle likewise", function()
    local random, saw, floor = seeded(1), {}, { { x = 0, y = 0, width = 100, height = 100 } }
    for i = 1, 200 do
      local x, y = prowl.math.direction(i * math.pi / 100)
      saw[2 * i - 1], saw[2 * i] = 50 + x * (5 + i % 2 * 0.2), 50 + y * (5 + i % 2 * 0.2)
    end
    local zone = assert(prowl.zone.from_shapes { walkable = floor, radius = 12 })
    zone:add_obstacle(saw)
    check_distance(assert(prowl.zone.from_shapes { walkable = floor, obstacles = { saw } }), zone, 12, random)
  end)
end)

describe("a zone from a random grid", function()
  it("holds the open cells, in as many groups as straight steps make", function()
    for seed = 1, 30 do
      local random = seeded(seed)
      local columns, rows, open = random.integer(1, 70), random.integer(2, 12), {}
      local grid = prowl.grid.new(columns, rows, { cell_size = 0.3, origin = { -1.7, 5 } })
      for cell = 0, columns * rows - 1 do
        local column, row = cell % columns + 1, math.floor(cell / columns) + 1
        grid:set_blocked(column, row, cell > 0 and random.chance(0.4))
        if not grid:is_blocked(column, row) then open[#open + 1] = { column, row } end
      end
      local zone = assert(prowl.zone.from_grid(grid))
      assert.near(#open * 0.09, zone:info().area, 1e-9)
      for _ = 1, 30 do
        local a, b = random.pick(open), random.pick(open)
        local joined = grid:find_cells(a[1], a[2], b[1], b[2], { diagonal = "never" }) ~= nil
        assert.equal(joined, zone:reachable({ grid:to_world(a[1], a[2]) }, { grid:to_world(b[1], b[2]) }))
      end
    end
  end)
end)
