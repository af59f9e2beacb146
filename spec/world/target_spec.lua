local prowl = require "prowl"
local seeded = require "spec.support.random"

-- The nearest in sight, or else the freshest; of equals, the first that was spawned.
local function expected_target(npc)
  local contacts, x, y = npc:contacts(), npc:position()
  local function measure(of) return of.visible and (of.x - x) ^ 2 + (of.y - y) ^ 2 or of.age end
  table.sort(contacts, function(a, b)
    if a.visible ~= b.visible then return a.visible end
    if measure(a) ~= measure(b) then return measure(a) < measure(b) end
    return a.id < b.id
  end)
  return contacts[1]
end

describe("the target of an NPC who sees nobody itself", function()
  for seed = 1, 3 do
    it("is the best of its team's contacts, seed " .. seed, function()
      local random, askers, hostiles, kinds = seeded(seed), {}, {}, {}
      local zone = prowl.zone.from_shapes { walkable = { { x = 0, y = 0, width = 41, height = 41 } } }
      local fog = prowl.fog.new { zone = zone, cell_size = 1 }
      local world = prowl.world.new { zone = zone, fog = fog, forget = 2, defaults = { radius = 0.1, speed = 1 } }
      -- Whole numbers make ties.
      local function anywhere() return { random.integer(1, 40), random.integer(1, 40) } end
      local lookout = world:spawn { position = { 20.5, 20.5 }, sight = { radius = 16 } }
      for i = 1, 8 do
        askers[i] = world:spawn { position = anywhere(), sight = false }
      end
      for i = 1, 60 do
        hostiles[i] = world:spawn { position = anywhere(), team = 2, id = 100 + i, sight = false }
      end

      local function compare()
        for _, npc in ipairs(askers) do
          local expected = expected_target(npc)
          assert.same(expected, npc:target())
          kinds[tostring(expected and expected.visible)] = true
        end
      end
      for round = 1, 40 do
        lookout:set { blind = round % 20 >= 8 }
        for _ = 1, 10 do
          random.pick(hostiles).agent:teleport(anywhere())
        end
        world:update(0.25)
        compare()
        if round % 20 < 10 then world:alert(1, random.pick(hostiles)) end
        compare()
        table.remove(hostiles, random.integer(1, #hostiles)):remove()
        compare()
      end
      assert.same({ ["true"] = true, ["false"] = true, ["nil"] = true }, kinds)
    end)
  end
end)
