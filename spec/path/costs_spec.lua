local maze = require "spec.path.maze"
local prowl = require "prowl"
local seeded = require "spec.support.random"

local SIDE, GRAIN = 16, 2
local COSTS = { mud = 3, road = 0.4 }

-- Rectangles on whole numbers, so that each cell of the oracle's grid has one cost.
local function patchwork(random)
  local rates, shapes = {}, { obstacles = {}, areas = { mud = {}, road = {} } }
  local function scatter(list, rate, count, long, short)
    for _ = 1, count do
      local width, height = random.integer(2, long), random.integer(1, short)
      if random.chance(0.5) then
        width, height = height, width
      end
      local left, top, is_free = random.integer(0, SIDE - width), random.integer(0, SIDE - height), true
      for pass = 1, 2 do
        for cell = 0, width * height - 1 do
          local key = (top + math.floor(cell / width)) * SIDE + left + cell % width
          is_free = is_free and (pass == 2 or not rates[key])
          if is_free and pass == 2 then rates[key] = rate end
        end
      end
      if is_free then list[#list + 1] = { x = left, y = top, width = width, height = height } end
    end
  end
  scatter(shapes.areas.road, COSTS.road, 3, 14, 1)
  scatter(shapes.areas.mud, COSTS.mud, 8, 8, 5)
  scatter(shapes.obstacles, math.huge, 4, 4, 2)
  shapes.walkable = { { x = 0, y = 0, width = SIDE, height = SIDE } }
  return shapes,
    function(x, y)
      if x < 0 or y < 0 or x >= SIDE or y >= SIDE then return math.huge end
      return rates[math.floor(y) * SIDE + math.floor(x)] or 1
    end
end

-- On a border the cheaper side counts.
local function price(rate_at, a, b, pieces)
  local length = maze.distance(a, b)
  local across_x, across_y, sum = (a[2] - b[2]) / length * 1e-6, (b[1] - a[1]) / length * 1e-6, 0
  for i = 0.5, pieces do
    local x, y = a[1] + (b[1] - a[1]) * i / pieces, a[2] + (b[2] - a[2]) * i / pieces
    sum = sum + math.min(rate_at(x + across_x, y + across_y), rate_at(x - across_x, y - across_y))
  end
  return sum * length / pieces
end

local function path_price(rate_at, path)
  local points, sum = maze.waypoints(path), 0
  for i = 2, #points do
    sum = sum + price(rate_at, points[i - 1], points[i], 500)
  end
  return sum
end

-- Shortest ways over a lattice with moves in sixteen directions, by relaxing until nothing improves.
local function lattice_costs(rate_at, from)
  local function key(point) return (point[2] * 100 + point[1]) * GRAIN end
  local costs, queue, waiting, head = { [key(from)] = 0 }, { from }, {}, 1
  while queue[head] do
    local a = queue[head]
    head, waiting[key(a)] = head + 1, nil
    for move = 0, 24 do
      local dx, dy = move % 5 - 2, math.floor(move / 5) - 2
      local b = { a[1] + dx / GRAIN, a[2] + dy / GRAIN }
      local cost = (dx % 2 == 1 or dy % 2 == 1) and costs[key(a)] + price(rate_at, a, b, 2) or math.huge
      if cost < (costs[key(b)] or math.huge) - 1e-9 then
        costs[key(b)] = cost
        if not waiting[key(b)] then
          queue[#queue + 1], waiting[key(b)] = b, true
        end
      end
    end
  end
  return function(to) return costs[key(to)] end
end

describe("costs", function()
  it("give paths that are no dearer than a fine grid's, and fields within 2% on average", function()
    local path_excess, field_excess, worst, count = 0, 0, 0, 0
    for seed = 1, tonumber(os.getenv "PROWL_SEEDS") or 5 do
      local random = seeded(seed)
      local shapes, rate_at = patchwork(random)
      local zone = assert(prowl.zone.from_shapes(shapes))
      local function open_point()
        local point = { random.integer(0, SIDE - 1) + 0.5, random.integer(0, SIDE - 1) + 0.5 }
        return rate_at(point[1], point[2]) < math.huge and point or open_point()
      end
      local from = open_point()
      local oracle, field = lattice_costs(rate_at, from), assert(zone:field(from, { costs = COSTS }))
      for _ = 1, 30 do
        local to = open_point()
        local path = zone:find_path(from, to, { costs = COSTS })
        if path and path:length() > 0 then
          local excess = path_price(rate_at, path) / oracle(to) - 1
          path_excess, worst, count = path_excess + excess, math.max(worst, excess), count + 1
          field_excess = field_excess + math.abs(field:distance(to) / oracle(to) - 1)
        end
      end
    end
    assert.is_true(count > 100)
    assert.near(-0.015, path_excess / count, 0.01) -- the grid's own paths are a little long
    assert.is_true(worst < 0.005, worst)
    assert.near(0, field_excess / count, 0.02)
  end)

  it("bend a path at a border as light bends", function()
    local zone = assert(prowl.zone.from_shapes {
      walkable = { { x = 0, y = 0, width = 30, height = 20 } },
      areas = { mud = { { x = 0, y = 10, width = 30, height = 10 } } },
    })
    -- The sines are 4/5 on the dry side and 3/5 in the mud.
    local path = assert(zone:find_path(2, 4, 16, 18, { costs = { mud = 4 / 3 } }))
    assert.equal(3, #path)
    assert.near(10, path:point(2), 1e-3)
    assert.equal(2, #zone:find_path(2, 4, 16, 9, { costs = { mud = 4 / 3, lava = 9 } }))
  end)

  it("give a field the true cost of a short way, though its zone is large", function()
    local zone = assert(prowl.zone.from_shapes {
      walkable = { { x = 0, y = 0, width = 1000, height = 1000 } },
      areas = { mud = { { x = 0, y = 10, width = 1000, height = 10 } } },
    })
    local field = assert(zone:field({ 316, 18 }, { costs = { mud = 4 / 3 } }))
    assert.near(10 + 10 * 4 / 3, field:distance(302, 4), 1e-3)
  end)

  it("take a short trip along a long road", function()
    local zone = assert(prowl.zone.from_shapes {
      walkable = { { x = 0, y = 0, width = 1000, height = 40 } },
      areas = { road = { { x = 0, y = 20, width = 1000, height = 2 } } },
    })
    local path = assert(zone:find_path(300, 16, 340, 16, { costs = { road = 0.6 } }))
    assert.equal(4, #path)
    assert.near(303, path:point(2), 1e-2)
    assert.near(337, path:point(3), 1e-2)
  end)

  it("give a field the cost of a way along the edge of a slanted road", function()
    for angle = 0.1, 1.5, 0.1 do
      local cosine, sine = prowl.math.direction(angle)
      local function turned(along, across) return along * cosine - across * sine, along * sine + across * cosine end
      local road = {}
      for i, corner in ipairs { { -40, 0 }, { 40, 0 }, { 40, 9 }, { -40, 9 } } do
        road[2 * i - 1], road[2 * i] = turned(corner[1], corner[2])
      end
      local zone = assert(prowl.zone.from_shapes {
        walkable = { { x = -50, y = -50, width = 100, height = 100 } },
        areas = { road = { road } },
      })
      local field = assert(zone:field({ turned(-30, -4) }, { costs = { road = 0.6 } }))
      for length = 20, 60, 4 do
        assert.near(1, field:distance(turned(length - 30, -4)) / (0.6 * length + 0.8 * 8), 0.02)
      end
    end
  end)

  it("give the same paths over many patches whether they are of one kind or of twelve", function()
    local random, costs = seeded(7), { road = 0.4 }
    local level = { walkable = { { x = 0, y = 0, width = 100, height = 100 } }, obstacles = {} }
    for i = 1, 30 do
      level.obstacles[i] = { x = random.number(0, 95), y = random.number(0, 95), width = 5, height = 3 }
    end
    local one, twelve = assert(prowl.zone.from_shapes(level)), assert(prowl.zone.from_shapes(level))
    for i = 0, 24 do
      local patch = { x = i % 5 * 20, y = math.floor(i / 5) * 20, width = random.number(2, 18), height = 3 }
      local kind = "road" .. i % 12
      costs[kind] = costs.road
      one:add_area("road", patch)
      twelve:add_area(kind, patch)
    end
    one:prepare()
    for seed = 1, 40 do
      local from, to = { one:random_point { seed = seed } }, { one:random_point { seed = 100 + seed } }
      local path = one:find_path(from, to, { costs = { road = costs.road } })
      local other = twelve:find_path(from, to, { costs = costs })
      assert.same(path and path:coordinates(), other and other:coordinates())
    end
  end)

  it("cross a long, narrow river where that is cheapest", function()
    local zone = assert(prowl.zone.from_shapes {
      walkable = { { x = 0, y = 0, width = 1000, height = 41 } },
      areas = { river = { { x = 0, y = 20, width = 1000, height = 1 } } },
    })
    -- The sines are 4/5 on the banks and 5/13 in the water.
    local path = assert(zone:find_path(300, 5, 340 + 5 / 12, 36, { costs = { river = 52 / 25 } }))
    local function rate_at(_, y) return y > 20 and y < 21 and 52 / 25 or 1 end
    assert.near(50 + 13 / 12 * 52 / 25, path_price(rate_at, path), 0.02)
  end)

  it("go round a patch of mud to the side that is nearest a goal in it, from far off", function()
    local zone = assert(prowl.zone.from_shapes {
      walkable = { { x = 0, y = 0, width = 300, height = 40 } },
      areas = { mud = { { x = 250, y = 16, width = 10, height = 8 } } },
    })
    for x = 0, 7 do
      local path = assert(zone:find_path(x, 30, 259.5, 20, { costs = { mud = 5 } }))
      assert.near(260, path:point(#path - 1), 1e-6)
    end
  end)

  it("follow areas that come and go", function()
    local random, costs = seeded(4), { costs = COSTS }
    local shapes = patchwork(random)
    local zone, added = assert(prowl.zone.from_shapes(shapes)), {}
    for round = 1, 12 do
      local id, fresh = random.integer(1, 3), assert(prowl.zone.from_shapes(shapes))
      if added[id] then zone:get(id):remove() end
      added[id] = not added[id] and { x = 5 * id - 5, y = random.number(0, 12), width = 4, height = 3 } or nil
      if added[id] then zone:add_area(id == 1 and "mud" or "road", added[id], { id = id }) end
      for other = 1, 3 do
        if added[other] then fresh:add_area(other == 1 and "mud" or "road", added[other]) end
      end
      for trip = 1, 10 do
        local from, to = { zone:random_point { seed = round } }, { zone:random_point { seed = 100 * round + trip } }
        local expected, path = fresh:find_path(from, to, costs), zone:find_path(from, to, costs)
        assert.same(expected and expected:coordinates(), path and path:coordinates())
      end
    end
  end)

  it("lead a walker down a field to its goal", function()
    for seed = 1, tonumber(os.getenv "PROWL_SEEDS") or 5 do
      local zone = assert(prowl.zone.from_shapes((patchwork(seeded(seed)))))
      local goal = { zone:random_point() }
      local field = assert(zone:field(goal, { costs = COSTS }))
      for _ = 1, 20 do
        local x, y = zone:random_point { near = goal, radius = 2 * SIDE }
        for _ = 1, 600 do
          if maze.distance(goal, { x, y }) < 0.2 then break end
          local dx, dy = field:direction(x, y)
          x, y = zone:clamp_step(x, y, x + dx * 0.15, y + dy * 0.15)
        end
        assert(maze.distance(goal, { x, y }) < 0.2, ("seed %d: stuck at %g, %g"):format(seed, x, y))
      end
    end
  end)
end)
