local grids = require "spec.support.grids"
local prowl = require "prowl"
local raises = require "spec.support.raises"
local seeded = require "spec.support.random"

-- The closed cells in order of expansion.
local function expansions(job, model)
  local closed = {}
  for row = 1, model.height do
    for column = 1, model.width do
      local state, g, h, order = job:cell(column, row)
      assert((state == "closed") == (order ~= nil))
      if order then closed[order] = { key = grids.key(column, row), g = g, h = h } end
    end
  end
  return closed
end

describe("grid:start_search", function()
  it("shows each cell as the search goes", function()
    local job = prowl.grid.new(5, 1):start_search(2, 1, 5, 1)
    assert.same({ "open", 0, 3 }, { job:cell(2, 1) })
    assert.is_false(job:step(1))
    assert.same({ "closed", 0, 3, 1 }, { job:cell(2, 1) })
    assert.same({ "open", 1, 4 }, { job:cell(1, 1) })
    assert.is_nil(job:cell(4, 1))
    assert.is_nil(job:cell(-7, 1e9))
    collectgarbage() -- the job alone keeps its grid
    assert.is_false(job:step(2))
    assert.equal("GridSearch(66% done)", tostring(job))
    assert.is_true(job:step(1))
    assert.is_true(job:step(1))
    assert.equal(1, job:progress())
    assert.same({ 2, 1, 3, 1, 4, 1, 5, 1 }, job:result():coordinates())
    raises("'budget'", function() job:step(0) end)
  end)

  it("keeps to its budget, closes cells at their true cost in order of F, and ends as find_cells does", function()
    local random, total = seeded(1), 0
    for _ = 1, 24 do
      local model = grids.random(random, 0.2)
      local options = { diagonal = random.pick(grids.RULES), method = random.pick { "astar", "jump" }, partial = true }
      if options.method == "astar" then model:scatter_costs(random) end
      local column, row = model:open_cell(random)
      local x, y = model:any_cell(random)
      local job, steps, progress = model.grid:start_search(column, row, x, y, options), 1, 0
      while not job:step(3) do
        assert(job:progress() >= progress and job:progress() < 1)
        steps, progress = steps + 1, job:progress()
      end
      local closed, distances = expansions(job, model), model:distances({ { column, row } }, options)
      assert.equal(steps, math.ceil(#closed / 3))
      for order, cell in ipairs(closed) do
        assert(options.method == "jump" or math.abs(cell.g - distances[cell.key]) < 1e-6)
        assert(order == 1 or cell.g + cell.h >= closed[order - 1].g + closed[order - 1].h - 1e-9)
      end
      assert.same(model.grid:find_cells(column, row, x, y, options):coordinates(), job:result():coordinates())
      total = total + #closed
    end
    assert.is_true(total > 1000)
  end)

  it("refuses an unreachable goal without expanding a cell", function()
    local job = prowl.grid.from_rows({ "..#." }):start_search(1, 1, 4, 1)
    assert.is_true(job:step(1))
    assert.is_nil(job:cell(1, 1))
    assert.same({ nil, "unreachable" }, { job:result() })
  end)

  it("gives a path that can be walked, however the grid is edited", function()
    local random, found = seeded(2), 0
    for trial = 1, 120 do
      local model = grids.random(random, 0.1)
      local options = { diagonal = random.pick(grids.RULES), method = random.pick { "astar", "jump" } }
      local column, row = model:open_cell(random)
      local x, y = model:open_cell(random)
      local job, rounds = model.grid:start_search(column, row, x, y, options), trial % 2 == 0 and 3 or 40
      for _ = 1, rounds do
        local is_finished = job:step(2)
        for _ = 1, 4 do
          local edited_column, edited_row = model:any_cell(random)
          model:set_blocked(edited_column, edited_row, random.chance(0.5))
        end
        if is_finished then rounds = math.huge end
      end
      local path, reason = job:result()
      local expected, expected_reason = model.grid:find_cells(column, row, x, y, options)
      assert.equal(expected_reason, reason)
      local length = path and model:walk(path, options)
      if path and rounds == 3 then assert.near(expected:length(), length, 1e-6) end
      found = found + (path and 1 or 0)
    end
    assert.is_true(found > 60)
  end)

  it("is not starved by a cell that changes at every step", function()
    for _, method in ipairs { "astar", "jump" } do
      local grid, steps = prowl.grid.new(60, 3), 0
      for column = 10, 50, 4 do
        grid:set_blocked(column, 2, true)
      end
      local job = grid:start_search(1, 2, 60, 2, { method = method })
      repeat
        steps = steps + 1
        grid:set_blocked(1, 1, steps % 2 == 0)
      until job:step(1) or steps > 500
      assert.is_true(steps <= 500)
    end
  end)

  it("goes on through an edit that is far from what it has seen", function()
    local grid = prowl.grid.new(60, 60)
    local job = grid:start_search(1, 1, 60, 1)
    job:step(10)
    grid:set_blocked(30, 30, true)
    job:step(1)
    assert.equal(11, select(4, job:cell(11, 1)))
  end)

  it("fills the Path that it was given", function()
    local grid = prowl.grid.new(3, 1)
    local path = grid:find_cells(1, 1, 1, 1)
    assert.equal(path, grid:start_search(1, 1, 3, 1, { into = path }):result())
    assert.equal(3, #path)
  end)
end)

describe("examples/watch_search.lua", function()
  local function run(...)
    local output, chunk = {}, assert(loadfile "examples/watch_search.lua")
    local function write(...) output[#output + 1] = table.concat { ... } end
    local environment = setmetatable(
      { arg = { ... }, io = { write = write, flush = function() end }, print = write },
      { __index = _G }
    )
    if setfenv then
      setfenv(chunk, environment)
    else
      chunk = assert(loadfile("examples/watch_search.lua", "t", environment))
    end
    chunk()
    return output
  end

  it("prints frames that end in the path, by either method", function()
    local slow, fast = run("astar", "40", "0"), run("jump", "1", "0")
    assert.is_true(#slow > 4 and #fast > 4)
    assert.matches("expansion 40 at", slow[1])
    assert.matches("oSxxx", slow[1])
    assert.matches("%*%*%*%*", slow[#slow - 1])
    assert.matches("length %d+%.%d+$", slow[#slow])
    assert.equal(slow[#slow], fast[#fast])
  end)
end)
