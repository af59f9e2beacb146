local Battle = require "rts.battle"
local field = require "rts.field"
local player = require "spec.examples.player"
local theme = require "shared.theme"

local KINDS, MINIMAP = Battle.KINDS, require("rts.view").MINIMAP

local function on_minimap(x, y)
  return MINIMAP.x + x / field.width * MINIMAP.width, MINIMAP.y + y / field.height * MINIMAP.height
end

local function build(game, key, x, y)
  player.press(key)
  player.click(game.camera:to_screen(x, y))
end

local function raiders(game, is_visible)
  local found = {}
  for _, piece in ipairs(game.battle.pieces) do
    if piece.kind == KINDS.raider and piece.mark:is_visible() == is_visible then table.insert(found, piece.body) end
  end
  return found
end

return function(it)
  it("marches only the soldiers in the box", function(game)
    local x, y = game.camera:to_screen(field.muster[1], field.muster[2])
    player.drag(x - 250, y - 250, x, y)
    local selected, bystander = game:selection(), game.battle.crowd:near(1050, 1550, 30)[1]
    assert(#selected > 230 and #selected < 300, #selected)
    player.right_click(game.camera:to_screen(400, 1200))
    player.wait(20)
    for _, agent in ipairs(selected) do
      local at_x, at_y = agent:position()
      assert((at_x - 400) ^ 2 + (at_y - 1200) ^ 2 < 240 ^ 2, "a straggler")
    end
    assert(bystander:state() == "idle")
  end)

  it("builds where there is sight, room and gold, and pushes soldiers off the site", function(game)
    local battle = game.battle
    player.wait(0.5)
    build(game, "1", 1700, 900)
    build(game, "1", field.keep[1], field.keep[2])
    assert(not battle.counts[KINDS.tower] and battle.gold >= 300)
    build(game, "2", 848, 1392)
    player.wait(1)
    assert(not battle.zone:contains(848, 1392) and #battle.crowd:near(848, 1392, 34) == 0)
    assert(battle.fog:state_at(1700, 1240) == "hidden")
    build(game, "1", 1296, 1296)
    player.wait(0.1)
    assert(battle.fog:state_at(1700, 1240) == "visible", "the tower sees nothing")
    player.press "3"
    local x, y = game.camera:to_screen(1200, 1520)
    player.drag(x, y, game.camera:to_screen(1200, 1552))
    assert(battle.counts[KINDS.wall] == 2 and not battle.zone:can_walk(1150, 1536, 1250, 1536))
    build(game, "2", 560, 1680)
    build(game, "2", 560, 1776)
    assert(battle.counts[KINDS.barracks] == 2 and battle.gold < 100)
    player.look("rts_buildings"):expect("tower", theme.teal, 1, game.camera:to_screen(1296, 1296))
  end)

  it("shows enemies only in sight, and is won by razing the forts", function(game)
    local battle, camera = game.battle, game.camera
    player.wait(0.5)
    build(game, "1", 1200, 1232)
    build(game, "2", 1008, 1744)
    player.click(on_minimap(1480, 1180))
    player.wait(1)
    assert(#raiders(game, true) == 0)
    local x, y = camera:to_screen(field.forts[1][1] - 97, field.forts[1][2])
    local dimmed = theme.mix(theme.coral, theme.ink, 0.45) -- as it would show on explored ground
    player.look("rts_start"):expect_no("garrison", dimmed, 12, x, y)
    player.press "space"
    assert(#game:selection() == 1000)
    player.right_click(camera:to_screen(1750, 1130))
    player.wait(9)
    local frame, seen = player.look "rts", raiders(game, true)
    assert(#seen > 50 and #raiders(game, false) >= 320)
    frame:expect("raider", theme.coral, 8, camera:to_screen(seen[1]:position()))
    frame:expect("raider on the minimap", theme.coral, 3, on_minimap(seen[1]:position()))
    player.click(on_minimap(unpack(field.keep)))
    player.wait(1)
    for _, site in ipairs { { 432, 1552 }, { 336, 1520 }, { 464, 1648 } } do
      build(game, "1", site[1], site[2])
    end
    for _, index in ipairs { 1, 3, 2 } do
      local forts = battle.counts[KINDS.fort]
      player.right_click(on_minimap(unpack(field.forts[index])))
      player.wait(90, function() return game.outcome or battle.counts[KINDS.fort] < forts end)
    end
    player.expect_ending(game, "won", "rts_won")
  end)

  it("is lost by leaving the keep to the raids", function(game)
    player.press "space"
    player.right_click(on_minimap(2650, 1900))
    player.wait(240, function() return game.outcome end)
    player.expect_ending(game, "lost", "rts_lost")
  end)
end
