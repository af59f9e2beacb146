local grids = require "spec.support.grids"
local prowl = require "prowl"
local raises = require "spec.support.raises"
local seeded = require "spec.support.random"

local function centre(column, row, size) return column - 1 + size / 2, row - 1 + size / 2 end

-- Gives the number of cells that have a way.
local function check_field(model, field, goals, options, random)
  local distances, answered = model:distances(goals, options, true), 0
  for _ = 1, 40 do
    local column, row = random.integer(1, model.width - 1), random.integer(1, model.height - 1)
    local expected = distances[grids.key(column, row)]
    local distance, reason = field:distance(centre(column, row, options.size))
    if expected then
      local x, y = field:next_cell(column, row)
      local step = expected > 0 and model:step(column, row, x, y, options) or 0
      assert(math.abs(distance - expected) < 1e-6 and math.abs(step + distances[grids.key(x, y)] - expected) < 1e-6)
      answered = answered + 1
    else
      assert(reason == (model:cost(column, row, options.size) and "unreachable" or "start_blocked"))
    end
  end
  return answered
end

describe("grid:field", function()
  it("agrees with Dijkstra's search under every rule, and follows edits", function()
    local random, answered = seeded(1), 0
    for trial = 1, 16 do
      local model, goals, points = grids.random(random, 0.15), {}, {}
      local options = { diagonal = grids.RULES[trial % 4 + 1], size = random.pick { 1, 1, 2 } }
      for i = 1, random.integer(1, 4) do
        goals[i] = { model:open_cell(random, options.size) }
        points[i] = { centre(goals[i][1], goals[i][2], options.size) }
      end
      local field = assert(model.grid:field(points, options))
      for round = 1, 4 do
        answered = answered + check_field(model, field, goals, options, random)
        local column, row = model:any_cell(random)
        model:fill(column, row, 3, 3, random.chance(0.5))
        model:set_blocked(goals[1][1], goals[1][2], round == 1)
        if round == 3 then model:scatter_costs(random) end
      end
    end
    assert.is_true(answered > 1000)
  end)

  it("leads a walker from anywhere in a cell to a goal, and never into a wall", function()
    local random, arrivals = seeded(2), 0
    for trial = 1, 60 do
      local model = grids.random(random, 0.35)
      local goal_column, goal_row = model:open_cell(random)
      local options = { diagonal = grids.RULES[trial % 4 + 1], smooth = random.chance(0.5) }
      local field = model.grid:field({ goal_column - 0.5, goal_row - 0.5 }, options)
      local column, row = model:open_cell(random)
      local x, y = column - random.number(), row - random.number()
      for _ = 1, 20 + 20 * (field:distance(x, y) or -1) do
        local dx, dy = assert(field:direction(x, y))
        assert((dx == 0 and dy == 0) or math.abs(dx * dx + dy * dy - 1) < 1e-9)
        x, y = x + 0.1 * dx, y + 0.1 * dy
      end
      assert((field:distance(x, y) or 0) == 0)
      arrivals = arrivals + (field:distance(x, y) and 1 or 0)
    end
    assert.is_true(arrivals > 30)
  end)

  it("measures in world units, as far as it is told to", function()
    local field = prowl.grid.new(9, 1, { cell_size = 0.1 }):field({ { 0, 0 } }, { max_distance = 0.3 })
    collectgarbage() -- the field alone keeps its grid
    assert.near(0.3, field:distance(0.35, 0.05), 1e-9)
    assert.same({ -1, 0 }, { field:direction(0.35, 0.05) })
    assert.same({ 0, 0 }, { field:direction(0.01, 0.05) })
    assert.same({ nil, "unreachable" }, { field:distance(0.45, 0.05) })
    assert.same({ nil, "outside" }, { field:direction(-1, 0) })
  end)

  it("aims at any angle when smooth", function()
    local dx, dy = prowl.grid.new(20, 20):field({ 12.5, 5.5 }, { smooth = true }):direction(0.5, 0.5)
    assert.near(12 / 13, dx, 1e-9)
    assert.near(5 / 13, dy, 1e-9)
  end)

  it("flees along the best trade of distance against safety", function()
    local random = seeded(3)
    for trial = 1, 8 do
      local model, options = grids.random(random, 0.2), { diagonal = grids.RULES[trial % 4 + 1] }
      if trial > 4 then model:scatter_costs(random) end
      local column, row = model:open_cell(random)
      local field, sources = model.grid:field({ column - 0.5, row - 0.5 }, options), {}
      local danger = model:distances({ { column, row } }, options, true)
      for key, distance in pairs(danger) do
        sources[#sources + 1] = { key % 1000, math.floor(key / 1000), -1.25 * distance }
      end
      local values = model:distances(sources, options, true)
      for _, source in ipairs(sources) do
        local x, y = field:next_cell_away(source[1], source[2])
        local step = model:step(source[1], source[2], x, y, options)
        local value = step and step + values[grids.key(x, y)] or source[3]
        assert(math.abs(value - values[grids.key(source[1], source[2])]) < 1e-5)
      end
    end
  end)

  it("flees past a near dead end", function()
    local grid = prowl.grid.from_rows { ".#" .. ("#"):rep(30), (".."):rep(16), ".#" .. ("#"):rep(30) }
    local field = grid:field { 0.5, 0.5 }
    assert.same({ 0, -1 }, { field:direction_away(0.5, 2.5) })
    assert.same({ 0, 0 }, { field:direction_away(31.5, 1.5) })
  end)

  it("passes over goals that cannot be stood on", function()
    local grid = prowl.grid.from_rows { "#.." }
    assert.same({ nil, "goal_blocked" }, { grid:field { { 0, 0 }, { 9, 9 } } })
    assert.same({ nil, "outside" }, { grid:field { { 9, 9 } } })
    assert.same({ nil, "unreachable" }, { grid:field({}):distance(1, 0) })
    assert.equal(1, grid:field({ { 0, 0 }, { 9, 9 }, { x = 2, y = 0 } }):distance(1, 0))
  end)

  it("takes many goals, steps under a budget, and can be aimed again", function()
    local grid, goals = prowl.grid.new(300, 2), {}
    for i = 1, 300 do
      goals[i] = { i - 0.5, 0 }
    end
    local field = grid:field(goals)
    assert.is_false(field:step(599))
    assert.is_true(field:step(1))
    assert.equal(1, field:distance(299, 1))
    assert.equal(field, grid:field({ 0, 1 }, { into = field }))
    assert.equal(299, field:distance(299, 1))
    raises("a field of this grid", function() prowl.grid.new(1, 1):field(goals, { into = field }) end)
    raises("'goals'", function() grid:field() end)
  end)
end)
