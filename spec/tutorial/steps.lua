-- What the tutorial promises after each of its blocks. Each step gets a game that has just started.
-- luacheck: read globals love
local SCALE = 2.5

local function doing(npc, name)
  return function() return select(2, npc:status()) == name end
end

local function near(npc, x, y)
  return function() return npc:distance_to(x, y) < 12 end
end

local function color_at(pixels, npc)
  local x, y = npc:position()
  return pixels:getPixel(x * SCALE, y * SCALE)
end

local function enter_hall(player, hero)
  player.wait(5, function() return hero:position() > 206 end, "d")
  player.wait(5, function() return select(2, hero:position()) < 162 end, "w")
end

return {
  function(player, hero, guard)
    player.wait(10, near(guard, 288, 32))
    player.wait(5, near(guard, 288, 70))
    assert(select(3, color_at(player.look "patrol", hero)) > 0.5, "the hero should be drawn")
  end,

  function(player, hero, _, level)
    player.wait(3, nil, "a")
    assert(math.abs(hero:position() - 16 - hero.agent:radius()) < 0.5, "the wall should stop the hero")
    player.wait(1, function() return hero:position() > 62 end, "d")
    player.wait(3, function() return select(2, hero:position()) < 82 end, "w")
    player.wait(2, nil, "d")
    assert(hero:position() < 112, "the shut gate should stop the hero")
    love.keypressed "e"
    assert(level.named.gate:state() == "open")
    player.wait(2, function() return hero:position() > 130 end, "d")
  end,

  function(player, hero, guard)
    enter_hall(player, hero)
    player.wait(20, function() return guard:awareness() == "alert" end)
    player.wait(0.5)
    assert(doing(guard, "patrol")())
  end,

  function(player, _, guard)
    player.wait(1)
    love.mousepressed(224 * SCALE, 150 * SCALE)
    player.wait(1, doing(guard, "investigate"))
    player.wait(1)
    player.look "noise"
    player.wait(10, near(guard, 224, 150))
    player.wait(15, doing(guard, "patrol"))
  end,

  function(player, hero, guard)
    enter_hall(player, hero)
    player.wait(20, doing(guard, "chase"))
    assert(love.window.getTitle() == "The guard is alert")
    player.wait(2, function() return select(2, hero:position()) > 206 end, "s")
    player.wait(3, function() return hero:position() < 100 end, "a")
    player.wait(0.7, nil, "w")
    player.wait(3, doing(guard, "search"))
    player.look "search"
    player.wait(20, function() return near(hero, 40, 208)() or hero.agent:set_position(guard) end)
    assert(guard:awareness() == "unaware", "being caught should start the level again")
  end,

  function(player, hero, guard)
    player.wait(1)
    assert(math.max(unpack({ color_at(player.look(), guard) }, 1, 3)) < 0.1, "the guard's room should be dark")
    enter_hall(player, hero)
    player.wait(20, function() return hero:can_see(guard) end)
    player.wait(0.5)
    assert(color_at(player.look "fog", guard) > 0.5, "the guard should be drawn")
  end,
}
