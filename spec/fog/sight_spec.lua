local prowl = require "prowl"
local new_random = require "spec.support.random"
local sight = require "spec.support.sight"

local function fog_of(rows, options)
  options = options or {}
  options.grid = assert(prowl.grid.from_rows(rows, { see_through = { "~" } }))
  return prowl.fog.new(options), options.grid
end

describe("sight", function()
  it("lights the walls of a room, corners included, and nothing behind them", function()
    local fog = fog_of { "#######.", "#######.", "##...##.", "##...##.", "#######.", "........" }
    fog:add_explorer { position = { 3.5, 2.5 }, radius = 20 }
    fog:update(0)
    assert.are.same({ "########", "#.....##", "#.....##", "#.....##", "#.....##", "########" }, sight.picture(fog))
  end)

  it("grazes one corner but never passes between two", function()
    assert.is_true(fog_of({ ".#", ".." }):line_of_sight(0.5, 0.5, 1.5, 1.5))
    assert.is_false(fog_of({ ".#", "#." }):line_of_sight(0.5, 0.5, 1.5, 1.5))
    assert.is_false(fog_of({ ".#", "#." }, { mode = "circular" }):line_of_sight(0.5, 0.5, 1.5, 1.5))
  end)

  it("is symmetric in a corridor with a side passage, and on random maps", function()
    local maps, random = { { "#########", ".........", "####.####", "####.####", "####.####" } }, new_random(3)
    for map = 2, 4 do
      maps[map] = {}
      for row = 1, 9 do
        maps[map][row] = ("."):rep(11):gsub(".", function() return random.chance(0.2) and "#" or "." end)
      end
    end
    for _, rows in ipairs(maps) do
      local fog, grid = fog_of(rows)
      local explorers, hidden = {}, 0
      for row = 1, #rows do
        for column = 1, #rows[1] do
          if not grid:is_blocked(column, row) then
            explorers[#explorers + 1] = fog:add_explorer { position = { column - 0.2, row - 0.9 }, radius = 7 }
          end
        end
      end
      fog:update(0)
      for _, a in ipairs(explorers) do
        for _, b in ipairs(explorers) do
          if a:can_see(b) ~= b:can_see(a) then error(("%s and %s disagree"):format(tostring(a), tostring(b))) end
          hidden = hidden + (a:can_see(b) and 0 or 1)
        end
      end
      assert.is_true(hidden > 0)
    end
  end)

  for _, mode in ipairs { "circular", "basic", "accurate" } do
    it("is a full circle from an opaque cell in " .. mode .. " mode", function()
      local pictures = {}
      for i, opaque in ipairs { false, true } do
        local fog = prowl.fog.new { width = 21, height = 21, mode = mode }
        fog:set_opaque(11, 11, opaque)
        fog:add_explorer { position = { 10.5, 10.5 }, radius = 5 }
        fog:update(0)
        assert.are.equal(81 / 441, fog:explored_fraction())
        pictures[i] = sight.picture(fog)
      end
      assert.are.same(pictures[1], pictures[2])
    end)

    it("leaves no gap as a cone sweeps every heading in " .. mode .. " mode", function()
      local fog = prowl.fog.new { width = 21, height = 21, mode = mode }
      local explorer = fog:add_explorer { position = { 10.5, 10.5 }, radius = 5, angle = math.pi / 8 }
      for step = -16, 16 do
        explorer:set { heading = step * math.pi / 8 }
        fog:update(0)
        assert.are.equal(step % 16 == 0, fog:cell(16, 11) == "visible")
      end
      assert.are.equal(81 / 441, fog:explored_fraction())
    end)

    it("takes an endless radius in " .. mode .. " mode", function()
      local fog = prowl.fog.new { width = 60, height = 40, mode = mode }
      fog:add_explorer { position = { 0, 0 }, radius = math.huge }
      fog:add_explorer { position = { -1e15, 1e15 }, radius = math.huge }
      fog:update(0)
      assert.are.equal(1, fog:explored_fraction())
    end)
  end

  it("works in the user's units", function()
    local fog = prowl.fog.new { width = 40, height = 40, cell_size = 0.1, origin = { -2, 7 }, plane = "xz" }
    fog:add_explorer { position = { x = 0.05, y = 99, z = 9.05 }, radius = 0.3 }
    fog:update(0)
    assert.are.same({ 21, 21 }, { fog:to_cell(0.05, 9.05) })
    assert.are.same({ "visible", "hidden" }, { fog:cell(24, 21), fog:cell(25, 21) })
    assert.are.same({ -2, 7, 2, 11 }, { fog:bounds() })
    assert.are.same({ nil, "outside" }, { fog:to_cell(5, 5) })
    assert.are.same({ "hidden", "hidden" }, { fog:state_at(5, 5), fog:cell(0, 99) })
  end)

  it("is stopped by a cliff from below, and looks down from it or from a tower", function()
    local fog = prowl.fog.new { width = 9, height = 1 }
    fog:set_height(4, 1, 3)
    fog:set_height(5, 1, 3)
    fog:add_explorer { position = { 0.5, 0.5 }, radius = 9, height = 2 }
    fog:add_explorer { position = { 4.5, 0.5 }, radius = 9, team = 2 }
    fog:add_explorer { position = { 0.5, 0.5 }, radius = 9, height = 3, team = 3 }
    fog:update(0)
    assert.are.same({ "...######" }, sight.picture(fog, 1))
    assert.are.same({ "........." }, sight.picture(fog, 2))
    assert.are.same({ "........." }, sight.picture(fog, 3))
    assert.are.equal(3, fog:height(4, 1))
  end)

  it("crosses water, and follows a grid's edits", function()
    local fog, grid = fog_of { "..~..#.." }
    fog:add_explorer { position = { 0.5, 0.5 }, radius = 9 }
    fog:update(0)
    assert.are.same({ "......##" }, sight.picture(fog))
    grid:set_blocked(6, 1, false)
    fog:update(0)
    assert.are.same({ "........" }, sight.picture(fog))
    grid:set_see_through(3, 1, false)
    fog:update(0)
    assert.are.same({ "...-----" }, sight.picture(fog))
  end)

  it("keeps set_opaque until the grid changes that cell, however many edits there are", function()
    local fog, grid = fog_of { "....", "...." }
    grid:set_blocked(2, 1, true)
    fog:set_opaque(2, 1, false)
    fog:set_opaque(3, 1, true)
    for edit = 1, 20001 do
      grid:set_blocked(1, 2, edit % 2 == 1)
    end
    assert.are.same({ false, true, true }, { fog:is_opaque(2, 1), fog:is_opaque(3, 1), fog:is_opaque(1, 2) })
  end)

  it("ends with its explorer", function()
    local fog = prowl.fog.new { width = 5, height = 1 }
    local explorer = fog:add_explorer { position = { 0.5, 0.5 }, radius = 2 }
    fog:update(0)
    explorer:remove()
    fog:add_stalker { position = { 0.5, 0.5 } }
    fog:update(0)
    assert.are.same({ "---##" }, sight.picture(fog))
  end)
end)

describe("teams", function()
  it("each have their own cells, 64 of them", function()
    local fog = prowl.fog.new { width = 64, height = 1 }
    for team = 1, 64 do
      fog:add_explorer { position = { team - 0.5, 0.5 }, radius = 0, team = team }
    end
    fog:update(0)
    for team = 1, 64 do
      assert.are.same({ ("#"):rep(team - 1) .. "." .. ("#"):rep(64 - team) }, sight.picture(fog, team))
    end
  end)

  it("share vision one way, without passing it on, and remember what they were shown", function()
    local fog = prowl.fog.new { width = 3, height = 1 }
    for team = 1, 3 do
      fog:add_explorer { position = { team - 0.5, 0.5 }, radius = 0, team = team }
    end
    fog:share(1, 2, true)
    fog:share(2, 3, true)
    fog:update(0)
    local function row(team) return sight.picture(fog, team)[1] end
    local function pictures() return { row(1), row(2), row(3) } end
    assert.are.same({ ".##", "..#", "#.." }, pictures())
    assert.are.same({ true, false }, { fog:is_shared(1, 2), fog:is_shared(2, 1) })
    fog:share(1, 2, false)
    fog:update(0)
    assert.are.same({ ".##", "-.#", "#.." }, pictures())
  end)

  it("have shapes revealed to them, and are reset alone", function()
    local fog = prowl.fog.new { width = 7, height = 3 }
    fog:add_explorer { position = { 6.5, 2.5 }, radius = 0 }
    fog:reveal { x = 1.5, y = 1.5, radius = 1 }
    fog:reveal({ x = 3, y = -50, width = 2, height = 52 }, 2)
    fog:update(0)
    assert.are.same({ "#-#####", "---####", "#-####." }, sight.picture(fog))
    fog:reset()
    assert.are.equal(0, fog:explored_fraction())
    fog:update(0)
    assert.are.same({ "#######", "#######", "######." }, sight.picture(fog))
    assert.are.same({ "###--##", "###--##", "#######" }, sight.picture(fog, 2))
  end)
end)
