local boxes = require "spec.support.boxes"
local prowl = require "prowl"
local new_random = require "spec.support.random"

local house = boxes.house()

local function watched(position, options)
  options = options or {}
  options.zone = house
  local fog = prowl.fog.new(options)
  local explorer = fog:add_explorer { position = position, radius = 30, height = 1.6 }
  fog:update(0)
  return fog, explorer
end

describe("the fog among thin pillars", function()
  it("shows every narrow shadow, to an eye of any height", function()
    local list = { { 0, -0.2, 0, 30, 0, 30 } }
    for i = 1, 8 do
      local x, z = 15 + 5 * math.cos(0.79 * i), 15 + 5 * math.sin(0.79 * i)
      list[#list + 1] = { x - 0.1, 0, z - 0.1, x + 0.1, 4, z + 0.1 }
    end
    local zone = boxes.bake(list)
    for _, height in ipairs { 0.5, 1.2, 3.5 } do
      local fog = prowl.fog.new { zone = zone, mode = "accurate" }
      fog:add_explorer { position = { 15, 0, 15 }, radius = 14, height = height }
      fog:update(0)
      for i = 1, 16 do
        for distance = 7, 13 do
          local state = fog:state_at(15 + distance * math.cos(0.395 * i), 0, 15 + distance * math.sin(0.395 * i))
          assert(state == (i % 2 == 0 and "hidden" or "visible"), "a shadow is out of place")
        end
      end
    end
  end)
end)

describe("the fog of a house", function()
  it("has a layer for each floor", function()
    local fog = watched { 5, 0, 5 }
    assert.are.equal(3, fog:floors())
    assert.are.same(
      { 1, 1, 2, 3 },
      { fog:floor_at(5, 0, 5), fog:floor_at(5, 2, 5), fog:floor_at(9, 3, 5), fog:floor_at(9, 6, 5) }
    )
    local column, row = fog:to_cell(9, 0, 5)
    for floor = 1, 3 do
      assert.is_near(3 * (floor - 1), fog:height(column, row, floor), 0.2)
      assert.are.equal(floor == 1 and "visible" or "hidden", fog:cell(column, row, 1, floor))
      assert.are.equal(floor == 1 and 255 or 0, fog:pixels({ floor = floor }):byte((row - 1) * fog:size() + column))
    end
    assert.error_matches(function() fog:cell(column, row, 1, 4) end, "'floor'")
  end)

  it("reveals nothing through a ceiling or a floor", function()
    local fog = watched { 9, 3, 5 }
    local below, above = fog:add_stalker { position = { 9, 0, 5 } }, fog:add_stalker { position = { 9, 6, 5 } }
    local beside = fog:add_stalker { position = { 12, 3, 5 } }
    fog:update(0)
    assert.are.same({ false, false, true }, { below:is_visible(), above:is_visible(), beside:is_visible() })
    assert.are.same(
      { "hidden", "hidden", "visible" },
      { fog:state_at(below), fog:state_at(above), fog:state_at(beside) }
    )
    assert.are.equal(0, fog:explored_fraction(1, 3))
  end)

  it("is stopped by the walls of its own floor, and sees over a crate and down from a gallery", function()
    local downstairs, upstairs, gallery = watched { 5, 0, 5 }, watched { 9, 3, 5 }, watched { 15.6, 3, 5 }
    assert.are.same({ "visible", "hidden" }, { downstairs:state_at(12, 0, 5), downstairs:state_at(17, 0, 4) })
    assert.are.same({ "visible", "hidden" }, { upstairs:state_at(15, 3, 4), upstairs:state_at(3, 3, 4) })
    assert.are.equal("visible", gallery:state_at(19, 0, 5))
  end)

  it("lights what the zone's rays reach, but for shadows narrower than a body", function()
    local random, wrong, seen = new_random(1), 0, 0
    for _ = 1, 6 do
      local eye = { house:random_point() }
      local fog = watched(eye, { mode = "accurate" })
      for _ = 1, 500 do
        local floor, column, row = random.integer(1, 3), random.integer(1, 256), random.integer(1, 120)
        local x, y, z = fog:to_world(column, row, floor)
        local is_clear = house:can_see(eye, { x, y + 1.2, z }, { eye_height = 1.6 })
        if not fog:is_opaque(column, row, floor) then
          wrong = wrong + (is_clear ~= (fog:cell(column, row, 1, floor) == "visible") and 1 or 0)
          seen = seen + (is_clear and 1 or 0)
        end
      end
    end
    assert.is_true(seen > 300 and wrong <= 6, wrong .. " wrong")
  end)

  it("lights the same cone however the eye came to face that way", function()
    local turned, explorer = watched { 5, 0, 5 }
    for step = 0, 3 do
      explorer:set { angle = 1, heading = step * 0.3, position = { 5 + step / 50, 0, 5 } }
      turned:update(0)
      local fresh = prowl.fog.new { zone = house, cell_size = turned:cell_size() }
      local settings = explorer:settings()
      settings.position = explorer
      fresh:add_explorer(settings)
      fresh:update(0)
      assert.is_true(fresh:pixels():gsub("\128", "\0") == turned:pixels():gsub("\128", "\0"))
    end
  end)

  it("keeps every floor's memory in a save, with or without its zone", function()
    local fog, explorer = watched({ 9, 3, 5 }, { cell_size = 0.25, fade = 1 })
    explorer:set_position(5, 0, 5)
    fog:update(2)
    local bytes = fog:encode()
    for _, ties in ipairs { { zone = house }, {}, { zone = house, async = true } } do
      local loaded = assert(prowl.fog.decode(bytes, ties))
      for floor = 1, 3 do
        assert.is_true(fog:pixels { floor = floor } == loaded:pixels { floor = floor })
      end
      loaded:update(0)
      loaded:sync()
      assert.are.same({ "explored", "visible" }, { loaded:state_at(9, 3, 5), loaded:state_at(9, 0, 5) })
      assert.are.equal("hidden", loaded:state_at(17, 0, 4))
    end
  end)

  it("gives the same on several threads #threads", function()
    local fogs = {
      prowl.fog.new { zone = house, cell_size = 0.25 },
      prowl.fog.new { zone = house, cell_size = 0.25, threads = 3 },
    }
    for _ = 1, 20 do
      local position = { house:random_point() }
      for _, fog in ipairs(fogs) do
        fog:add_explorer { position = position, radius = 4 }
      end
    end
    for _, fog in ipairs(fogs) do
      fog:update(0)
    end
    assert.is_true(fogs[1]:encode() == fogs[2]:encode() and fogs[1]:explored_fraction() > 0.2)
  end)
end)

describe("the fog of a bare navmesh", function()
  it("has one floor on a hill, and does not see through it", function()
    local zone = assert(prowl.zone.new {
      vertices = { { 0, 0, 0 }, { 0, 0, 9 }, { 6, 4, 9 }, { 6, 4, 0 }, { 12, 0, 9 }, { 12, 0, 0 } },
      faces = { { 1, 2, 3, 4 }, { 4, 3, 5, 6 } },
    })
    local fog = prowl.fog.new { zone = zone }
    fog:add_explorer { position = { 0.5, 0.3, 4 }, radius = 20, height = 1.6 }
    fog:update(0)
    assert.are.same({ 1, "visible", "hidden" }, { fog:floors(), fog:state_at(5, 3.3, 4), fog:state_at(11, 0.6, 4) })
  end)
end)
