-- luacheck: read globals love
local level = require "ruins.level"
local player = require "spec.examples.player"
local theme = require "shared.theme"

local function near(a, b, margin) return math.abs(a - b) <= margin end

local function walk_to(game, point)
  player.click(game.eye:project(point))
  player.wait(20, function() return game.outcome or game.hero.agent:state() == "arrived" end)
  assert(
    game.outcome or game.hero:distance_to(point) < 0.8,
    "stopped at " .. table.concat({ game.hero:position() }, " ")
  )
end

-- Turns the first-person view to a heading, by the mouse.
local function turn_to(game, yaw)
  local x, y = love.mouse.getPosition()
  player.move(x + (yaw - game.eye.yaw) / 0.003, y)
end

local function stride(game, yaw, seconds)
  turn_to(game, yaw)
  player.hold "w"
  player.wait(seconds)
  player.hold()
  return game.hero:position()
end

return function(it)
  it("walks up the ramp and over the bridge at a click, and lifts the fog", function(game)
    local terrace = { 33, 3, 10 }
    player.wait(1)
    assert(game.world.fog:state_at(terrace) == "hidden")
    local dark = player.look("ruins_start"):brightness(game.eye:project(terrace))
    player.click(game.eye:project(level.crystals[1]))
    assert(player.wait(8, function() return game.hero:position() > 22 end))
    local x, y, z = game.hero:position()
    assert(y == 3 and z > 6 and z < 10, "not on the bridge")
    local frame = player.look "ruins"
    frame:expect("hero", theme.teal, 12, game.eye:project { x, y + 0.6, z })
    frame:expect("trail", theme.amber, 12, game.eye:project { game.hero.agent:path():at(4) })
    assert(frame:brightness(game.eye:project(terrace)) > dark + 0.3, "the fog has not lifted")
  end)

  it("moves in first person: along a wall, under the bridge, up the ramp, and not off the edge", function(game)
    player.press "tab"
    player.wait(1)
    local x, y, z = stride(game, -math.pi / 2, 2.5)
    assert(near(x, 13.5, 0.1) and y == 0 and near(z, 12.5, 0.1), "the terrace did not stop it")
    x, y, z = stride(game, -0.6, 1.6)
    assert(x > 16 and y == 0 and z > 6 and z < 10, "it did not slide round the corner and under the bridge")
    player.press "r"
    stride(game, math.pi, 0.65)
    x, y = stride(game, -math.pi / 2, 1.1)
    assert(near(x, 10, 0.5) and y > 0.5 and y < 2.5, "not on the ramp")
    stride(game, -math.pi / 2, 1.25)
    turn_to(game, 0.35)
    player.move(love.mouse.getPosition(), 770)
    player.wait(1)
    local frame = player.look "first_person"
    local function blueness(point)
      local _, green, blue = frame.pixels:getPixel(game.eye:project(point))
      return blue - green
    end
    assert(blueness { 38, 4.1, 6 } > 0.2, "the far crystal does not show")
    assert(blueness { 21, 1.1, 8 } < 0.2, "a crystal shows through the floor")
    x, y = stride(game, math.pi, 3)
    assert(near(x, 2.5, 0.1) and y == 3, "it left the terrace")
  end)

  it("hides one who is on the bridge from a sentinel under it", function(game)
    local sentinel = game.world:get(2)
    assert(sentinel.agent:teleport(20, 0, 8))
    sentinel.agent:set_heading(0)
    assert(game.hero.agent:teleport(23, 3, 8) and not sentinel:can_see(game.hero))
    assert(game.hero.agent:teleport(23, 0, 8) and sentinel:can_see(game.hero))
  end)

  it("is won by gathering every crystal", function(game)
    local crystals = level.crystals
    game.hero:set { ignored = true } -- the script cannot dodge
    for _, point in ipairs { crystals[4], crystals[5], crystals[1], { 17, 0, 13 }, { 21, 0, 8.9 }, crystals[3] } do
      walk_to(game, point)
    end
    player.expect_ending(game, "won", "ruins_won")
  end)

  it("is lost by standing in a sentinel's way", function(game)
    walk_to(game, { 22, 0, 19 })
    player.wait(30, function() return game.outcome end)
    player.expect_ending(game, "lost", "ruins_lost")
  end)
end
