local helpers = require "spec.crowd.helpers"
local prowl = require "prowl"

local box, run, distance = helpers.box, helpers.run, helpers.distance

describe("a driven agent", function()
  it("stays exactly where the game puts it, off the mesh too", function()
    local crowd, zone = helpers.floor { box(10, 5, 20, 15) }
    local hero = assert(crowd:add { position = { 15, 10 }, driven = true })
    local bully = assert(crowd:add { position = { 2, 2 }, priority = 100 })
    for _, spot in ipairs { { -1e9, 3 }, { 15, 10.1 }, { 4, 2 } } do
      hero:set_position(spot)
      bully:move_to(8, 2)
      zone:add_obstacle { x = spot[1], y = spot[2], radius = 0.1 }
      run(crowd, 1)
      assert.same(spot, { hero:position() })
    end
  end)

  it("has the velocity and heading of its moves, unless it is aimed or teleported", function()
    local crowd = helpers.floor(nil, { defaults = { radius = 0.4 } })
    local hero = assert(crowd:add { position = { 5, 5 }, driven = true })
    hero:set_position(5, 5.5)
    crowd:update(0.25)
    assert.same({ 0, 2, "moving" }, { hero:velocity(), select(2, hero:velocity()), hero:state() })
    assert.near(math.pi / 2, hero:heading(), 1e-6)
    hero:set_heading(1)
    hero:set_position(4, 5.5)
    crowd:update(0.25)
    assert.equal(1, hero:heading())
    assert(hero:teleport(-30, 0))
    crowd:update(0.25)
    assert.same({ 0, "idle", 1 }, { helpers.speed(hero), hero:state(), hero:heading() })
  end)

  it("is walked round, and makes idle agents step aside", function()
    local crowd = helpers.floor()
    local hero = assert(crowd:add { position = { 10, 10 }, driven = true })
    local walker, idler = assert(crowd:add { position = { 5, 10 } }), assert(crowd:add { position = { 10, 14 } })
    walker:move_to(15, 10)
    helpers.await(crowd, walker, "arrived", 6, function() assert(distance(walker, hero) > 0.79) end)
    for frame = 1, 240 do
      hero:set_position(10, 10 + frame / 30)
      crowd:update(1 / 60)
      assert(distance(idler, hero) > 0.7)
    end
  end)

  it("takes no orders until it is handed back", function()
    local crowd = helpers.floor()
    local hero = assert(crowd:add { position = { -0.2, 10 }, driven = true })
    assert.error_matches(function() hero:move_to(5, 5) end, "is driven")
    assert.error_matches(function() crowd:move_group({ hero }, 5, 5) end, "is driven")
    hero:set { driven = false }
    assert.error_matches(function() hero:set_position(5, 5) end, "not driven")
    hero:move_to(5, 5)
    helpers.await(crowd, hero, "arrived", 5)
  end)
end)

describe("a pursuer", function()
  local MOVES = {
    set_position = function(hero, x, y) hero:set_position(x, y) end,
    teleport = function(hero, x, y) hero:teleport(x, y) end,
    set_velocity = function(hero, _, _, vx, vy) hero:set_velocity(vx, vy) end,
  }

  for how, move in pairs(MOVES) do
    for _, rate in ipairs { 20, 240 } do
      it(("heads off a target moved by %s, at %d frames a second"):format(how, rate), function()
        local crowd = helpers.floor()
        local hero = assert(crowd:add { position = { 12, 2 }, speed = 2, driven = how == "set_position" })
        local guard = assert(crowd:add { position = { 6, 2 } })
        guard:pursue(hero)
        local time = 0
        while guard:state() ~= "arrived" and time < 6 do
          time = time + 1 / rate
          move(hero, 12, 2 + 2 * time, 0, 2)
          crowd:update(1 / rate)
        end
        -- The best is 2.2 s, and a start takes 0.13 s more. Running straight at the target takes 3.1 s.
        assert.near(2.45, time, 0.25)
        assert.near(0.82, distance(guard, hero), 0.12)
      end)
    end
  end

  it("says once that its target is out of reach, and goes on when it is not", function()
    local crowd, zone = helpers.floor()
    local fence = zone:add_obstacle(box(20, -1, 21, 21))
    local hero = assert(crowd:add { position = { 25, 5 }, driven = true })
    local guard, reports = assert(crowd:add { position = { 15, 5 } }), 0
    guard:pursue(hero)
    for frame = 1, 400 do
      hero:set_position(25, 5 + frame / 60)
      crowd:update(1 / 60)
      for kind in crowd:events() do
        reports = reports + (kind == "unreachable" and 1 or 0)
      end
      assert.equal(reports == 0 and "moving" or "unreachable", guard:state())
    end
    assert.equal(1, reports)
    run(crowd, 2)
    fence:remove()
    helpers.await(crowd, guard, "arrived", 4)
  end)

  it("leaves the link that it was on when it became driven", function()
    local crowd, zone = helpers.floor { box(20, -1, 21, 21) }
    zone:add_link { from = { 19, 5 }, to = { 22, 5 } }
    local hero = assert(crowd:add { position = { 18, 5 }, links = "manual" })
    hero:move_to(25, 5)
    helpers.await(crowd, hero, "on_link", 4)
    local spot = { hero:position() }
    hero:set { driven = true }
    run(crowd, 1)
    assert.equal("idle", hero:state())
    assert.same(spot, { hero:position() })
  end)

  it("carries on from a save as the original does", function()
    local crowd, zone = helpers.floor()
    local hero = assert(crowd:add { position = { 25, 5 }, driven = true, id = "hero" })
    assert(crowd:add { position = { 5, 5 } }):pursue(hero)
    local function play(which, first, last)
      for frame = first, last do
        which:get("hero"):set_position(25, 5 + frame / 40)
        which:update(1 / 60)
      end
      return helpers.hash(which)
    end
    play(crowd, 1, 30)
    assert.equal(play(assert(prowl.crowd.decode(crowd:encode(), { zone = zone })), 31, 90), play(crowd, 31, 90))
  end)
end)
