-- NPCs on level ground look from triangle to triangle, and must see just what rays do.
local prowl = require "prowl"
local seeded = require "spec.support.random"

-- Counts the pairs that see each other, and those that do not, as NPCs and by the zone's own rays.
local function compare(zone)
  local defaults = { radius = 0.001, speed = 1, sight = { radius = 100, height = 1 }, height = 1 }
  local world, npcs, seen, hidden = prowl.world.new { zone = zone, defaults = defaults }, {}, 0, 0
  for i = 1, 30 do
    npcs[i] = world:spawn { position = { zone:random_point { seed = i } }, team = i }
  end
  local spotted = {}
  world:on("spotted", function(npc, other) spotted[npc.slot .. " " .. other.slot] = true end)
  world:update(0)
  for i, npc in ipairs(npcs) do
    for j = i + 1, #npcs do
      local from, to = { npc:position() }, { npcs[j]:position() }
      from[2], to[2] = 1, 0.5
      local sees = zone:can_see(from, to)
      assert.equal(sees, spotted[npc.slot .. " " .. npcs[j].slot] or false)
      seen, hidden = seen + (sees and 1 or 0), hidden + (sees and 0 or 1)
    end
  end
  return seen, hidden
end

local function floors(outlines)
  local mesh = { vertices = {}, faces = {} }
  for i, outline in ipairs(outlines) do
    mesh.faces[i] = {}
    for j, corner in ipairs(outline) do
      mesh.vertices[#mesh.vertices + 1] = { corner[1], 0, corner[2] }
      mesh.faces[i][j] = #mesh.vertices
    end
  end
  return assert(prowl.zone.new(mesh))
end

local function rectangle(x, z, width, depth)
  return { { x, z }, { x, z + depth }, { x + width, z + depth }, { x + width, z } }
end

describe("sight on a level navmesh", function()
  it("agrees with rays among holes and obstacles", function()
    local random, tiles = seeded(3), {}
    for tile = 0, 63 do
      if random.number(0, 1) < 0.85 then tiles[#tiles + 1] = rectangle(tile % 8 * 2, math.floor(tile / 8) * 2, 2, 2) end
    end
    local zone = floors(tiles)
    zone:add_obstacle { x = 5.2, z = 6.3, width = 1.5, height = 2.5 }
    local seen, hidden = compare(zone)
    assert(seen > 30 and hidden > 30)
  end)

  it("agrees with rays where faces overlap", function()
    local seen, hidden = compare(floors { rectangle(0, 0, 10, 10), rectangle(4.1, 3.2, 10, 3) })
    assert(seen > 30 and hidden > 30)
  end)
end)
