local prowl = require "prowl"
local seeded = require "spec.support.random"
local tilings = require "spec.support.tilings"

local SEEDS = tonumber(os.getenv "PROWL_FUZZ_RUNS") or 1
local SQUARES = { name = "square cells", options = { cell_width = 16, cell_height = 16 } }

local function edit(grid, cell, random)
  local roll = random.number()
  if roll < 0.6 then
    cell.blocked = not cell.blocked
    grid:set_blocked(cell.column, cell.row, cell.blocked)
  elseif roll < 0.8 then
    grid:set_see_through(cell.column, cell.row, random.chance(0.5))
  else
    cell.cost = random.pick { 1, 1, 2.5, 0.5 }
    grid:set_cost(cell.column, cell.row, cell.cost)
  end
end

local function describe_cells(grid, cells)
  local words = {}
  for i, cell in ipairs(cells) do
    local column, row = cell.column, cell.row
    words[i] = grid:is_blocked(column, row) and tostring(grid:is_see_through(column, row)) or grid:cost(column, row)
  end
  return table.concat(words, " ")
end

-- Walking, sight and the ground's costs are those of a zone that is made now.
local function assert_as_fresh(zone, grid, cells, radius, random)
  local fresh = assert(prowl.zone.from_grid(grid, { radius = radius }))
  assert.near(fresh:info().area, zone:info().area, 1e-3)
  local even = { costs = { ["cost 2.5"] = 1, ["cost 0.5"] = 1 }, snap = 0 }
  for _ = 1, 12 do
    local a, b = random.pick(cells), random.pick(cells)
    local from, to = { a.x + 0.31, a.y + 0.17 }, { b.x - 0.23, b.y + 0.41 }
    local wanted, found = fresh:find_path(from, to, even), zone:find_path(from, to, even)
    assert.near(wanted and wanted:length() or -1, found and found:length() or -1, 1e-3)
    if not (a.blocked or b.blocked) then assert.equal(fresh:can_see(from, to), zone:can_see(from, to)) end
  end
  for _, cell in ipairs(cells) do
    for _, cost in ipairs(cell.blocked and {} or { 2.5, 0.5 }) do
      local avoiding = { costs = { ["cost " .. cost] = false }, snap = 0 }
      assert(zone:reachable(cell.x, cell.y, cell.x, cell.y, avoiding) == (cell.cost ~= cost), "a cell has a wrong cost")
    end
  end
end

describe("a zone that follows a grid", function()
  for number, layout in ipairs { SQUARES, tilings.LAYOUTS[2], tilings.LAYOUTS[4], tilings.LAYOUTS[10] } do
    it("stays as a fresh one would be, among " .. layout.name, function()
      for seed = 1, SEEDS do
        for _, radius in ipairs { 0, 3 } do
          local random = seeded(10 * seed + number + radius)
          local grid, cells = tilings.make(layout, 10, 9, random.number, 0.3)
          for _ = 1, 60 do
            edit(grid, random.pick(cells), random)
          end
          local zone = assert(prowl.zone.from_grid(grid, { radius = radius, follow = true }))
          for _, edits in ipairs { 0, 1, 5, 1, 700, 3 } do
            for _ = 1, edits do
              edit(grid, random.pick(cells), random)
            end
            assert_as_fresh(zone, grid, cells, radius, random)
          end
        end
      end
    end)
  end

  it("makes one repair for all the edits since it was last used", function()
    local grid = prowl.grid.new(40, 40)
    local zone = assert(prowl.zone.from_grid(grid, { follow = true }))
    local area = zone:info().area
    for _ = 1, 50 do
      grid:set_blocked(5, 5, true)
      grid:set_blocked(5, 5, false)
    end
    assert.equal(area, zone:info().area)
    assert.equal(0, zone:stats().ground.count)
    grid:set_blocked(5, 5, true)
    assert.near(area - 1, zone:info().area, 1e-9)
  end)

  it("takes its grid back with it to a save", function()
    local random = seeded(3)
    local grid, cells = tilings.make(tilings.LAYOUTS[4], 8, 8, random.number, 0.3)
    local zone = assert(prowl.zone.from_grid(grid, { radius = 2, follow = true }))
    for _ = 1, 40 do
      edit(grid, random.pick(cells), random)
    end
    local save, saved_cells, area = zone:encode_changes(), describe_cells(grid, cells), zone:info().area
    for _ = 1, 40 do
      edit(grid, random.pick(cells), random)
    end
    assert(zone:restore_changes(save))
    assert.equal(saved_cells, describe_cells(grid, cells))
    assert.near(area, zone:info().area, 1e-6)
    for _, cell in ipairs(cells) do
      grid:set_blocked(cell.column, cell.row, false)
    end
    assert.near(prowl.zone.from_grid(grid, { radius = 2 }):info().area, zone:info().area, 1e-3)
  end)

  it("rounds costs once there are too many to name", function()
    local grid = prowl.grid.new(20, 20)
    for cell = 0, 399 do
      grid:set_cost(cell % 20 + 1, math.floor(cell / 20) + 1, 1 + cell / 7)
    end
    local zone = assert(prowl.zone.from_grid(grid, { follow = true }))
    for cell = 1, 399, 19 do
      local x, y = cell % 20 + 0.5, math.floor(cell / 20) + 0.5
      local cost = zone:field({ x, y }):distance(x + 0.01, y) / 0.01
      assert.near(1, cost / (1 + cell / 7), cell <= 90 and 1e-6 or 0.1)
    end
  end)

  it("leads agents through a new tunnel, and shows it in fogs on the grid and on the zone", function()
    local grid = assert(prowl.grid.from_rows({ "...###...", "...###...", "...###..." }, { cell_size = 16 }))
    local zone = assert(prowl.zone.from_grid(grid, { radius = 4, follow = true }))
    local crowd = prowl.crowd.new(zone)
    local agent = assert(crowd:add { position = { 24, 24 }, radius = 4, speed = 60 })
    local fogs = { prowl.fog.new { zone = zone }, prowl.fog.new { grid = grid, zone = zone } }
    for _, fog in ipairs(fogs) do
      fog:add_explorer { position = { 24, 24 }, radius = 200 }
      fog:update(0)
      assert.equal("hidden", fog:state_at(120, 24))
    end
    for column = 4, 6 do
      grid:set_blocked(column, 2, false)
    end
    for _, fog in ipairs(fogs) do
      fog:update(0)
      assert.same({ "visible", "visible" }, { fog:state_at(120, 24), fog:state_at(72, 2) })
    end
    agent:move_to(120, 24)
    for _ = 1, 90 do
      crowd:update(1 / 30)
    end
    assert.equal("arrived", agent:state())
  end)

  it("sends paths and agents round dear cells, with no option", function()
    local grid = prowl.grid.new(9, 9)
    local zone = assert(prowl.zone.from_grid(grid, { radius = 0.2, follow = true }))
    for row = 1, 7 do
      grid:set_cost(5, row, 50)
    end
    assert(zone:find_path(1.5, 1.5, 7.5, 1.5):length() > 12)
    assert.near(6, zone:find_path(1.5, 1.5, 7.5, 1.5, { costs = { ["cost 50"] = 1 } }):length(), 1e-9)
    local crowd = prowl.crowd.new(zone)
    local agent, lowest = assert(crowd:add { position = { 1.5, 1.5 }, radius = 0.2, speed = 4 }), 0
    agent:move_to(7.5, 1.5)
    for _ = 1, 150 do
      crowd:update(1 / 30)
      lowest = math.max(lowest, (select(2, agent:position())))
    end
    assert(agent:state() == "arrived" and lowest > 6.5)
  end)
end)
