local prowl = require "prowl"
local seeded = require "spec.support.random"
local tilings = require "spec.support.tilings"

local SEEDS = tonumber(os.getenv "PROWL_FUZZ_RUNS") or 1

local function near(wanted, found, what)
  if not (found and math.abs(wanted - found) < 1e-6) then
    error(("%s: wanted %s, got %s"):format(what, wanted, tostring(found)), 2)
  end
end

local function pick(cells, random) return cells[1 + math.floor(random() * #cells)] end

local function pick_open(cells, random)
  local cell = pick(cells, random)
  return cell.blocked and pick_open(cells, random) or cell
end

for number, layout in ipairs(tilings.LAYOUTS) do
  local is_hexagonal = layout.options.orientation == "hexagonal"

  local function each_map(columns, rows, share, test)
    for seed = 1, SEEDS do
      local random = seeded(100 * seed + number).number
      local width = columns + seed % 3
      local grid, cells = tilings.make(layout, width, rows + seed % 2, random, share)
      test(grid, cells, random, function(column, row) return cells[(row - 1) * width + column] end)
    end
  end

  describe("a grid of " .. layout.name, function()
    it("puts its cells where Tiled draws them", function()
      each_map(6, 5, 0, function(grid, cells, random, cell_at)
        local bounds = { math.huge, math.huge, -math.huge, -math.huge }
        for _, cell in ipairs(cells) do
          assert.same({ cell.x, cell.y }, { grid:to_world(cell.column, cell.row) })
          local corners, first = grid:corners(cell.column, cell.row), 0
          assert.equal(2 * #cell.outline, #corners)
          for i, corner in ipairs(cell.outline) do
            if corner[1] == corners[1] and corner[2] == corners[2] then first = i end
            bounds[1], bounds[2] = math.min(bounds[1], corner[1]), math.min(bounds[2], corner[2])
            bounds[3], bounds[4] = math.max(bounds[3], corner[1]), math.max(bounds[4], corner[2])
          end
          for i = 1, #cell.outline do
            local corner = cell.outline[(first + i - 2) % #cell.outline + 1]
            assert(corner[1] == corners[2 * i - 1] and corner[2] == corners[2 * i], "a corner is out of place")
          end
          local neighbours = grid:neighbours(cell.column, cell.row)
          assert.equal(2 * #cell.sides, #neighbours)
          for _, other in ipairs(cell.sides) do
            assert((" " .. table.concat(neighbours, " ") .. " "):find(" " .. other.column .. " " .. other.row .. " "))
            near(1, grid:distance(cell.column, cell.row, other.column, other.row), "the distance to a neighbour")
          end
        end
        assert.same(bounds, { grid:bounds() })
        for _ = 1, 200 do
          local x = bounds[1] - 20 + random() * (bounds[3] - bounds[1] + 40)
          local y = bounds[2] - 20 + random() * (bounds[4] - bounds[2] + 40)
          local holder
          for _, cell in ipairs(cells) do
            if tilings.depth(cell, x, y) > 0 then holder = cell end
          end
          local column, row = grid:to_cell(x, y)
          assert(holder == (column and cell_at(column, row)), "a point is in the wrong cell")
        end
        local columns, rows = grid:size()
        assert.same({ grid:bounds() }, { prowl.grid.new(columns, rows, grid:settings()):bounds() })
      end)
    end)

    it("finds the cheapest paths and fields, as cells are blocked, cleared and priced", function()
      each_map(34, 33, is_hexagonal and 0.44 or 0.3, function(grid, cells, random, cell_at)
        for round = 1, 3 do
          local goal = pick_open(cells, random)
          local costs, field = tilings.costs_to(goal), assert(grid:field { goal.x, goal.y })
          for _ = 1, 30 do
            local from = pick_open(cells, random)
            local path = grid:find_cells(from.column, from.row, goal.column, goal.row)
            assert((costs[from] ~= nil) == grid:reachable(from.x, from.y, goal.x, goal.y), "wrong reach")
            assert((costs[from] ~= nil) == (path ~= nil), "wrong reach")
            if path and from ~= goal then
              local cost = 0
              for i = 2, #path do
                local column, row = path:point(i - 1)
                cost = cost + math.sqrt(grid:distance(column, row, path:point(i))) * cell_at(path:point(i)).cost
              end
              near(costs[from], cost, "the path's cost")
              near(costs[from], field:distance(from.x, from.y) / grid:cell_size(), "the field's distance")
              assert(costs[cell_at(field:next_cell(from.column, from.row))] < costs[from], "the field leads away")
              if round == 1 then near(cost, path:length(), "the path's length") end
            end
          end
          for _ = 1, 60 do
            local cell = pick(cells, random)
            cell.blocked, cell.cost = not cell.blocked, 1 + math.floor(4 * random())
            grid:set_blocked(cell.column, cell.row, cell.blocked)
            grid:set_cost(cell.column, cell.row, cell.cost)
          end
        end
      end)
    end)

    it("keeps lines and a field's directions out of blocked cells", function()
      each_map(9, 9, 0.2, function(grid, cells, random, cell_at)
        for round = 1, 12 do
          local from, goal = pick_open(cells, random), pick_open(cells, random)
          local corner = pick(from.outline, random)
          local x, y = 0.1 * from.x + 0.9 * corner[1], 0.1 * from.y + 0.9 * corner[2]
          local path = assert(grid:find_path(x, y, goal.x, goal.y, { smooth = round % 2 == 0, partial = true }))
          for i = 2, #path do
            local x1, y1 = path:point(i - 1)
            local x2, y2 = path:point(i)
            for _, cell in ipairs(cells) do
              assert(not (cell.blocked and tilings.enters(cell, x1, y1, x2, y2, 1e-6)), "a line enters a wall")
            end
          end
          local field = assert(grid:field({ goal.x, goal.y }, { smooth = round % 2 == 0 }))
          for _ = 1, path:is_partial() and 0 or 2000 do
            local dx, dy = assert(field:direction(x, y))
            if dx == 0 and dy == 0 then break end
            x, y = x + 2 * dx, y + 2 * dy
          end
          assert(path:is_partial() or cell_at(grid:to_cell(x, y)) == goal, "the field did not lead to its goal")
        end
      end)
    end)

    it("sees along lines that enter no opaque cell, alike both ways", function()
      each_map(9, 9, 0.15, function(grid, cells, random, cell_at)
        for _ = 1, 3 do
          local eye, listed = pick_open(cells, random), {}
          local list = grid:visible_cells(eye.column, eye.row, math.huge)
          for at = 1, #list, 2 do
            listed[cell_at(list[at], list[at + 1])] = true
          end
          for _, target in ipairs(cells) do
            local sees, entered, touched = grid:can_see(eye.column, eye.row, target.column, target.row), 0, 0
            assert(sees == (listed[target] or false), "visible_cells differs from can_see")
            for _, cell in ipairs(target.blocked and {} or cells) do
              if cell.blocked and tilings.enters(cell, eye.x, eye.y, target.x, target.y, -1e-6) then
                touched = touched + 1
                if tilings.enters(cell, eye.x, eye.y, target.x, target.y, 1e-6) then entered = entered + 1 end
              end
            end
            assert(not (sees and entered > 0), "it sees through a wall")
            assert(sees or touched > 0 or target.blocked, "it misses a cell in plain view")
            assert(target.blocked or sees == grid:can_see(target.column, target.row, eye.column, eye.row), "one way")
          end
          for _, beside in ipairs(eye.sides) do
            assert(listed[beside], "a neighbour is hidden")
          end
        end
      end)
    end)

    it("makes a zone of just its open cells", function()
      each_map(9, 9, 0.3, function(grid, cells)
        local zone, area = assert(prowl.zone.from_grid(grid)), 0
        for _, cell in ipairs(cells) do
          assert(cell.blocked == (zone:nearest(cell.x, cell.y, 0) == nil), "a cell is on the wrong side of a wall")
          local a = cell.outline[#cell.outline]
          for _, b in ipairs(cell.blocked and {} or cell.outline) do
            area, a = area + (a[1] * b[2] - b[1] * a[2]) / 2, b
          end
        end
        near(area, zone:info().area, "the area")
      end)
    end)
  end)
end

describe("a hexagonal grid", function()
  local HEXAGONS = { orientation = "hexagonal", cell_size = 10 }

  it("has regular cells that are `cell_size` apart", function()
    for _, axis in ipairs { "x", "y" } do
      local grid = prowl.grid.new(5, 5, { orientation = "hexagonal", cell_size = 10, stagger_axis = axis })
      local x, y = grid:to_world(3, 3)
      local neighbours = grid:neighbours(3, 3)
      assert.equal(12, #neighbours)
      for at = 1, 12, 2 do
        local other_x, other_y = grid:to_world(neighbours[at], neighbours[at + 1])
        near(10, math.sqrt((other_x - x) ^ 2 + (other_y - y) ^ 2), "the distance between centres")
      end
    end
  end)

  it("counts distances and radii in steps", function()
    local grid = prowl.grid.new(15, 15, HEXAGONS)
    for row = 1, 15 do
      for column = 1, 15 do
        near(grid:find_cells(8, 8, column, row):length(), grid:distance(8, 8, column, row), "the distance")
      end
    end
    assert.equal(2 * 37, #grid:visible_cells(8, 8, 3))
  end)

  it("sees along one wall's side, but not between two walls", function()
    local grid = assert(prowl.grid.from_rows({ "....", ".#..", "...." }, HEXAGONS))
    assert.is_true(grid:can_see(2, 1, 2, 3))
    grid:set_blocked(1, 2, true)
    assert.is_false(grid:can_see(2, 1, 2, 3))
    grid:set_see_through(1, 2, true)
    assert.is_true(grid:can_see(2, 1, 2, 3))
  end)

  it("goes as near an unreachable goal as it can", function()
    local random = seeded(5).number
    local grid, cells = tilings.make({ options = prowl.grid.new(1, 1, HEXAGONS):settings() }, 70, 70, random, 0.5)
    for _ = 1, 8 do
      local from, goal, least = pick_open(cells, random), pick(cells, random), math.huge
      for _, cell in ipairs(cells) do
        if grid:reachable(from.x, from.y, cell.x, cell.y) then
          least = math.min(least, (cell.x - goal.x) ^ 2 + (cell.y - goal.y) ^ 2)
        end
      end
      local path = assert(grid:find_path(from.x, from.y, goal.x, goal.y, { partial = true }))
      local x, y = path:point(#path)
      near(least, (x - goal.x) ^ 2 + (y - goal.y) ^ 2, "the square of the distance left")
    end
  end)

  it("can be searched in steps, and fled across", function()
    local grid = assert(prowl.grid.from_rows({ "......", ".####.", "......" }, HEXAGONS))
    local job = grid:start_search(3, 1, 3, 3)
    assert.equal(grid:find_cells(3, 1, 3, 3):length(), job:result():length())
    assert.same({ "closed", 0 }, { job:cell(3, 1), (select(2, job:cell(3, 1))) })
    assert.same({ 4, 1 }, { assert(grid:field { grid:to_world(2, 1) }):next_cell_away(3, 1) })
    assert(grid:stats().search.count > 0)
  end)

  it("refuses what it cannot do, and says what to do instead", function()
    local grid = prowl.grid.new(5, 5, HEXAGONS)
    assert.error_matches(function() grid:find_cells(1, 1, 2, 2, { size = 2 }) end, "prowl.zone.from_grid")
    assert.error_matches(function() grid:find_cells(1, 1, 2, 2, { method = "jump" }) end, 'use "auto"')
    assert.error_matches(function() prowl.grid.new(5, 5, { stagger_axis = "x" }) end, "needs orientation")
    assert.error_matches(function() prowl.grid.new(5, 5, { cell_size = 1, cell_width = 2 }) end, "not both")
    assert.error_matches(function() prowl.grid.new(5, 5, { orientation = "hexagonal", side_length = 9 }) end, "no more")
    assert.error_matches(function() prowl.grid.new(999, 999):visible_cells(1, 1, 500) end, "is in cells")
    assert.matches("too large", select(2, prowl.grid.new(16000, 16000, HEXAGONS)))
  end)
end)
