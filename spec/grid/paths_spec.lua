local grids = require "spec.support.grids"
local prowl = require "prowl"
local raises = require "spec.support.raises"
local seeded = require "spec.support.random"

local METHODS = { "auto", "astar", "jump" }

describe("grid:find_cells", function()
  it("says why there is no path, by every method", function()
    local grid = prowl.grid.from_rows { "#.#.", "..#." }
    for _, method in ipairs(METHODS) do
      local options = { method = method }
      assert.same({ nil, "start_blocked" }, { grid:find_cells(1, 1, 2, 2, options) })
      assert.same({ nil, "start_blocked" }, { grid:find_cells(1, 1, 1, 1, options) })
      assert.same({ nil, "start_blocked" }, { grid:find_path(0.5, 0.5, 1.5, 1.5, options) })
      assert.same({ nil, "start_blocked" }, { grid:start_search(1, 1, 2, 2, options):result() })
      assert.same({ nil, "goal_blocked" }, { grid:find_cells(2, 2, 1, 1, options) })
      assert.same({ nil, "outside" }, { grid:find_cells(0, 1, 2, 2, options) })
      assert.same({ nil, "outside" }, { grid:find_path(1, 1, 1e15, -1e15, options) })
      assert.same({ nil, "unreachable" }, { grid:find_cells(2, 2, 4, 2, options) })
    end
  end)

  it("cuts no corner by default", function()
    for _, method in ipairs(METHODS) do
      local grid = prowl.grid.from_rows { ".#", ".." }
      assert.same({ 1, 1, 1, 2, 2, 2 }, grid:find_cells(1, 1, 2, 2, { method = method }):coordinates())
      grid:set_blocked(1, 2, true)
      assert.same({ nil, "unreachable" }, { grid:find_cells(1, 1, 2, 2, { method = method }) })
    end
  end)

  it(
    "gives two points where the start is the goal",
    function() assert.same({ 1, 1, 1, 1 }, prowl.grid.new(1, 1):find_cells(1, 1, 1, 1):coordinates()) end
  )

  it("keeps to the straight line over open ground", function()
    local grid, random = prowl.grid.new(61, 61), seeded(1)
    for _ = 1, 200 do
      local x, y = random.integer(-30, 30), random.integer(1, 30) * random.pick { -1, 1 }
      local options = { method = random.pick(METHODS), diagonal = random.pick(grids.RULES) }
      local path = grid:find_cells(31, 31, 31 + x, 31 + y, options)
      for i = 1, #path do
        local column, row = path:point(i)
        assert(math.abs((column - 31) * y - (row - 31) * x) / math.sqrt(x * x + y * y) < 0.8)
      end
    end
  end)

  it("breaks ties the same way whatever was asked before", function()
    for _, method in ipairs(METHODS) do
      local random, options = seeded(2), { method = method, partial = true }
      local used, fresh = grids.random(seeded(7), 0.2), grids.random(seeded(7), 0.2)
      for _ = 1, 40 do
        local column, row = used:any_cell(random)
        used.grid:find_cells(column, row, 3, 3, { method = method, size = random.integer(1, 12) })
      end
      local column, row = used:open_cell(random)
      assert.same(
        fresh.grid:find_cells(column, row, 200, 200, options):coordinates(),
        used.grid:find_cells(column, row, 200, 200, options):coordinates()
      )
    end
  end)

  it("jumps only while every cell costs the same", function()
    local grid, jump = prowl.grid.new(40, 2), { method = "jump" }
    grid:set_cost(35, 1, 0.5)
    raises("needs every cell to cost the same", function() grid:find_cells(1, 1, 2, 2, jump) end)
    grid:set_cost(35, 1, 1)
    assert.equal(40, #grid:find_cells(1, 1, 40, 2, jump))
    for column = 1, 40 do
      grid:set_cost(column, 1, 3)
      grid:set_cost(column, 2, 3)
    end
    local job = grid:start_search(1, 1, 40, 1, jump)
    job:result()
    assert.same({ "closed", 117, 0, 2 }, { job:cell(40, 1) })
  end)

  it("fills the Path that it is given, and leaves it alone on failure", function()
    local grid = prowl.grid.from_rows { "..#." }
    local path = grid:find_cells(1, 1, 4, 1, { partial = true })
    assert.is_true(path:is_partial())
    assert.equal(path, grid:find_cells(2, 1, 1, 1, { into = path }))
    assert.is_nil(grid:find_cells(1, 1, 4, 1, { into = path }))
    assert.same({ 2, 1, 1, 1 }, path:coordinates())
    assert.is_false(path:is_partial())
  end)

  it("fits the largest unit, by its lowest cell", function()
    local grid = prowl.grid.new(130, 65)
    assert.equal(67, #grid:find_cells(1, 1, 67, 2, { size = 64 }))
    assert.same({ nil, "goal_blocked" }, { grid:find_cells(1, 1, 68, 2, { size = 64 }) })
    grid:set_blocked(65, 64, true)
    assert.same({ nil, "unreachable" }, { grid:find_cells(1, 1, 67, 2, { size = 64 }) })
  end)

  it("names misuse", function()
    local grid = prowl.grid.new(2, 2)
    raises("'diagonal' must be", function() grid:find_cells(1, 1, 2, 2, { diagonal = true }) end)
    raises("'size' must be a whole number from 1 to 64", function() grid:find_cells(1, 1, 2, 2, { size = 65 }) end)
    raises("'into' must be a Path", function() grid:start_search(1, 1, 2, 2, { into = grid }) end)
    raises("'row' must be", function() grid:find_cells(1, 1, 2) end)
  end)
end)

-- Whether a segment passes within `reach` of a place on both axes, by clipping it to that square.
local function enters(from, to, centre, reach)
  local first, last = 0, 1
  for axis = 1, 2 do
    local along, low, high = to[axis] - from[axis], centre[axis] - reach - from[axis], centre[axis] + reach - from[axis]
    if along == 0 and (low > 0 or high < 0) then return false end
    if along ~= 0 then
      first = math.max(first, math.min(low / along, high / along))
      last = math.min(last, math.max(low / along, high / along))
    end
  end
  return first <= last
end

local function assert_clips_nothing(model, path, half_width)
  for i = 2, #path do
    local from, to = { path:point(i - 1) }, { path:point(i) }
    for row = math.floor(math.min(from[2], to[2])) - 2, math.max(from[2], to[2]) + 3 do
      for column = math.floor(math.min(from[1], to[1])) - 2, math.max(from[1], to[1]) + 3 do
        local centre = { column - 0.5, row - 0.5 }
        assert(not (model:is_blocked(column, row) and enters(from, to, centre, 0.5 + half_width - 1e-7)), "clips")
      end
    end
  end
end

describe("grid:find_path", function()
  it("gives the start, the turns and the goal in world units", function()
    local grid = prowl.grid.from_rows({ "...", "##.", "..." }, { cell_size = 10, origin = { 100, 0 } })
    assert.same({ 101, 2, 125, 5, 125, 25, 104, 27 }, grid:find_path(101, 2, { x = 104, y = 27 }):coordinates())
    assert.same({ 101, 2, 103, 4 }, grid:find_path(101, 2, 103, 4):coordinates())
    assert.same({ 101, 2, 125, 5 }, grid:find_path(101, 2, 500, -9, { partial = true }):coordinates())
  end)

  it("places a large unit by its centre", function()
    local grid = prowl.grid.from_rows { "....", "....", "##..", "##.." }
    assert.same({ 1, 1, 3, 1, 3, 3 }, grid:find_path(1, 1, 3, 3, { size = 2 }):coordinates())
    assert.same({ nil, "start_blocked" }, { grid:find_path(0.2, 1, 3, 3, { size = 2 }) })
  end)

  it("smooths open ground to one line, even along the edge", function()
    local grid = prowl.grid.new(50, 20)
    assert.same({ 0, 0, 49.9, 7 }, grid:find_path(0, 0, 49.9, 7, { smooth = true }):coordinates())
    assert.same({ 1, 1, 50, 9 }, grid:find_cells(1, 1, 50, 9, { smooth = true }):coordinates())
  end)

  it("does not smooth across dearer ground", function()
    local grid = prowl.grid.from_rows({ ".~~~.", ".~~~.", "....." }, { costs = { ["~"] = 9 } })
    local path = grid:find_path(0.5, 0.5, 4.5, 0.5, { smooth = true, diagonal = "never" })
    assert.same({ 0.5, 0.5, 0.5, 2.5, 4.5, 2.5, 4.5, 0.5 }, path:coordinates())
  end)

  it("never clips a blocked cell, from anywhere in a cell", function()
    local random, plain_total, smooth_total = seeded(3), 0, 0
    for _ = 1, 60 do
      local model = grids.random(random, 0.3)
      local function place()
        local column, row = model:open_cell(random)
        return {
          column - 1 + random.pick { 0, 0.5, random.number() },
          row - 1 + random.pick { 0, 0.5, random.number() },
        }
      end
      for _ = 1, 5 do
        local from, to = place(), place()
        local options = { diagonal = random.pick(grids.RULES), method = random.pick(METHODS), partial = true }
        local plain = model.grid:find_path(from, to, options)
        options.smooth = true
        local smooth = model.grid:find_path(from, to, options)
        assert_clips_nothing(model, plain, 0)
        assert_clips_nothing(model, smooth, 0)
        assert.same({ plain:point(#plain) }, { smooth:point(#smooth) })
        plain_total, smooth_total = plain_total + plain:length(), smooth_total + smooth:length()
      end
    end
    assert.is_true(smooth_total < 0.98 * plain_total)
  end)

  it("keeps the whole of a large unit clear when it smooths", function()
    local random, bends = seeded(4), 0
    for _ = 1, 150 do
      local model, size = grids.random(random, 0.04), random.integer(2, 3)
      local column, row = model:open_cell(random, size)
      local x, y = model:any_cell(random)
      local options = { size = size, smooth = true, partial = true }
      local path = model.grid:find_path(column - 1 + size / 2, row - 1 + size / 2, x - size / 2, y - size / 2, options)
      assert_clips_nothing(model, path, size / 2)
      bends = bends + #path - 2
    end
    assert.is_true(bends > 50)
  end)
end)
