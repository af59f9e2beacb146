local prowl = require "prowl"
local new_random = require "spec.support.random"
local sight = require "spec.support.sight"

local FLOOR = { x = 0, y = 0, width = 20, height = 20 }

local function fog_of(shapes, options)
  shapes.walkable = shapes.walkable or { FLOOR }
  options = options or { cell_size = 1 }
  options.zone = assert(prowl.zone.from_shapes(shapes))
  return prowl.fog.new(options), options.zone
end

-- Axes turned by an angle about a point near the floor's middle.
local function turned(angle, x, y)
  local cosine, sine = math.cos(angle), math.sin(angle)
  local axes = {}
  function axes.point(ahead, left) return { x + ahead * cosine - left * sine, y + ahead * sine + left * cosine } end
  function axes.line(across) return { axes.point(-20, across), axes.point(20, across) } end
  function axes.band(from, to, half)
    half = half or 20
    return { axes.point(-half, from), axes.point(half, from), axes.point(half, to), axes.point(-half, to) }
  end
  return axes
end

local function random_axes(random, case)
  if case <= 4 then return turned((case - 1) * math.pi / 4, 10.5, 10.5) end
  return turned(random.number(0, math.pi), random.number(9, 11), random.number(9, 11))
end

-- Pairs hug a wall that fills `across` from 0 to `thickness`. They see each other exactly when on one side of it.
local function hold_wall(fog, axes, thickness, random, what)
  local explorers, stalkers = {}, {}
  for team = 1, 8 do
    -- From its exact place, an eye that touches a slanted wall may have one of the wall's cells in its way.
    local gap = team <= 6 and random.pick { 0.001, 0.05, 0.4, 2 } or 1.5
    local position = axes.point(random.number(-6, 6), team % 2 == 0 and thickness + gap or -gap)
    local mode = team <= 6 and "basic" or "accurate"
    explorers[team] = fog:add_explorer { position = position, radius = 25, team = team, mode = mode }
    stalkers[team] = fog:add_stalker { position = position, radius = 0.9, team = 9 }
  end
  fog:update(0)
  for team, explorer in ipairs(explorers) do
    for other, stalker in ipairs(stalkers) do
      local together = team % 2 == other % 2
      local seen = { explorer:can_see(stalker), stalker:is_visible(team), fog:state_at(stalker, team) == "visible" }
      if seen[1] ~= together or seen[2] ~= together or seen[3] and not together then
        error(("%s: %d %s %d"):format(what, team, together and "misses" or "sees", other))
      end
    end
    assert.are.equal("visible", fog:state_at(explorer, team))
  end
end

local function box(left, top, right, bottom, height)
  return { { left, height, top }, { right, height, top }, { right, height, bottom }, { left, height, bottom } }
end

local function zone_of(quads, inset)
  local vertices, faces = {}, {}
  for i, quad in ipairs(quads) do
    faces[i] = {}
    for corner = 1, 4 do
      vertices[#vertices + 1] = quad[corner]
      faces[i][corner] = #vertices
    end
  end
  return assert(prowl.zone.new { vertices = vertices, faces = faces, inset = inset })
end

describe("a zone's fog", function()
  it("covers the ground as it was before the inset", function()
    local fog = fog_of({ radius = 2, obstacles = { { x = 9, y = 0, width = 2, height = 8 } } }, { cell_size = 0.5 })
    assert.are.same({ 0, 0, 20, 20 }, { fog:bounds() })
    assert.are.same({ false, true }, { fog:is_opaque(18, 1), fog:is_opaque(19, 1) })
    assert.is_true(fog:line_of_sight(0, 8.2, 20, 8.2))
    assert.is_false(fog:line_of_sight(0, 7.8, 20, 7.8))
    assert.are.same({ 256, 256 }, { fog_of({}, {}):size() })
  end)

  it("covers the outer walls with a margin, which a save keeps", function()
    local fog, zone = fog_of({}, { cell_size = 1, margin = 1.5 })
    fog:add_explorer { position = { 20, 10.5 }, radius = 5 }
    fog = assert(prowl.fog.decode(fog:encode(), { zone = zone }))
    fog:update(0)
    assert.are.same({ -2, -2, 22, 22 }, { fog:bounds() })
    assert.are.equal(("#"):rep(16) .. ".......#", sight.picture(fog)[13])
    assert.is_true(fog:is_opaque(1, 1))
  end)

  it("sees across water", function()
    local fog, zone = fog_of { obstacles = { { x = 8, y = -1, width = 4, height = 22, see_through = true } } }
    assert.is_false(zone:reachable(2, 2, 18, 2))
    assert.is_true(fog:line_of_sight(2, 2, 18, 2))
  end)

  it("is its grid's fog, where the zone came from a grid", function()
    local random, rows = new_random(1), {}
    for row = 1, 24 do
      rows[row] = "." .. ("."):rep(68):gsub(".", function() return random.chance(0.15) and "#" or "." end) .. "."
    end
    local grid = assert(prowl.grid.from_rows(rows))
    local fogs = { prowl.fog.new { grid = grid }, prowl.fog.new { zone = prowl.zone.from_grid(grid), cell_size = 1 } }
    for team = 1, 12 do
      local position = { random.number(0, 70), random.number(0, 24) }
      for _, fog in ipairs(fogs) do
        fog:add_explorer { position = position, radius = 4 * team, team = team }
        fog:update(0)
      end
      assert.are.same(sight.picture(fogs[1], team), sight.picture(fogs[2], team))
    end
  end)

  it("never sees through a wall, however thin or slanted, and always along it", function()
    for case = 1, 40 do
      local random = new_random(case)
      local axes = random_axes(random, case)
      hold_wall(fog_of { walls = { axes.line(0) } }, axes, 0, random, "bare wall " .. case)
      local thickness = random.pick { 0.01, 0.3, 0.9, 2.5 }
      local fog = fog_of { obstacles = { axes.band(0, thickness) }, radius = random.pick { 0, 0.3 } }
      hold_wall(fog, axes, thickness, random, "thick wall " .. case)
    end
  end)

  it("sees from end to end of a corridor one or two cells wide, and not out of it", function()
    for case = 1, 40 do
      local random = new_random(case)
      local axes, width = random_axes(random, case), random.pick { 1, 1.4, 2 }
      local is_upright = case == 1 or case == 3
      local thin = fog_of { walls = { axes.line(0), axes.line(width) } }
      local solid = fog_of { obstacles = { axes.band(-30, 0), axes.band(width, 30) } }
      for _ = 1, 20 do
        local from = axes.point(random.number(-7, 7), width * random.number(0.01, 0.99))
        local to = axes.point(random.number(-7, 7), width * random.number(0.01, 0.99))
        local outside = axes.point(random.number(-7, 7), random.pick { -0.01, width + 0.01 })
        assert.is_true(solid:line_of_sight(from, to), "solid " .. case)
        assert.is_true(thin:line_of_sight(from, to) or width < 2 and not is_upright, "thin " .. case)
        assert.is_false(thin:line_of_sight(from, outside) or thin:line_of_sight(outside, from), "leak " .. case)
      end
    end
  end)

  it("fills its windows as single lines of sight say, among thin walls", function()
    for case = 1, 12 do
      local random, walls = new_random(case), {}
      for i = 1, 25 do
        local x, y = random.number(0, 20), random.number(0, 20)
        walls[i] = { x, y, x + random.number(-3, 3), y + random.number(-3, 3) }
      end
      local fog = fog_of({ walls = walls }, { cell_size = case % 2 == 0 and 0.25 or 0.5 })
      local mode, radius = case % 3 == 0 and "accurate" or "basic", random.number(3, 16)
      local position = { random.number(0, 20), random.number(0, 20) }
      fog:add_explorer { position = position, radius = radius, mode = mode }
      fog:update(0)
      local unsurveyed, size = fog:add_explorer { position = position, radius = radius, mode = mode }, fog:size()
      for cell = 0, size * size - 1 do
        local x, y = fog:to_world(cell % size + 1, math.floor(cell / size) + 1)
        if unsurveyed:can_see(x, y) ~= (fog:state_at(x, y) == "visible") then error("case " .. case) end
      end
      assert.is_true(fog:explored_fraction() > 0)
    end
  end)

  describe("in 3D", function()
    it("grows a loaded mesh by its inset, and keeps the walls that leaves no room for", function()
      local zone = zone_of({ box(0.5, 0.5, 9.55, 9.5, 0), box(10.45, 0.5, 19.5, 9.5, 0) }, 0.5)
      local fog = prowl.fog.new { zone = zone, cell_size = 0.25 }
      assert.are.same({ 0, 0, 20, 10 }, { fog:bounds() })
      assert.is_true(fog:line_of_sight(5, 0, 5, 9.9, 0, 0.1))
      assert.is_false(fog:line_of_sight(9.5, 0, 5, 10.5, 0, 5))
    end)

    for _, gap in ipairs { 0, 0.3, 1.2 } do
      it(("takes a drop %g wide for a cliff, seen over only from above"):format(gap), function()
        local fog =
          prowl.fog.new { zone = zone_of { box(0, 0, 10.2, 9, 1), box(10.2 + gap, 0, 20, 9, 5) }, cell_size = 0.5 }
        assert.are.same({ 19.75, 5, 0.25 }, { fog:to_world(40, 1) })
        assert.is_true(fog:line_of_sight(15, 5, 5, 2, 1, 2))
        assert.is_false(fog:line_of_sight(2, 1, 2, 15, 5, 5))
        assert.is_false(fog:line_of_sight(10.1, 1, 2, 10.3 + gap, 5, 2))
        assert.is_true(fog:add_explorer({ position = { 2, 1, 2 }, radius = 20, height = 4 }):can_see(15, 5, 5))
      end)
    end

    it("sees up a gentle slope by default", function()
      local zone = zone_of { { { 0, 0, 0 }, { 20, 0.8, 0 }, { 20, 0.8, 9 }, { 0, 0, 9 } } }
      assert.is_true(prowl.fog.new({ zone = zone, cell_size = 0.5 }):line_of_sight(1, 0, 4, 19, 0.8, 4))
    end)

    it("has one layer: under a bridge it is the ground, and both floors see it", function()
      local fog = prowl.fog.new { zone = zone_of { box(0, 0, 20, 20, 0), box(8.2, 0, 11.7, 20, 4) }, cell_size = 1 }
      assert.are.equal(0, fog:height(10, 10))
      assert.is_true(fog:line_of_sight(2, 0, 10, 18, 0, 10))
      assert.is_true(fog:line_of_sight(8.3, 4, 10, 18, 0, 10))
      assert.is_true(fog:line_of_sight(18, 0, 10, 8.3, 4, 10))
    end)
  end)

  describe("with obstacles", function()
    it("follows a door thinner than a cell, unless that is see-through", function()
      local fog, zone = fog_of {}
      local explorer = fog:add_explorer { position = { 2, 10 }, radius = 30 }
      local door = zone:add_obstacle { x = 10.1, y = -1, width = 0.1, height = 22 }
      zone:add_obstacle { x = 5, y = -1, width = 2, height = 22, see_through = true }
      local function states()
        fog:update(0)
        return { fog:state_at(10.05, 10), fog:state_at(10.25, 10), fog:state_at(18, 10), explorer:can_see(18, 10) }
      end
      assert.are.same({ "visible", "hidden", "hidden", false }, states())
      door:set_enabled(false)
      assert.are.same({ "visible", "visible", "visible", true }, states())
      door:set_enabled(true)
      door:move_to(14, 10)
      assert.are.same({ "visible", "visible", "explored", false }, states())
      door:remove()
      assert.are.same({ "visible", "visible", "visible", true }, states())
    end)

    it("never sees through one, and always along it", function()
      for case = 1, 30 do
        local random = new_random(case)
        local axes, thickness = random_axes(random, case), random.pick { 0.01, 0.3, 0.9, 2.5 }
        local fog, zone = fog_of {}
        zone:add_obstacle(axes.band(0, thickness))
        hold_wall(fog, axes, thickness, random, "obstacle " .. case)
      end
    end)

    it("is the same after any changes as if it were made then", function()
      local random, obstacles = new_random(2), {}
      local fog, zone = fog_of({ walls = { { 3, 3, 17, 9 } } }, { cell_size = 0.25 })
      for round = 1, 12 do
        for _ = 1, round % 4 == 0 and 90 or 3 do
          local i, x, y = random.integer(1, 80), random.number(0, 20), random.number(0, 20)
          if not obstacles[i] then
            obstacles[i] = zone:add_obstacle { x = x, y = y, width = random.number(0.05, 1), height = 1 }
          elseif random.chance(0.8) then
            obstacles[i]:move_to(x, y, random.number(0, 3))
          else
            obstacles[i]:set_enabled(random.chance(0.5))
          end
        end
        assert.is_true(prowl.fog.new({ zone = zone, cell_size = 0.25 }):encode() == fog:encode(), "round " .. round)
      end
    end)

    it("is blocked only by those on its floor", function()
      local zone = zone_of { box(0, 0, 20, 20, 0) }
      local fog = prowl.fog.new { zone = zone, cell_size = 1 }
      zone:add_obstacle { x = 5, y = -1, width = 2, height = 22, bottom = 3, top = 5 }
      zone:add_obstacle { x = 12, y = -1, width = 2, height = 22, bottom = -1, top = 2 }
      assert.are.same({ true, false }, { fog:line_of_sight(2, 0, 9, 10, 0, 9), fog:line_of_sight(2, 0, 9, 18, 0, 9) })
    end)
  end)
end)
