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
    assert.are.equal(("#"):rep(16) .. "........", sight.picture(fog)[13])
    assert.is_true(fog:is_opaque(1, 1))
  end)

  it("sees across water", function()
    local fog, zone = fog_of { obstacles = { { x = 8, y = -1, width = 4, height = 22, see_through = true } } }
    assert.is_false(zone:reachable(2, 2, 18, 2))
    assert.is_true(fog:line_of_sight(2, 2, 18, 2))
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

  it("lights the open cells that the zone's own rays reach, among thin walls and obstacles", function()
    for case = 1, 12 do
      local random, walls = new_random(case), {}
      for i = 1, 25 do
        local x, y = random.number(0, 20), random.number(0, 20)
        walls[i] = { x, y, x + random.number(-3, 3), y + random.number(-3, 3) }
      end
      local size = case % 2 == 0 and 0.25 or 0.5
      local fog, zone = fog_of({ walls = walls, radius = case % 4 * 0.1 }, { cell_size = size })
      zone:add_obstacle { x = random.number(0, 20), y = random.number(0, 20), width = 1, height = 2 }
      local x, y, radius = random.number(0, 20), random.number(0, 20), random.number(3, 16)
      fog:add_explorer { position = { x, y }, radius = radius, mode = "accurate", team = case }
      fog:update(0)
      local columns, seen = fog:size(), 0
      for cell = 0, columns * columns - 1 do
        local column, row = cell % columns + 1, math.floor(cell / columns) + 1
        local to_x, to_y = fog:to_world(column, row)
        local is_visible = fog:cell(column, row, case) == "visible"
        local is_near, agrees = (to_x - x) ^ 2 + (to_y - y) ^ 2 <= radius ^ 2, fog:is_opaque(column, row)
        for _, aside in ipairs { { 1, 1 }, { 1, -1 }, { -1, 1 }, { -1, -1 } } do -- a shadow's edge may go either way
          agrees = agrees
            or is_visible == (is_near and zone:can_see(x, y, to_x + aside[1] / 500, to_y + aside[2] / 500))
        end
        if not agrees then error(("case %d at %d, %d"):format(case, column, row)) end
        seen = seen + (is_visible and 1 or 0)
      end
      assert.is_true(seen > 20)
    end
  end)

  it("lights a wall tile to its full depth, and no deeper", function()
    local wall, room = ("#"):rep(30), "#" .. ("."):rep(28) .. "#"
    local grid = prowl.grid.from_rows({ wall, room, room, wall, wall, room, wall }, { cell_size = 16 })
    local zone = assert(prowl.zone.from_grid(grid, { radius = 6 }))
    local function states(options)
      local fog = prowl.fog.new(options)
      fog:add_explorer { position = { 40, 32 }, radius = 100 }
      fog:update(0)
      return {
        fog:state_at(40, 2),
        fog:state_at(2, 2),
        fog:state_at(40, 62),
        fog:state_at(40, 70),
        fog:state_at(40, 88),
      }
    end
    assert.are.same({ "visible", "visible", "visible", "hidden", "hidden" }, states { zone = zone, margin = 16 })
    assert.are.same({ "hidden", "hidden", "visible", "visible", "hidden" }, states { zone = zone, wall_depth = 90 })
  end)

  it("lets a tower see out of itself, and shows a building to whoever sees its wall", function()
    local fog, zone = fog_of({}, {})
    local tower = zone:add_obstacle { x = 8, y = 8, width = 4, height = 4 }
    zone:add_obstacle { x = 14, y = 0, width = 1, height = 20 }
    fog:add_explorer { position = tower, radius = 9 }
    local building = fog:add_stalker { position = tower, team = 1 }
    fog:add_explorer { position = { 2, 10 }, radius = 30, team = 2 }
    fog:add_explorer { position = { 18, 10 }, radius = 30, team = 3 }
    fog:update(0)
    assert.are.same(
      { "visible", "visible", "hidden" },
      { fog:state_at(13, 10), fog:state_at(3, 10), fog:state_at(16, 10) }
    )
    assert.are.same({ true, false }, { building:is_visible(2), building:is_visible(3) })
  end)

  it("sees only so far into smoke", function()
    local fog, zone = fog_of({}, {})
    local smoke = zone:add_concealment({ x = 8, y = 8, width = 4, height = 4 }, { depth = 1 })
    fog:add_explorer { position = { 2, 10 }, radius = 30 }
    fog:update(0)
    assert.are.same(
      { "visible", "hidden", "hidden" },
      { fog:state_at(8.5, 10), fog:state_at(10, 10), fog:state_at(16, 10) }
    )
    assert.are.equal("visible", fog:state_at(16, 2))
    smoke:remove()
    fog:update(0)
    assert.are.equal("visible", fog:state_at(16, 10))
  end)

  it("keeps what the game draws on it: smoke, a mound and a window", function()
    local fog, zone = fog_of { obstacles = { { x = 14, y = -1, width = 2, height = 22 } } }
    local explorer = fog:add_explorer { position = { 2.5, 10.5 }, radius = 30 }
    local stalker = fog:add_stalker { position = { 18.5, 10.5 }, radius = 0.3 }
    local function sees()
      fog = assert(prowl.fog.decode(fog:encode(), { zone = zone }))
      explorer, stalker = fog:get(1), fog:get(2)
      fog:update(0)
      assert.are.same(
        { stalker:is_visible(), stalker:is_visible() },
        { explorer:can_see(18.5, 10.5), fog:cell(19, 11) == "visible" }
      )
      return stalker:is_visible()
    end
    assert.is_false(sees())
    fog:set_opaque(15, 11, false)
    assert.is_false(sees())
    fog:set_opaque(16, 11, false)
    assert.is_true(sees())
    assert.are.equal("hidden", fog:state_at(18.5, 14.5))
    fog:set_opaque(8, 11, true)
    assert.is_false(sees())
    fog:set_opaque(8, 11, false)
    fog:set_height(9, 11, 2)
    assert.is_false(sees())
    explorer:set { height = 3 }
    assert.is_true(sees())
  end)

  describe("in 3D", function()
    it("grows a loaded mesh by its inset, and keeps the walls that leaves no room for", function()
      local zone = zone_of({ box(0.5, 0.5, 9.55, 9.5, 0), box(10.45, 0.5, 19.5, 9.5, 0) }, 0.5)
      local fog = prowl.fog.new { zone = zone, cell_size = 0.25 }
      assert.are.same({ 0, 0, 20, 10 }, { fog:bounds() })
      assert.is_true(fog:line_of_sight(5, 0, 5, 9.9, 0, 0.1))
      assert.is_false(fog:line_of_sight(9.5, 0, 5, 10.5, 0, 5))
    end)

    it("sees up a gentle slope by default", function()
      local zone = zone_of { { { 0, 0, 0 }, { 20, 0.8, 0 }, { 20, 0.8, 9 }, { 0, 0, 9 } } }
      assert.is_true(prowl.fog.new({ zone = zone, cell_size = 0.5 }):line_of_sight(1, 0, 4, 19, 0.8, 4))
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

    it("is blocked by a door where it came from a grid", function()
      local grid = prowl.grid.from_rows({ "..#..", ".....", "..#.." }, { cell_size = 16 })
      local zone = assert(prowl.zone.from_grid(grid, { radius = 6 }))
      local door = zone:add_door { x = 32, y = 16, width = 16, height = 16 }
      local later = prowl.fog.new { grid = grid }
      later:set_zone(zone)
      for _, fog in ipairs { prowl.fog.new { grid = grid, zone = zone }, later } do
        fog:add_explorer { position = { 8, 24 }, radius = 100 }
        local stalker = fog:add_stalker { position = { 72, 24 }, radius = 6 }
        door:set_state "shut"
        assert.is_true(fog:restore(fog:encode()))
        fog:update(0)
        assert.are.same({ { "...##", "...##", "...##" }, false }, { sight.picture(fog), stalker:is_visible() })
        door:set_state "open"
        fog:update(0)
        assert.are.same({ ".....", true }, { sight.picture(fog)[2], stalker:is_visible() })
      end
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
      zone:add_obstacle { x = 12, y = -1, width = 2, height = 22, bottom = -1, top = 3 }
      assert.are.same({ true, false }, { fog:line_of_sight(2, 0, 9, 10, 0, 9), fog:line_of_sight(2, 0, 9, 18, 0, 9) })
    end)
  end)
end)

describe("explorers that walk in small steps among moving crates", function()
  it("see as those of a fresh fog do, and as their own lines say", function()
    local random, blocks = require "spec.support.random"(4), {}
    for i = 1, 25 do
      blocks[i] = { x = random.number(0, 30), y = random.number(0, 30), width = random.number(0.05, 3), height = 1 }
    end
    local zone = assert(prowl.zone.from_shapes { walkable = { { 0, 0, 30, 0, 30, 30, 0, 30 } }, obstacles = blocks })
    local crate = zone:add_obstacle { x = 0, y = 15, width = 1, height = 1 }
    local fog, explorers, stalkers = prowl.fog.new { zone = zone, cell_size = 1 }, {}, {}
    for i = 1, 12 do
      local position = { zone:random_point { seed = i } }
      explorers[i] = fog:add_explorer { position = position, radius = 7, angle = 1 + i % 5, heading = i, team = i }
      stalkers[i] =
        fog:add_stalker { position = { zone:random_point { seed = i, near = position, radius = 3 } }, team = 20 }
    end
    for step = 1, 60 do
      crate:move_to(step / 2, 15.5)
      local fresh = prowl.fog.new { zone = zone, cell_size = 1 }
      for i, explorer in ipairs(explorers) do
        local x, y = explorer:position()
        explorer:set_position(x + 0.13 * math.cos(i), y + 0.13 * math.sin(i))
        local settings = explorer:settings()
        settings.position = explorer
        fresh:add_explorer(settings)
      end
      fog:update(0)
      fresh:update(0)
      for i, explorer in ipairs(explorers) do
        assert(fog:pixels({ team = i }):gsub("\128", string.char(0)) == fresh:pixels { team = i }, "the cells differ")
        assert(stalkers[i]:is_visible(i) == explorer:can_see(stalkers[i]), "a stalker differs")
      end
    end
  end)
end)
