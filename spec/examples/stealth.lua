local figures = require "shared.figures"
local player = require "spec.examples.player"
local theme = require "shared.theme"

local TILE = 48

local function is_over(game)
  return function() return game.outcome end
end

local function walk_to(game, column, row, key)
  return player.walk(game.player.npc, { column * TILE, row * TILE }, nil, key)
end

local function wait_for_count(game)
  assert(player.wait(7, function() return game.round:phase() == "seeking" end))
end

return function(it)
  it("shows the seekers in sight, and only a marker once a door shuts between", function(game)
    local camera, warden = game.camera, game.world:get "warden"
    assert(walk_to(game, 28.6, 12.9))
    wait_for_count(game)
    assert(player.wait(4, function() return warden:awareness() ~= "unaware" end), "the warden noticed nothing")
    local frame, x, y = player.look "stealth", warden:position()
    frame:expect("player", theme.teal, 14, camera:to_screen(game.player.npc:position()))
    frame:expect("warden", theme.amber, 14, camera:to_screen(x, y))
    local stage = theme.mix(figures.STAGES[warden:awareness()], theme.white, 0.2)
    frame:expect("the warden's stage", stage, 20, camera:to_screen(x, y - 40))
    local ahead_x, ahead_y = x + 50 * math.cos(warden:heading()), y + 50 * math.sin(warden:heading())
    assert(frame:brightness(camera:to_screen(ahead_x, ahead_y)) > 0.9, "no cone ahead of the warden")
    assert(frame:brightness(camera:to_screen(25 * TILE, 4.8 * TILE)) < 0.15, "no fog behind the wall")

    player.press "e"
    player.wait(0.7)
    local state, _, seen_x, seen_y = game.enemies:get(warden)
    assert(state == "remembered", state)
    frame = player.look "markers"
    assert(frame:count(theme.mix(theme.amber, theme.ink, 0.15), 18, camera:to_screen(seen_x, seen_y)) > 20, "no marker")
  end)

  it("stops feet and sight at a wall and at a shut door", function(game)
    local you, door, beyond = game.player.npc, game.world.zone:get "garden", { 29 * TILE, 12 * TILE }
    assert(walk_to(game, 26.4, 12))
    player.press "e"
    player.hold "d"
    player.wait(1)
    assert(door:state() == "shut" and you:position() < door:position() - 18 and not you:can_see(beyond))
    player.press "e"
    player.wait(1)
    assert(door:state() == "open" and you:position() > door:position() + 40)
    player.hold "s"
    player.wait(0.8)
    player.hold "a"
    player.wait(1.5)
    assert(math.abs(you:position() - 28 * TILE - you.agent:radius()) < 2, "the wall did not stop it")
  end)

  it("lets a seeker open a door on its way", function(game)
    local door, warden = game.world.zone:get "garden", game.world:get "warden"
    assert(walk_to(game, 28.6, 12))
    player.press "e"
    assert(door:state() == "shut" and walk_to(game, 36, 4))
    assert(player.wait(20, function() return door:state() == "open" end), "nobody opened the door")
    assert(warden:distance_to(door:position()) < 80)
    assert(player.wait(3, function() return warden:position() > door:position() + 60 end), "it did not go through")
  end)

  it("lets a seeker hear a runner, but not a walker", function(game)
    local warden = game.world:get "warden"
    assert(walk_to(game, 16.5, 10.5))
    wait_for_count(game)
    player.hold "s"
    player.wait(0.3)
    assert(not warden:heard())
    player.hold("s", "lshift")
    assert(player.wait(0.5, function() return warden:heard() and warden:heard().id == "wren" end))
  end)

  it("is lost by a hider who stands in the open, stage by stage", function(game)
    local stages = {}
    game.world:on("awareness", function(npc, other, stage)
      if npc:id() == "warden" and other == game.player.npc then table.insert(stages, stage) end
    end)
    player.wait(30, is_over(game))
    assert(stages[1] == "suspicious" and stages[#stages] == "alert", table.concat(stages, " "))
    player.expect_ending(game, "lost", "hider_lost")
  end)

  it("hides one who stands in a bush, and is won by a hider who is never found", function(game)
    local you, butler = game.player.npc, game.world:get "butler"
    assert(walk_to(game, 29, 17))
    wait_for_count(game)
    butler.agent:teleport(32 * TILE, 17 * TILE)
    butler.agent:set_heading(math.pi)
    assert(butler:can_see(30.2 * TILE, 17 * TILE) and not butler:can_see(you))
    game.player.body:setPosition(-20 * TILE, 0) -- the script cannot dodge, so it leaves the grounds
    player.wait(61, is_over(game))
    player.expect_ending(game, "won", "hider_won")
  end)

  it("holds a seeker still for the count, and is lost when time runs out", function(game)
    player.press "tab"
    local x = game.player.npc:position()
    player.hold "d"
    player.wait(5)
    assert(game.side == "seeker" and game.player.npc:position() == x)
    player.wait(2)
    assert(game.player.npc:position() > x + 50)
    player.hold()
    player.wait(60, is_over(game))
    assert(game.outcome == "lost")
  end)

  it("is won by a seeker who runs every hider down", function(game)
    player.press "tab"
    wait_for_count(game)
    for _, hider in ipairs(game.cast.hider) do
      player.walk(game.player.npc, hider, function() return hider.data.is_out end, "lshift")
    end
    player.expect_ending(game, "won", "seeker_won")
  end)
end
