local player = require "spec.examples.player"
local theme = require "shared.theme"

local TILE = 48

local function count(game, test)
  local total = 0
  for _, guard in ipairs(game.guards) do
    total = total + (test(guard) and 1 or 0)
  end
  return total
end

local function sleepers(game, shift)
  return count(game, function(guard) return guard.blind and guard.memory.shift == shift end)
end

local function is_searching(guard) return select(2, guard:status()) == "search" end

local function hurry_to(game, hour)
  player.hold "t"
  assert(player.wait(30, function() return math.abs(game.world:clock() - hour) < 0.1 end), "the hour never came")
  player.hold()
end

return function(it)
  it("changes the watch at dusk", function(game)
    local yard = { game.camera:to_screen(8 * TILE, 13 * TILE) }
    local day = player.look("garrison_day"):brightness(unpack(yard))
    assert(sleepers(game, 0) == 0)
    hurry_to(game, 22)
    assert(sleepers(game, 0) == 4 and sleepers(game, 12) == 0, sleepers(game, 0))
    local manned = 0
    for _, id in ipairs(game.world:objects()) do
      local object = game.world:object(id)
      local user = object.slots[1].user
      if object.slots[1].tags[1] == "post" and user and game.world:get(user).memory.shift == 12 then
        manned = manned + 1
      end
    end
    assert(manned == 3, manned)
    assert(player.look("garrison_night"):brightness(unpack(yard)) < 0.8 * day, "night has not fallen")
    hurry_to(game, 10)
    assert(sleepers(game, 12) == 4 and sleepers(game, 0) == 0 and not game.outcome)
  end)

  it("rings the bell, combs the castle and stands down, and shows the mind of the guard under the mouse", function(game)
    local you = game.player.npc
    local function is_seen()
      return count(game, function(guard) return guard:awareness() == "alert" end) > 0
    end
    player.walk(you, { 24 * TILE, 9.5 * TILE }, is_seen)
    assert(player.wait(20, is_seen), "nobody saw the thief")
    game.player.body:setPosition(2 * TILE, 12 * TILE) -- the script cannot dodge, so it vanishes into a far bush
    assert(player.wait(15, function() return game.is_alarmed end), "nobody rang the bell")
    assert(player.wait(10, function() return count(game, is_searching) >= 6 end), "too few search")
    player.wait(2.5)
    player.move(game.camera:to_screen(game.guards[6]:position()))
    local frame = player.look "garrison"
    assert(game.watched:distance_to(game.guards[6]) < 1)
    frame:expect("alarm", theme.coral, 30, 1120, 40)
    frame:expect("running branch", { 0.55, 1, 0.55 }, 170, 190, 270)
    game.player.body:setPosition(-20 * TILE, 0)
    assert(player.wait(150, function() return not game.is_alarmed end), "the search never ended")
    assert(player.wait(30, function() return count(game, is_searching) == 0 end) and not game.outcome)
  end)

  it("is lost by standing in the yard", function(game)
    player.walk(game.player.npc, { 17 * TILE, 8 * TILE })
    player.wait(40, function() return game.outcome end)
    player.expect_ending(game, "lost", "garrison_lost")
  end)

  it("is won by carrying the gold out", function(game)
    game.player.npc:set { ignored = true } -- the script cannot dodge
    player.walk(game.player.npc, game.level.named.gate)
    assert(not game.outcome)
    player.walk(game.player.npc, game.level.named.gold)
    player.walk(game.player.npc, game.level.named.gate)
    player.expect_ending(game, "won", "garrison_won")
  end)
end
