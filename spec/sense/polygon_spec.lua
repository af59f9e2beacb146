local boxes = require "spec.sense.boxes"
local garbage = require "spec.support.garbage"
local new_random = require "spec.support.random"
local oracle = require "spec.sense.oracle"
local prowl = require "prowl"
local raises = require "spec.support.raises"

local rectangle = boxes.rectangle

local function holds(polygon, x, y)
  local inside, ax, ay = false, polygon[#polygon - 1], polygon[#polygon]
  for i = 1, #polygon, 2 do
    local bx, by = polygon[i], polygon[i + 1]
    if (ay > y) ~= (by > y) and x < ax + (y - ay) * (bx - ax) / (by - ay) then inside = not inside end
    ax, ay = bx, by
  end
  return inside
end

local function area(polygon)
  local sum = 0
  for i = 1, #polygon, 2 do
    local next = (i + 1) % #polygon + 1
    sum = sum + polygon[i] * polygon[next + 1] - polygon[i + 1] * polygon[next]
  end
  return sum / 2
end

describe("zone:sight_polygon", function()
  it("holds exactly the points that are in the cone and not behind a rectangle", function()
    local seen = 0
    for seed = 1, 24 do
      local random = new_random(seed)
      local all = boxes.scatter(random, 25, 30, 4)
      local zone = boxes.field(30, 30, all, seed % 2 * 0.3)
      for _, shape in ipairs(boxes.scatter(random, 15, 30, 4)) do
        all[#all + 1] = shape
        zone:add_obstacle(shape)
      end
      local eye, radius = oracle.free_point(random, all, 30), random.number(4, 30)
      local heading, angle = random.number(-7, 7), seed % 4 == 0 and 7 or random.number(0.1, 6.2)
      local polygon = zone:sight_polygon(eye, radius, heading, angle)
      for _ = 1, 200 do
        local turn, distance = random.number(-math.pi, math.pi), random.number(0, 1.1) ^ 2 * radius
        local x, y = eye[1] + distance * math.cos(heading + turn), eye[2] + distance * math.sin(heading + turn)
        local shows = distance < radius and math.abs(turn) < angle / 2 and math.min(x, y, 30 - x, 30 - y) > 0
        shows = shows and not oracle.first_rectangle(all, eye, { x, y })
        if math.abs(distance / radius - 1) > 4e-4 then assert.equal(shows, holds(polygon, x, y)) end
        seen = seen + (shows and 1 or 0)
      end
    end
    assert.is_true(seen > 500)
  end)

  it("has a room's corners and no others, with no spike between tiles that touch", function()
    assert.equal(9, area(boxes.field(3, 3):sight_polygon(1, 1.25, 10)))
    assert.equal(8, #boxes.field(3, 3):sight_polygon(1, 1.25, 10))
    local zone = assert(prowl.zone.from_grid(prowl.grid.from_rows { ".#.", "#.#", ".#." }))
    assert.equal(8, #zone:sight_polygon(1.5, 1.5, 10))
    assert.near(1, area(zone:sight_polygon(1.5, 1.5, 10)), 1e-9)
  end)

  it("starts a cone at the eye, and is round where nothing blocks", function()
    local zone = boxes.field(100, 100)
    local cone = zone:sight_polygon(50, 50, 10, 1, 2)
    assert.same({ 50, 50 }, { cone[1], cone[2] })
    assert.near(100, area(cone), 0.05)
    assert.near(100 * math.pi, area(zone:sight_polygon(50, 50, 10)), 0.15)
    assert.same({}, zone:sight_polygon(50, 50, 0))
  end)

  it("copes with an eye on a wall, in a corner, on an obstacle or inside one", function()
    local zone = boxes.field(10, 10)
    assert.near(100, area(zone:sight_polygon(0, 5, 99)), 1e-3)
    assert.near(100, area(zone:sight_polygon(0, 0, 99)), 1e-3)
    zone:add_obstacle(rectangle(4, 4, 6, 6))
    assert.near(100, area(zone:sight_polygon(5, 5, 99)), 1e-3)
    assert.near(40, area(zone:sight_polygon(4, 5, 99)), 1e-2)
  end)

  it("ends a circle's shadow at its tangents", function()
    local zone = boxes.field(100, 100)
    zone:add_obstacle { x = 55, y = 50, radius = 3 }
    local polygon = zone:sight_polygon(50, 50, 40)
    assert.is_true(holds(polygon, 70, 65.01) and holds(polygon, 51.99, 50))
    assert.is_false(holds(polygon, 70, 64.99) or holds(polygon, 52.02, 50))
  end)

  it("cuts a level at the eye's height", function()
    local zone = boxes.storeys({ 10, 0, 0, 11, 1, 10 }, { 15, 0, 0, 16, 2.8, 10 })
    zone:add_obstacle { x = 2, z = 0, width = 1, height = 10, bottom = 3, top = 5 }
    local low, high, upstairs =
      zone:sight_polygon(5, 0.5, 5, 14), zone:sight_polygon(5, 1.6, 5, 14), zone:sight_polygon(5, 4, 5, 14)
    assert.same({ true, false }, { holds(low, 9.9, 5), holds(low, 10.1, 5) })
    assert.same({ true, true, false }, { holds(high, 1, 5), holds(high, 14.9, 5), holds(high, 15.1, 5) })
    assert.same({ false, true }, { holds(upstairs, 1, 5), holds(upstairs, 18, 5) })
  end)

  it("fills a table that it is given without garbage, and refuses misuse", function()
    local zone, into = boxes.field(20, 10, { rectangle(9, 4, 11, 6) }), {}
    assert.equal(into, zone:sight_polygon(2, 2, 8, into))
    assert.equal(0, garbage(function(call) zone:sight_polygon(2, 2, 8, call / 10, 2, into) end))
    assert.same(zone:sight_polygon(2, 2, 1, 0, 0.1), zone:sight_polygon(2, 2, 1, 0, 0.1, into))
    raises("'radius' must be", function() zone:sight_polygon(2, 2) end)
    raises("'heading' must be", function() zone:sight_polygon(2, 2, 5, nil, 1) end)
  end)
end)
