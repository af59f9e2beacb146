local player = require "spec.examples.player"
local theme = require "shared.theme"

local TILE = 48

local function is_over(game)
  return function() return game.outcome end
end

local function click_tile(game, column, row) player.click(game.camera:to_screen(column * TILE, row * TILE)) end

local function walk_to(game, column, row)
  click_tile(game, column, row)
  player.wait(20, function() return game.outcome or game.player.agent:state() == "arrived" end)
end

local function door_named(game, name)
  for _, door in ipairs(game.manor.doors) do
    if door.shape.name == name then return door end
  end
end

return function(it)
  it("shows the seekers in sight, and only a marker once a door shuts between", function(game)
    local camera, warden = game.camera, game.world:get "warden"
    click_tile(game, 28.4, 12.9)
    player.wait(7.4)
    local frame, x, y = player.look "stealth", warden:position()
    frame:expect("player", theme.teal, 14, camera:to_screen(game.player:position()))
    frame:expect("warden", theme.amber, 14, camera:to_screen(x, y))
    assert(frame:brightness(camera:to_screen(x + 70, y)) > 0.9, "no cone ahead of the warden")
    assert(frame:brightness(camera:to_screen(36.5 * TILE, 19.5 * TILE)) < 0.15, "no fog behind the hedge")
    local lit = frame:brightness(camera:to_screen(23 * TILE, 10 * TILE))

    player.press "e"
    player.wait(0.7)
    local state, _, seen_x, seen_y = game.enemies:get(warden)
    assert(state == "remembered" and warden:distance_to(seen_x, seen_y) > 40)
    frame = player.look "markers"
    assert(frame:count(theme.mix(theme.amber, theme.ink, 0.15), 18, camera:to_screen(seen_x, seen_y)) > 20, "no marker")
    frame:expect_no("hidden warden", theme.amber, 14, camera:to_screen(warden:position()))
    assert(frame:brightness(camera:to_screen(23 * TILE, 10 * TILE)) < 0.6 * lit, "the hall is still lit")
  end)

  it("stops feet and sight at a shut door", function(game)
    local door, beyond = door_named(game, "garden"), { 29 * TILE, 12 * TILE }
    player.hold "d"
    player.wait(1.45)
    player.press "e"
    player.wait(1)
    assert(not door.is_open and game.player:position() < door.shape.x - 13)
    assert(not game.player:can_see(beyond))
    player.press "e"
    player.wait(0.1)
    assert(door.is_open and game.player:can_see(beyond))
    player.wait(0.7)
    assert(game.player:position() > door.shape.x + 40)
  end)

  it("lets a seeker open a door on its way", function(game)
    local door, warden = door_named(game, "garden"), game.world:get "warden"
    walk_to(game, 28.6, 12)
    player.press "e"
    assert(not door.is_open)
    click_tile(game, 37.5, 4)
    assert(player.wait(20, function() return door.is_open end), "nobody opened the door")
    assert(warden:distance_to(door.shape.centre) < 80)
    assert(player.wait(3, function() return warden:position() > door.shape.x + 60 end), "it did not go through")
  end)

  it("lets a seeker hear a runner, but not a walker", function(game)
    local warden = game.world:get "warden"
    walk_to(game, 16.5, 10)
    assert(player.wait(6, function() return game.round:phase() == "seeking" end))
    player.hold "s"
    player.wait(0.5)
    assert(not warden:heard())
    player.hold("s", "lshift")
    assert(player.wait(0.5, function() return warden:heard() and warden:heard().id == "wren" end))
  end)

  it("is lost by a hider who stands in the open", function(game)
    player.wait(30, is_over(game))
    player.expect_ending(game, "lost", "hider_lost")
  end)

  it("is won by a hider who is never found", function(game)
    local nooks = { { 26.5, 22.5 }, { 35.5, 19.5 }, { 35.5, 4.5 }, { 11.5, 7.5 } }
    for try = 0, 15 do -- the script cannot dodge, so it tries another nook
      click_tile(game, unpack(nooks[try % #nooks + 1]))
      player.wait(67, is_over(game))
      if game.outcome ~= "lost" then break end
      player.press "r"
    end
    player.expect_ending(game, "won", "hider_won")
  end)

  it("holds a seeker still for the count, and is lost when time runs out", function(game)
    player.press "tab"
    local x = game.player:position()
    player.hold "d"
    player.wait(5)
    assert(game.side == "seeker" and game.player:position() == x)
    player.wait(2)
    assert(game.player:position() > x + 50)
    player.hold()
    player.wait(60, is_over(game))
    player.expect_ending(game, "lost", "seeker_lost")
  end)

  it("is won by a seeker who runs every hider down", function(game)
    player.press "tab"
    player.wait(6.1)
    player.hold "lshift"
    local frame
    for _, hider in ipairs(game.hiders) do
      while not (hider.data.is_out or game.outcome) do
        player.click(game.camera:to_screen(hider:position()))
        player.wait(0.2)
        local state, opacity, x, y = game.enemies:get(hider)
        if not frame and state == "visible" and opacity == 1 then
          frame = player.look "seeker"
          frame:expect("hider", theme.teal, 16, game.camera:to_screen(x, y))
        end
      end
    end
    assert(frame, "no hider was seen")
    player.expect_ending(game, "won", "seeker_won")
  end)
end
