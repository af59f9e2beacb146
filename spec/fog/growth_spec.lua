-- Fogs on ground that changes, and on grids whose cells are not squares.
local prowl = require "prowl"
local seeded = require "spec.support.random"
local tilings = require "spec.support.tilings"

local SIDE = 16

-- A square with a pillar, whose sides are open.
local function room()
  return assert(prowl.zone.from_shapes {
    walkable = { { x = 0, y = 0, width = SIDE, height = SIDE } },
    obstacles = { { x = 7, y = 3, width = 2, height = 2 } },
    radius = 0.25,
  })
end

local function states(fog, left, right)
  local found = {}
  for x = left + 0.3, right, 1.3 do
    for y = 0.4, SIDE, 1.3 do
      found[#found + 1] = fog:state_at(x, y):sub(1, 1)
    end
  end
  return table.concat(found)
end

for _, async in ipairs { false, true } do
  describe(async and "an async fog on changing ground" or "a fog on changing ground", function()
    local function step(fog)
      fog:update(0.1)
      fog:sync()
    end

    it("grows over added ground, and sees as a fresh fog does", function()
      local zone = room()
      local fog = prowl.fog.new { zone = zone, cell_size = 0.25, async = async, fade = 0.1 }
      local scout = fog:add_explorer { position = { 8, 1 }, radius = 5 }
      step(fog)
      scout:set { position = { 2, 10 }, radius = 40 }
      zone:add_ground { x = -30, y = 9, width = 30, height = 2 }
      step(fog)
      assert(fog:bounds() <= -30)
      assert.same({ "visible", "explored" }, { fog:state_at(-25, 10), fog:state_at(10, 2) })
      local fresh = prowl.fog.new { zone = zone, cell_size = 0.25 }
      fresh:add_explorer { position = { 2, 10 }, radius = 40 }
      fresh:update(0)
      assert.equal(states(fresh, -29, SIDE), (states(fog, -29, SIDE):gsub("e", "h")))
      local columns, rows = fog:size()
      assert.equal(columns * rows, #fog:pixels())
    end)

    it("remembers a piece that left and returned, through a save too", function()
      local zone, piece = room(), room()
      local fog = prowl.fog.new { zone = zone, cell_size = 0.25, async = async }
      local scout, pieces = fog:add_explorer { position = { 8, 8 }, radius = 6 }, {}
      for i = 1, 6 do
        pieces[i] = assert(zone:attach(piece, { offset = { i * SIDE, 0 } }))
      end
      scout:set_position(6 * SIDE + 8, 8)
      step(fog)
      scout:set_position(8, 8)
      step(fog)
      local explored = states(fog, 6 * SIDE, 7 * SIDE)
      assert(explored:find "e" and explored:find "h")
      for i = 6, 1, -1 do
        pieces[i]:remove()
      end
      step(fog)
      assert(select(3, fog:bounds()) < 3 * SIDE)
      local loaded = assert(prowl.fog.decode(fog:encode(), { zone = zone, async = async }))
      assert(fog:restore(fog:encode()))
      assert(zone:attach(piece, { offset = { 6 * SIDE, 0 } }))
      for _, each in ipairs { fog, loaded } do
        step(each)
        assert.equal(explored, states(each, 6 * SIDE, 7 * SIDE))
      end
    end)
  end)
end

describe("a fog on an endless road", function()
  it("keeps its size, and takes a few bytes for each piece that was explored", function()
    local zone, piece = room(), room()
    local fog = prowl.fog.new { zone = zone, cell_size = 0.25 }
    local scout, pieces, sizes = fog:add_explorer { position = { 8, 8 }, radius = 6 }, {}, {}
    for i = 1, 300 do
      pieces[i] = assert(zone:attach(piece, { offset = { i * SIDE, 0 } }))
      if i > 3 then pieces[i - 3]:remove() end
      scout:set_position(i * SIDE + 8, 8)
      fog:update(0.1)
      assert.equal("visible", fog:state_at(i * SIDE + 10, 8))
      if i % 150 == 0 then sizes[#sizes + 1] = #fog:encode() end
    end
    local columns, rows = fog:size()
    assert(columns * rows <= 2048 * 2048, "the fog spans the whole road")
    assert(sizes[2] - sizes[1] < 150 * 400, "the save grows too fast")
  end)
end)

describe("a fog on ground that outgrows it", function()
  it("takes larger cells, unless their size was chosen, and keeps what was explored", function()
    local zone = room()
    local fogs = { prowl.fog.new { zone = zone, fade = 0.1 }, prowl.fog.new { zone = zone, cell_size = SIDE / 256 } }
    for _, fog in ipairs(fogs) do
      fog:add_explorer { position = { 8, 1 }, radius = 5, id = "scout" }
      fog:update(1)
      fog:get("scout"):set_position(2, 10)
    end
    fogs[1] = assert(prowl.fog.decode(fogs[1]:encode(), { zone = zone }))
    zone:add_ground { x = -200, y = 9, width = 200, height = 2 }
    for _, fog in ipairs(fogs) do
      fog:update(1)
      local found = { fog:state_at(10, 2), fog:state_at(8, 5.6), fog:state_at(-2, 10) }
      assert.same({ "explored", "hidden", "visible" }, found)
    end
    assert.same({ 0.25, SIDE / 256 }, { fogs[1]:cell_size(), fogs[2]:cell_size() })
    assert(fogs[1]:restore(fogs[1]:encode()))
  end)

  it("stays with the first team when explorers are far apart, and stalkers are seen anywhere", function()
    local zone = room()
    assert(zone:attach(room(), { offset = { 100000, 0 } }))
    local fog = prowl.fog.new { zone = room(), cell_size = 0.25 }
    fog = assert(prowl.fog.decode(fog:encode(), { zone = zone }))
    fog:add_explorer { position = { 8, 1 }, radius = 10, team = 2, heading = math.pi / 2, angle = 2 }
    fog:add_explorer { position = { 100008, 8 }, radius = 6 }
    local seen = fog:add_stalker { position = { 11, 5 }, team = 3 }
    local hidden = fog:add_stalker { position = { 8, 7 }, team = 3 }
    fog:update(0)
    assert.equal("visible", fog:state_at(100010, 8))
    assert.same({ true, false }, { seen:is_visible(2), hidden:is_visible(2) })
  end)
end)

describe("a fog from a grid of other cells than squares", function()
  for _, layout in ipairs { tilings.LAYOUTS[1], tilings.LAYOUTS[2], tilings.LAYOUTS[4], tilings.LAYOUTS[9] } do
    it("sees between their outlines and follows their edits, among " .. layout.name, function()
      local random = seeded(8)
      local grid, cells = tilings.make(layout, 9, 9, random.number, 0.15)
      local fog, eye = prowl.fog.new { grid = grid, mode = "accurate" }, cells[41]
      grid:set_blocked(eye.column, eye.row, false)
      eye.blocked = false
      fog:add_explorer { position = { eye.x, eye.y }, radius = math.huge }
      for round = 1, 3 do
        fog:update(0)
        local margin = fog:cell_size()
        for _, target in ipairs(cells) do
          local is_hidden, is_clear = false, true
          for _, cell in ipairs(cells) do
            is_hidden = is_hidden or cell.blocked and tilings.enters(cell, eye.x, eye.y, target.x, target.y, margin)
            is_clear = is_clear
              and not (cell.blocked and tilings.enters(cell, eye.x, eye.y, target.x, target.y, -margin))
          end
          local is_visible = fog:state_at(target.x, target.y) == "visible"
          assert(target.blocked or not (is_visible and is_hidden), "it sees through a wall")
          assert(is_visible or not is_clear, "it misses a cell in plain view")
        end
        for _, beside in ipairs(eye.sides) do
          assert.equal("visible", fog:state_at(beside.x, beside.y))
        end
        for _ = 1, 8 do
          local cell = random.pick(cells)
          cell.blocked = cell ~= eye and not cell.blocked
          grid:set_blocked(cell.column, cell.row, cell.blocked)
        end
        if round == 2 then fog = assert(prowl.fog.decode(fog:encode(), { grid = grid })) end
      end
    end)
  end

  it("takes a world's zone, whose doors then block", function()
    local grid = assert(prowl.grid.from_rows({ "#######", ".......", "#######" }, { orientation = "hexagonal" }))
    local zone, fog = assert(prowl.zone.from_grid(grid, { radius = 0.1 })), prowl.fog.new { grid = grid }
    prowl.world.new { zone = zone, fog = fog, defaults = { radius = 0.1, speed = 1 } }
    fog:add_explorer { position = { grid:to_world(1, 2) }, radius = 20 }
    local door = zone:add_door { x = 3.9, y = 0, width = 0.2, height = 3 }
    fog:update(0)
    assert.equal("hidden", fog:state_at(grid:to_world(6, 2)))
    door:remove()
    fog:update(0)
    assert.equal("visible", fog:state_at(grid:to_world(6, 2)))
    assert(fog:restore(fog:encode()))
  end)
end)
