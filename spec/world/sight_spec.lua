local B = require "prowl.behaviour"
local boxes = require "spec.sense.boxes"
local prowl = require "prowl"
local seeded = require "spec.support.random"
local worlds = require "spec.world.worlds"

local rectangle, FLOOR = boxes.rectangle, boxes.FLOOR
local EYES = { radius = 15, height = 1.6 }

-- Whether it has the other in sight, which its contacts and a direct question must agree on.
local function sees(npc, other)
  npc.world:update(0.01)
  local target = npc:target()
  assert.equal(npc:can_see(other), target ~= nil and target.visible)
  return npc:can_see(other)
end

local function pair(zone, fog, from, to, sight)
  local world = worlds.new(zone, { fog = fog })
  return assert(world:spawn { position = from, sight = sight or EYES }), assert(world:spawn { position = to, team = 2 })
end

describe("an NPC, with a fog or without,", function()
  local function baked(...)
    local list = { ... }
    return function() return boxes.bake(list) end
  end
  local UPSTAIRS, CRATE = { 0, 2.8, 0, 20, 3, 10 }, { 10, 0, 4, 10.6, 0.6, 6 }
  local function hill()
    local vertices = { { 0, 0, 0 }, { 0, 0, 9 }, { 6, 4, 9 }, { 6, 4, 0 }, { 12, 0, 9 }, { 12, 0, 0 } }
    return assert(prowl.zone.new { vertices = vertices, faces = { { 1, 2, 3, 4 }, { 4, 3, 5, 6 } } })
  end
  local function with_door()
    local zone = boxes.bake { FLOOR }
    zone:add_obstacle { x = 10, z = -1, width = 0.2, height = 12, bottom = 0, top = 2 }
    return zone
  end
  local function reloaded() return assert(prowl.zone.decode(boxes.bake({ FLOOR, CRATE }):encode())) end
  local WEST, EAST = { 5, 0, 5 }, { 15, 0, 5 }

  for _, case in ipairs {
    { false, "through a ceiling", baked(FLOOR, UPSTAIRS), WEST, { 9, 3, 5 } },
    { false, "through an upstairs wall", baked(FLOOR, UPSTAIRS, { 14, 3, 0, 15, 6, 8 }), { 11, 3, 4 }, { 18, 3, 4 } },
    { true, "over a downstairs wall", baked(FLOOR, UPSTAIRS, { 14, 0, 0, 15, 2.8, 8 }), { 11, 3, 4 }, { 18, 3, 4 } },
    { true, "over a low crate", baked(FLOOR, CRATE), WEST, EAST },
    { true, "over a low crate in a zone that was saved", reloaded, WEST, EAST },
    { true, "across a trench", baked({ 0, -0.2, 0, 9.5, 0, 10 }, { 10.5, -0.2, 0, 20, 0, 10 }), WEST, EAST },
    { true, "up to the edge of a terrace", baked(FLOOR, { 0, 0, 0, 6, 3, 10 }), { 14, 0, 5 }, { 5.3, 3, 5 } },
    { false, "through a hill of a bare navmesh", hill, { 0.5, 0.3, 4 }, { 11.5, 0.3, 4 } },
    { false, "through a door that stands on a baked floor", with_door, WEST, EAST },
  } do
    it((case[1] and "sees " or "does not see ") .. case[2], function()
      local zone = case[3]()
      for _, fog in ipairs { false, true } do
        local guard, thief = pair(zone, fog, case[4], case[5])
        assert.equal(case[1], sees(guard, thief))
        if fog then assert.equal(case[1], thief.stalker:is_visible(1)) end
      end
    end)
  end

  it("sees a shoulder past a corner, and a head over a wall until it ducks", function()
    local guard, thief = pair(boxes.field(20, 10, { rectangle(10, 0, 11, 5) }), false, { 2, 5 }, { 12, 4.9 })
    assert.is_true(sees(guard, thief) and guard:exposure(thief) < 0.5 and not guard:can_see(12, 4.9))
    guard, thief = pair(boxes.bake { FLOOR, { 10, 0, 0, 10.3, 1.4, 10 } }, false, WEST, { 11, 0, 5 })
    assert.is_true(sees(guard, thief))
    thief:set { height = 1 }
    assert.is_false(sees(guard, thief))
  end)

  -- Contacts come from a spatial index, and skip rays while two bodies are clear of everything. The question does not.
  it("has in sight just those that it can see, among loners and throngs who creep, run, jump and change", function()
    local random, npcs, contacts, sightings = seeded(4), {}, {}, 0
    local world = worlds.new(boxes.field(60, 60, {}))
    local function sight() return { radius = random.number(2, 7), angle = random.number(1, 7) } end
    for i = 1, 90 do
      local side = i <= 60 and 6 or 30
      local position = { 30 + random.number(-side, side) / 2, 30 + random.number(-side, side) / 2 }
      npcs[i] = world:spawn { position = position, team = i % 3 + 1, sight = sight(), shares = false, driven = true }
      npcs[i].data = { random.number(-0.15, 0.15), random.number(-0.15, 0.15) }
    end
    for update = 1, 60 do
      for _, npc in ipairs(npcs) do
        local x, y = npc.agent:position()
        npc.agent:set_position(x + npc.data[1], y + npc.data[2])
      end
      if update == 17 then npcs[70].agent:set_position(30, 30) end
      if update == 26 then npcs[2]:set { sight = { radius = 20 } } end
      if update == 35 then npcs[3]:set { team = 2 } end
      if update == 44 or update == 46 then world:set_hostile(1, 2, update == 46) end
      local is_at_war = world:is_hostile(1, 2)
      if update == 53 then table.remove(npcs, 5):remove() end
      world:update(1 / 30)
      for _, npc in ipairs(npcs) do
        local in_sight = {}
        for _, contact in ipairs(npc:contacts(contacts)) do
          in_sight[contact.id], sightings = contact.visible, sightings + 1
        end
        for _, other in ipairs(npcs) do
          local should = npc.team ~= other.team and (is_at_war or npc.team + other.team > 3) and npc:can_see(other)
          if should ~= (in_sight[other:id()] or false) then error(("update %d"):format(update)) end
        end
      end
    end
    assert.is_true(sightings > 10000)
  end)

  it("has in sight just those that it can see, as bodies, doors and crates move", function()
    for seed = 1, tonumber(os.getenv "PROWL_FUZZ_RUNS" or 2) do
      local logs = {}
      for run_number, fog in ipairs { false, true } do
        local random = seeded(seed)
        local list = { { 0, -0.2, 0, 24, 0, 24 } }
        for i, box in ipairs(boxes.scatter(random, 10, 20, 3)) do
          list[i + 1] = { box.x, 0, box.y, box.x + box.width, random.pick { 0.9, 1.4, 3 }, box.y + box.height }
        end
        local is_flat = seed % 2 == 1
        local zone = is_flat and boxes.field(24, 24, boxes.scatter(random, 10, 20, 3)) or boxes.bake(list)
        local shape = { x = 3, [is_flat and "y" or "z"] = 10, width = 1, height = 2 }
        local crate, door = zone:add_obstacle(shape), zone:add_door(shape)
        local world, npcs, contacts = worlds.new(zone, { fog = fog, seed = seed }), {}, {}
        for i = 1, 14 do
          local sight = { radius = random.number(5, 20), angle = random.number(1, 7) }
          local options = { team = i % 3 + 1, sight = sight, shares = false, behaviour = B.wander { wait = 0.1 } }
          options.position = { zone:random_point { seed = i } }
          npcs[i] = world:spawn(options)
        end
        logs[run_number] = worlds.record(world, "spotted", "lost")
        for update = 1, 60 do
          local x, y, z = crate:position()
          crate:move_to(is_flat and { x + 0.25, y } or { x + 0.25, y, z })
          if update % 9 == 0 then door:set_state(update % 2 == 0 and "open" or "shut") end
          world:update(1 / 20)
          for _, npc in ipairs(npcs) do
            local in_sight = {}
            for _, contact in ipairs(npc:contacts(contacts)) do
              in_sight[contact.id] = contact.visible
            end
            for _, other in ipairs(npcs) do
              local should = other.team ~= npc.team and npc:can_see(other)
              if should ~= (in_sight[other:id()] or false) then error(("seed %d, update %d"):format(seed, update)) end
            end
          end
        end
        for i, entry in ipairs(logs[run_number]) do
          logs[run_number][i] = ("%s %g %d %d"):format(entry.event, entry.time, entry[1]:id(), entry[2]:id())
        end
      end
      assert.is_true(#logs[1] > 30)
      assert.same(logs[1], logs[2])
    end
  end)
end)

describe("what a game does to a fog", function()
  local function watch(sight)
    local zone = boxes.field(20, 10)
    local fog = prowl.fog.new { zone = zone, cell_size = 1, margin = 0 }
    return fog, pair(zone, fog, { 5.5, 5.5 }, { 15.5, 5.5 }, sight)
  end

  local function each_of_column(fog, method, value)
    local column = fog:to_cell(10.5, 5.5)
    for row = 1, select(2, fog:size()) do
      fog[method](fog, column, row, value)
    end
  end

  it("blocks an NPC's sight with opaque cells, unless its mode is circular", function()
    local fog, guard, thief = watch()
    assert.is_true(sees(guard, thief))
    each_of_column(fog, "set_opaque", true)
    assert.is_false(sees(guard, thief))
    guard.explorer:set { mode = "circular" }
    assert.is_true(sees(guard, thief))
    guard:set { sight = { mode = "basic" } }
    assert.is_false(sees(guard, thief))
    each_of_column(fog, "set_opaque", false)
    assert.is_true(sees(guard, thief))
  end)

  it("blocks it with high ground, which a tall eye sees over", function()
    local fog, guard, thief = watch { radius = 15 }
    each_of_column(fog, "set_height", 2)
    assert.is_false(sees(guard, thief))
    guard:set { sight = { height = 9 } }
    assert.is_true(sees(guard, thief))
  end)

  it("does not let it see through a door when the fog came from a grid", function()
    local grid = prowl.grid.from_rows({ "..#..", ".....", "..#.." }, { cell_size = 1 })
    local zone = assert(prowl.zone.from_grid(grid, { radius = 0.3 }))
    local guard, thief = pair(zone, prowl.fog.new { grid = grid }, { 0.5, 1.5 }, { 4.5, 1.5 })
    assert.is_true(sees(guard, thief))
    zone:add_obstacle(rectangle(2, 1, 3, 2))
    assert.is_false(sees(guard, thief))
  end)
end)

describe("an NPC hears", function()
  local function hears(zone, listener, noise, radius)
    local world = worlds.new(zone)
    local guard = assert(world:spawn { position = listener })
    world:noise(noise, radius)
    return guard:heard()
  end

  it("a shout at head height in its own room, but not from the room below", function()
    local zone = boxes.storeys()
    assert.near(0, hears(zone, { 5, 0, 5 }, { 8, 1.7, 5 }, 5).y, 0.1)
    assert.is_nil(hears(zone, { 5, 3, 5 }, { 8, 1.7, 5 }, 5))
  end)

  it("an explosion behind a door but not footsteps, and footsteps across a railing", function()
    local zone = boxes.field(20, 10)
    local door = zone:add_obstacle(rectangle(9.9, -1, 10.1, 11))
    assert.is_true(hears(zone, { 9, 5 }, { 11, 5 }, 1000).muffled)
    assert.is_nil(hears(zone, { 9, 5 }, { 11, 5 }, 3))
    door:remove()
    zone:add_obstacle(rectangle(9.9, -1, 10.1, 11), { see_through = true })
    local noise = hears(zone, { 9, 5 }, { 11, 5 }, 3)
    assert.near(1 / 3, noise.loudness, 0.01)
    assert.near(0, noise.direction, 0.01)
  end)

  it("a bottle on a table, and both ways over a drop", function()
    assert.is_table(hears(boxes.bake { FLOOR, { 8, 0, 4, 10.5, 0.8, 6.5 } }, { 6, 0, 5 }, { 9.2, 0.8, 5.2 }, 6))
    local zone = boxes.bake { FLOOR, { 0, 0, 0, 6, 3, 10 } }
    assert.is_table(hears(zone, { 8, 0, 5 }, { 4, 3, 5 }, 30) and hears(zone, { 4, 3, 5 }, { 8, 0, 5 }, 30))
  end)
end)

describe("a world's fog", function()
  local CHANGES = {
    function(_, npc, random) npc:set { visibility = random.pick { 0, 0.3, 1 } } end,
    function(_, npc, random) npc:set { ignored = random.chance(0.5), blind = random.chance(0.2) } end,
    function(_, npc, random) npc:set { team = random.integer(1, 3), shares = random.chance(0.7) } end,
    function(_, npc, random) npc:set { sight = { radius = random.number(2, 9), angle = random.number(0.5, 6) } } end,
    function(world, _, random) world:set_hostile(1, 2, random.chance(0.5)) end,
    function(world, _, random) world.fog:share(random.integer(1, 3), random.integer(1, 3), random.chance(0.5)) end,
    function(world, npc, random) world:set_focus(npc, random.number(3, 40)) end,
    function(world, npc, random) return random.chance(0.3) and world.fog:add_stalker { position = npc } end,
    function(_, npc, random) return random.chance(0.2) and npc.stalker:set { radius = 0.9 } end,
  }

  it("shows a stalker just while an explorer's own lines reach it, whatever the NPCs make of each other", function()
    local shown, hidden = 0, 0
    for seed = 1, 2 * (tonumber(os.getenv "PROWL_FUZZ_RUNS") or 2) do
      local random = seeded(seed)
      local walls = { rectangle(6, 0, 6.3, 7), rectangle(12, 3, 14, 10) }
      local zone = seed % 2 == 0 and require("spec.support.boxes").house() or boxes.field(20, 10, walls, 0.3)
      local world, npcs = worlds.new(zone, { fog = prowl.fog.new { zone = zone, cell_size = 1 } }), {}
      for i = 1, 18 do
        local position, sight = { zone:random_point { seed = 100 * seed + i } }, { radius = 6, angle = 2 }
        npcs[i] = world:spawn { position = position, team = i % 3 + 1, sight = sight, behaviour = B.wander() }
      end
      for update = 1, 40 do
        if update > 5 then random.pick(CHANGES)(world, random.pick(npcs), random) end
        world:update(0.1)
        for _, npc in ipairs(npcs) do
          local team, expected = update % 3 + 1, false
          for _, other in ipairs(npcs) do
            expected = expected or world.fog:is_shared(other.team, team) and other.explorer:can_see(npc.stalker)
          end
          if team ~= npc.team then
            assert(expected == npc.stalker:is_visible(team), ("seed %d, update %d"):format(seed, update))
            shown, hidden = shown + (expected and 1 or 0), hidden + (expected and 0 or 1)
          end
        end
      end
    end
    assert(shown > 200 and hidden > 200)
  end)

  it("tests no pair that the NPCs' senses have, and draws what a fog of its own would", function()
    local zone = boxes.field(20, 10, { rectangle(6, 0, 6.3, 7), rectangle(12, 3, 14, 10) }, 0.3)
    local crate = zone:add_obstacle { x = 0, y = 0, radius = 0.4 }
    local options, npcs = { zone = zone, cell_size = 0.7 }, {}
    local world = worlds.new(zone, { fog = prowl.fog.new(options) })
    for i = 1, 6 do
      local position, sight = { zone:random_point { seed = i } }, { radius = 5, angle = i > 2 and 1.5 or nil }
      npcs[i] = world:spawn { position = position, team = i % 2 + 1, sight = sight, behaviour = B.wander { wait = 0 } }
    end
    for update = 1, 90 do
      crate:move_to(update / 5, 8.5)
      world:update(1 / 30)
      local fresh = prowl.fog.new(options)
      for i = 2, 6, 2 do
        local sight = npcs[i].explorer:settings()
        fresh:add_explorer { position = npcs[i], radius = 5, angle = sight.angle, heading = sight.heading }
      end
      fresh:update(0)
      assert(fresh:pixels() == world.fog:pixels():gsub("\128", "\0"), "update " .. update)
    end
    assert.equal(0, world.fog:stats().stalkers.count)
  end)

  it("tests none in 3D either, where heights follow the radius", function()
    local world = worlds.new(boxes.bake { { 0, -0.2, 0, 10, 0, 10 } }, { fog = true })
    for team = 1, 2 do
      world:spawn { position = { 3 * team, 0, 5 }, team = team, radius = 0.4, sight = { radius = 8 } }
    end
    world:update(1 / 30)
    assert.is_true(world:get(1).stalker:is_visible(2))
    assert.equal(0, world.fog:stats().stalkers.count)
  end)
end)
