local corpus = require "spec.support.corpus"
local grids = require "spec.support.grids"
local prowl = require "prowl"
local seeded = require "spec.support.random"

local function is_near(a, b) return math.abs(a - b) <= 1e-6 end

local function check_path(model, from, to, options, distance)
  local path, reason = model.grid:find_cells(from[1], from[2], to[1], to[2], options)
  if not distance then
    local expected = model:cost(to[1], to[2], options.size) and "unreachable" or "goal_blocked"
    assert(path == nil and reason == expected, "expected " .. expected)
    return 0
  end
  assert(path, reason)
  local column, row = path:point(1)
  local last_column, last_row = path:point(#path)
  assert(column == from[1] and row == from[2] and last_column == to[1] and last_row == to[2], "wrong ends")
  assert(is_near(model:walk(path, options), distance) and not path:is_partial(), "not the cheapest")
  return 1
end

-- Gives the number of paths found.
local function check_from_one_start(model, random, options, methods)
  local from = { model:open_cell(random, options.size) }
  local distances, found = model:distances({ from }, options), 0
  for _ = 1, 12 do
    local to = { model:any_cell(random) }
    for _, method in ipairs(methods) do
      options.method = method
      found = found + check_path(model, from, to, options, distances[grids.key(to[1], to[2])])
    end
  end
  return found
end

describe("grid:find_cells agrees with Dijkstra's search", function()
  for number, rule in ipairs(grids.RULES) do
    it("with diagonal = " .. rule, function()
      local random, found = seeded(number), 0
      for _ = 1, 25 do
        found = found
          + check_from_one_start(grids.random(random, 0.5), random, { diagonal = rule }, { "astar", "jump" })
      end
      assert.is_true(found > 200)
    end)

    it("with costs and diagonal = " .. rule, function()
      local random, found = seeded(10 + number), 0
      for _ = 1, 10 do
        local model = grids.random(random, 0.2)
        model:scatter_costs(random)
        found = found
          + check_from_one_start(model, random, { diagonal = rule, size = random.pick { 1, 1, 2 } }, { "auto" })
      end
      assert.is_true(found > 30)
    end)

    it("for large units, between edits, with diagonal = " .. rule, function()
      local random, found = seeded(20 + number), 0
      for _ = 1, 4 do
        local model, options = grids.random(random, 0.04), { diagonal = rule, size = random.integer(2, 4) }
        for _ = 1, 3 do
          found = found + check_from_one_start(model, random, options, { "astar", "jump" })
          for _ = 1, 6 do
            local column, row = model:any_cell(random)
            model:fill(column, row, 2, 2, random.chance(0.3))
          end
        end
      end
      assert.is_true(found > 20)
    end)

    it("on the nearest reachable cell, with diagonal = " .. rule, function()
      local random, partial = seeded(30 + number), 0
      for _ = 1, 8 do
        local model = grids.random(random, 0.5)
        local options = { diagonal = rule, partial = true, size = random.pick { 1, 1, 1, 2 } }
        local column, row = model:open_cell(random, options.size)
        local distances = model:distances({ { column, row } }, options)
        for _ = 1, 10 do
          local x, y, least = random.integer(-40, model.width + 40), random.integer(-3, model.height + 3), math.huge
          for key in pairs(distances) do
            least = math.min(least, (key % 1000 - x) ^ 2 + (math.floor(key / 1000) - y) ^ 2)
          end
          local path = assert(model.grid:find_cells(column, row, x, y, options))
          local end_x, end_y = path:point(#path)
          assert.equal(least, (end_x - x) ^ 2 + (end_y - y) ^ 2)
          assert.equal(least > 0, path:is_partial())
          assert.near(distances[grids.key(end_x, end_y)], model:walk(path, options), 1e-6)
          partial = partial + (least > 0 and 1 or 0)
        end
      end
      assert.is_true(partial > 20)
    end)
  end

  it("by both methods on maps too large for the oracle", function()
    local random, found = seeded(40), 0
    for _, noise in ipairs { 0.002, 0.05, 0.35 } do
      local model = grids.model(200, 190)
      for _ = 1, noise * 200 * 190 do
        local column, row = model:any_cell(random)
        model:set_blocked(column, row, true)
      end
      for _ = 1, 120 do
        local column, row = model:open_cell(random)
        local x, y = model:open_cell(random)
        local rule = random.pick(grids.RULES)
        local slow = model.grid:find_cells(column, row, x, y, { diagonal = rule, method = "astar" })
        local fast = model.grid:find_cells(column, row, x, y, { diagonal = rule, method = "jump" })
        assert.near(slow and slow:length() or -1, fast and model:walk(fast, { diagonal = rule }) or -1, 1e-6)
        found = found + (fast and 1 or 0)
      end
    end
    assert.is_true(found > 300)
  end)
end)

describe("a grid's regions", function()
  for _, rule in ipairs { "no_corners", "always" } do
    it("stay exact through edits, with diagonal = " .. rule, function()
      local random, options, answers = seeded(50), { diagonal = rule }, { [true] = 0, [false] = 0 }
      local model, share = grids.model(70, 67), rule == "always" and 0.59 or 0.41 -- where regions are most fragile
      local function shuffle(count)
        for _ = 1, count do
          local column, row = model:any_cell(random)
          model:set_blocked(column, row, random.chance(share))
        end
      end
      shuffle(25000)
      for round = 1, 250 do
        shuffle(round % 100 == 0 and 2000 or random.integer(1, 150))
        local rows = {}
        for row = 1, model.height do
          rows[row] = {}
          for column = 1, model.width do
            rows[row][column] = model.blocked[grids.key(column, row)] and 1 or 0
          end
        end
        -- A field that is already complete answers from its own flood, without the regions.
        local column, row = model:open_cell(random)
        local flood = prowl.grid.from_rows(rows):field({ { column - 0.5, row - 0.5 } }, options)
        flood:step(math.huge)
        for _ = 1, 40 do
          local x, y = model:any_cell(random)
          local reachable = model.grid:reachable(column - 0.5, row - 0.5, x - 0.5, y - 0.5, options)
          assert(reachable == (flood:distance(x - 0.5, y - 0.5) ~= nil), "wrong in round " .. round)
          answers[reachable] = answers[reachable] + 1
        end
      end
      assert.is_true(answers[true] > 300 and answers[false] > 300)
    end)
  end

  it("follow a door through more swings than there are region numbers", function()
    local grid = prowl.grid.from_rows { "..#..", ".....", "..#.." }
    for swing = 1, 10000 do
      grid:set_blocked(3, 2, swing % 2 == 1)
      assert(grid:reachable(0, 0, 4, 2) == (swing % 2 == 0))
    end
  end)

  it("join tiles that touch only at a corner", function()
    for _, cells in ipairs { { 32, 32, 33, 33 }, { 33, 32, 32, 33 } } do
      local grid = prowl.grid.new(64, 64, { blocked = true })
      grid:set_blocked(cells[1], cells[2], false)
      grid:set_blocked(cells[3], cells[4], false)
      assert.equal(2, #grid:find_cells(cells[1], cells[2], cells[3], cells[4], { diagonal = "always" }))
      assert.is_nil(grid:find_cells(cells[1], cells[2], cells[3], cells[4], { diagonal = "one_corner" }))
    end
  end)
end)

if corpus.present then
  describe("MovingAI's scenarios", function()
    for map, astar_stride in pairs { arena = 1, den312d = 1, AR0011SR = 10, brc202d = 20, Aurora = 60 } do
      it("have their published lengths on " .. map, function()
        local file = corpus.path("grids/" .. map .. ".map")
        local grid, queries = assert(prowl.grid.load(file)), corpus.queries(file .. ".scen")
        assert.is_true(#queries > 100)
        for method, stride in pairs { jump = 1, astar = astar_stride } do -- bench/grid.lua tries them all
          for i = 1, #queries, stride do
            local query = queries[i]
            local path =
              assert(grid:find_cells(query[1] + 1, query[2] + 1, query[3] + 1, query[4] + 1, { method = method }))
            assert(math.abs(path:length() - query[5]) <= 0.01, method .. " is wrong on scenario " .. i)
          end
        end
      end)
    end
  end)
else
  pending "the corpus: PROWL_CORPUS is not set"
end
