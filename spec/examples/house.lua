local level = require "house.level"
local player = require "spec.examples.player"

local at = level.at

local function walk_to(game, floor, column, row, key)
  local goal = at(floor, column, row)
  assert(player.walk(game.thief.npc, goal, nil, key), "stopped at " .. table.concat({ game.thief.npc:position() }, " "))
end

local function climb(game)
  player.press "e"
  assert(game.thief.climb and player.wait(3, function() return not game.thief.climb end))
end

-- Stands a servant still, looking at a point.
local function post(game, name, place, toward)
  local npc = game.world:get(name)
  npc:set_behaviour(nil)
  assert(npc.agent:teleport(place))
  npc.agent:set_heading(math.atan2(toward[3] - place[3], toward[1] - place[1]))
  return npc
end

-- The script cannot dodge, so it goes unnoticed while it takes up a position.
local function ghost(game, is_on) game.thief.npc:set { ignored = is_on } end

return function(it)
  it("is noticed far sooner in lamplight than in the dark", function(game)
    local function seconds_until_alert()
      local butler, started = post(game, "butler", at(1, 16, 4), at(1, 18, 9)), game.world:time()
      game.world:clear_contacts(game.thief.npc)
      ghost(game, false)
      player.wait(12, function() return butler:awareness() == "alert" end)
      ghost(game, true)
      return game.world:time() - started
    end
    ghost(game, true)
    game.world:get("cook"):remove()
    game.world:get("maid"):remove()
    walk_to(game, 1, 18, 9)
    local spot = { game.eye:project(at(1, 17, 11)) }
    local lit, light, bright =
      seconds_until_alert(), game.thief.light, player.look("house_lit"):brightness(unpack(spot))
    player.press "e"
    local dark = seconds_until_alert()
    assert(light > 0.9 and game.thief.light < 0.3 and lit < 3 and dark > 2.5 * lit, lit .. " s, then " .. dark)
    assert(player.look("house_dark"):brightness(unpack(spot)) < 0.7 * bright, "the lamp still shines")
  end)

  it("is hidden by a chest only while crouching", function(game)
    ghost(game, true)
    walk_to(game, 1, 22.5, 10.1)
    local you, butler = game.thief.npc, post(game, "butler", at(1, 22.5, 3), at(1, 22.5, 10))
    ghost(game, false)
    player.wait(0.3)
    assert(butler:can_see(you))
    player.hold "lshift"
    player.wait(0.6)
    assert(not butler:can_see(you))
  end)

  it("keeps a fog for each floor, and draws a servant off with a coin from the gallery", function(game)
    local fog, butler = game.world.fog, game.world:get "butler"
    ghost(game, true)
    walk_to(game, 1, 4, 15)
    assert(fog:floors() == 3 and fog:state_at(at(1, 4, 16)) == "visible" and fog:state_at(at(2, 4, 16)) == "hidden")
    walk_to(game, 2, 16, 5)
    assert(game.floor == 2 and fog:state_at(at(3, 13, 7)) == "hidden")
    assert(butler.agent:teleport(at(1, 17.5, 7.5)))
    player.click(game.eye:project(at(1, 14.5, 8)))
    assert(
      player.wait(3, function() return not game.coins[1].velocity end) and game.coins[1][2] < 0.2,
      "it never landed"
    )
    assert(game.thief.coins == 5 and butler:heard() and butler:awareness() ~= "unaware", "nobody heard it")
    assert(not game.world:get("watchman"):heard())
    local function is_seen_there()
      return butler:distance_to(game.coins[1]) < 2 and select(2, game.enemies:get(butler)) == 1
    end
    assert(player.wait(15, is_seen_there), "nobody was seen to come, over the railing")
    local frame, x, y, z = player.look "house", game.thief.npc:position()
    local red, green = frame.pixels:getPixel(game.eye:project { x, y + 0.3, z })
    assert(green > 0.35 and red < 0.5 * green, "no thief")
  end)

  it("is lost to a servant who follows up the ladder", function(game)
    local maid = game.world:get "maid"
    ghost(game, true)
    game.world:get("watchman"):remove()
    walk_to(game, 2, 30.5, 13.5)
    climb(game)
    walk_to(game, 3, 26, 12)
    ghost(game, false)
    maid:inform(game.thief.npc, { stage = "alert" })
    assert(player.wait(40, function() return maid.agent:link() end), "she never took the ladder")
    player.wait(20, function() return game.outcome end)
    player.expect_ending(game, "lost", "house_lost")
  end)

  it("is won by bringing the jewel down from the attic", function(game)
    ghost(game, true)
    walk_to(game, 2, 30.5, 13.5)
    climb(game)
    walk_to(game, 3, 21, 8.5)
    walk_to(game, 3, 16, 8.5)
    local jewel = { level.jewel[1], level.jewel[2] + 1, level.jewel[3] }
    local _, green, blue = player.look("house_attic").pixels:getPixel(game.eye:project(jewel))
    assert(blue > 0.6 and blue > green + 0.1, "no jewel")
    walk_to(game, 3, 13, 9)
    walk_to(game, 3, 28.5, 13.5)
    climb(game)
    player.walk(game.thief.npc, level.start)
    player.expect_ending(game, "won", "house_won")
  end)
end
