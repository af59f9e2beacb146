local Cave = require "cave.cave"
local player = require "spec.examples.player"
local prowl = require "prowl"
local theme = require "shared.theme"

local TILE = Cave.TILE

local function middle(column, row) return (column + 0.5) * TILE, (row + 0.5) * TILE end

local function on_screen(game, column, row) return game.camera:to_screen(middle(column, row)) end

local function finish(game)
  assert(player.wait(90, function() return #game.crew.jobs == 0 end), #game.crew.jobs .. " tiles were never dug")
end

local function count(set)
  local total = 0
  for _ in pairs(set) do
    total = total + 1
  end
  return total
end

-- The streamed and dug zone must give the lengths of one that is built at once from the tiles of its chunks.
local function expect_fresh(game)
  local cave, tiles = game.cave, {}
  for _, chunk in pairs(cave.chunks) do
    for i = 0, Cave.CHUNK ^ 2 - 1 do
      local column, row = chunk.column + i % Cave.CHUNK, chunk.row + math.floor(i / Cave.CHUNK)
      local tile = { x = column * TILE, y = row * TILE, width = TILE, height = TILE }
      if not cave:is_solid(column, row) then table.insert(tiles, tile) end
    end
  end
  local fresh, from = assert(prowl.zone.from_shapes { walkable = tiles, radius = Cave.RADIUS }), game.crew.last_dug
  for i = 1, #tiles, 17 do
    local to = { tiles[i].x + TILE / 2, tiles[i].y + TILE / 2 }
    local way, expected = cave.zone:find_path(from, to), fresh:find_path(from, to)
    assert(not way == not expected and (not way or math.abs(way:length() - expected:length()) < 0.01))
  end
end

return function(it)
  it("digs what is marked and nothing else, and lifts the fog from it", function(game)
    finish(game)
    player.wait(1)
    local x, y = on_screen(game, 6, 12)
    assert(game.cave:is_solid(6, 16) and game.fog:state_at(middle(8, 15)) == "hidden")
    player.look("cave_start"):expect("darkness", theme.ink, 0, on_screen(game, 8, 15))
    player.drag(x, y, on_screen(game, 10, 16))
    player.hold "lshift"
    player.click(on_screen(game, 6, 16))
    player.hold()
    finish(game)
    assert(
      game.cave.zone:reachable({ middle(8, 8) }, { middle(10, 16) }) and not game.cave.zone:contains(middle(6, 16))
    )
    player.right_click(on_screen(game, 26, 5))
    player.right_click(on_screen(game, 18, 18))
    player.wait(7)
    local frame = player.look "cave"
    assert(game.fog:state_at(middle(8, 15)) ~= "hidden" and frame:brightness(on_screen(game, 8, 15)) > 0.2)
    frame:expect("worker", theme.teal, 8, game.camera:to_screen(game.crew.world:get(1):position()))
    expect_fresh(game)
  end)

  it("streams the cave past a crew that tunnels on, and remembers the way back", function(game)
    finish(game)
    local most, landmark = 0, nil
    for leg = 1, 10 do
      player.right_click(1240, 400)
      finish(game)
      player.wait(3)
      most, landmark = math.max(most, count(game.cave.chunks)), leg == 2 and game.crew.last_dug or landmark
    end
    assert(game.camera.x > 130 * TILE and game.crew.gems > 0, game.camera.x / TILE)
    assert(most < 45 and game.cave.attached > most + 10, most .. " chunks at once, of " .. game.cave.attached)
    assert(not game.cave.zone:contains(landmark), "the tunnel behind is still held")
    player.look "cave_far"
    expect_fresh(game)

    player.hold "a"
    assert(player.wait(10, function() return game.camera.x < landmark[1] end))
    player.hold(game.camera.y < landmark[2] and "s" or "w")
    player.wait(math.abs(game.camera.y - landmark[2]) / 800)
    player.hold()
    player.wait(1)
    assert(game.cave.zone:contains(landmark) and game.fog:state_at(landmark) == "explored")
    assert(player.look("cave_back"):brightness(game.camera:to_screen(unpack(landmark))) > 0.15, "it is dark again")
  end)
end
