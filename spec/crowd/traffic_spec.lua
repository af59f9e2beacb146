-- Nobody jams for good. PROWL_TRAFFIC_SEEDS=first-last runs other seeds of the generator, with up to 40 walkers.
local corpus = require "spec.support.corpus"
local helpers = require "spec.crowd.helpers"
local levels = require "bench.support.levels"
local prowl = require "prowl"
local traffic = require "spec.crowd.traffic"
local box, run, await = helpers.box, helpers.run, helpers.await

-- Two rooms and the corridor between them, which runs along y = 0 from x = 0.
local function hallway(length, width, speed)
  local walkable = { box(-15, -8, 0, 8), box(0, -width / 2, length, width / 2), box(length, -8, length + 15, 8) }
  local zone = assert(prowl.zone.from_shapes { walkable = walkable, radius = 0.4 })
  return prowl.crowd.new(zone, { defaults = { radius = 0.4, speed = speed or 3 } })
end

local function field(side, radius)
  local zone = assert(prowl.zone.from_shapes { walkable = { box(-side, -side, side, side) } })
  return prowl.crowd.new(zone, { defaults = { radius = radius, speed = 3 } })
end

describe("generated traffic", function()
  it("ends in arrival or a stated failure, nearly always the first, and nobody passes through another", function()
    local first, last = (os.getenv "PROWL_TRAFFIC_SEEDS" or ""):match "(%d+)-(%d+)"
    local walkers, arrived = 0, 0
    for seed = tonumber(first) or 1, tonumber(last) or 24 do
      local scene = traffic.generate(seed, not first and 12 or nil)
      local counts, _, deepest = traffic.run(scene)
      assert.is_true(deepest < 0.17, "seed " .. seed)
      for _, walker in ipairs(scene.walkers) do
        assert.is_true(walker:state() == "arrived" or scene.stuck[walker] == true, "seed " .. seed)
      end
      walkers, arrived = walkers + #scene.walkers, arrived + counts.arrived
    end
    assert.is_true(arrived >= 0.998 * walkers, arrived .. " of " .. walkers)
  end)
end)

describe("in a corridor", function()
  for width, idlers in pairs { [1] = 2, [1.5] = 3 } do
    it(idlers .. " idle agents back out for a walker, and say why", function()
      local crowd, idle, reasons = hallway(20, width), {}, {}
      for i = 1, idlers do
        idle[i] = crowd:add { position = { 3 + 1.5 * i, 0 } }
      end
      local walker = crowd:add { position = { -12, 0 } }
      walker:move_to(32, 0)
      await(crowd, walker, "arrived", 25, function()
        local reason, subject = idle[1]:waiting()
        if reason then reasons[reason] = subject end
      end)
      assert.same({ agent = walker }, reasons)
    end)
  end

  for _, rate in ipairs { 20, 30, 240 } do
    it("two slow walkers take turns, at " .. rate .. " frames a second", function()
      local crowd, has_waited = hallway(30, 1, 1), false
      local east, west = crowd:add { position = { -8, 0 } }, crowd:add { position = { 39, 0 } }
      east:move_to(42, 0)
      west:move_to(-12, 0)
      local counts = run(crowd, 95, function() has_waited = has_waited or west:waiting() == "passage" end, rate)
      assert.same({ { arrived = 2 }, true }, { counts, has_waited })
    end)
  end

  it("one who comes against an endless stream gets its turn", function()
    local crowd = hallway(6, 1)
    local lone = crowd:add { position = { 20, 0 } }
    local _, time = run(crowd, 60, function(time)
      if time % 0.5 == 0 then crowd:add({ position = { -10, time % 7 - 3 } }):move_to(20, 6) end
      for kind, agent in crowd:events() do
        if kind == "arrived" and agent ~= lone then agent:remove() end
      end
      if time == 5 then lone:move_to(-5, 7) end
      return lone:state() == "arrived"
    end)
    assert.is_true(time < 40, time)
  end)

  it("a walker who cannot get past says that it is stuck", function()
    local crowd = hallway(10, 1)
    crowd:add { position = { 5, 0 }, pushable = false }
    crowd:add({ position = { -3, 0 } }):move_to(14, 0)
    assert.same({ stuck = 1 }, (run(crowd, 20)))
  end)

  it("a body fits where it has a sliver to spare", function()
    local grid = prowl.grid.from_rows({ "..##..", "......", "..##.." }, { cell_size = 32 })
    local crowd = prowl.crowd.new(assert(prowl.zone.from_grid(grid)))
    for _, radius in ipairs { 15, 15.873 } do
      local agent = crowd:add { position = { 32, 48 }, radius = radius, speed = 96 }
      agent:move_to(160, 48)
      await(crowd, agent, "arrived", 3)
      agent:remove()
    end
  end)
end)

describe("in the open", function()
  it("a lone walker rounds each corner at the first try", function()
    local zone =
      assert(prowl.zone.from_shapes { walkable = { box(0, 0, 80, 80) }, obstacles = levels.town_obstacles(80) })
    for seed = 380, 420 do
      local crowd, goal = prowl.crowd.new(zone), { zone:random_point { seed = seed + 9999 } }
      local agent = crowd:add { position = { zone:random_point { seed = seed } }, radius = 0.4, speed = 1.5 }
      local path = agent and zone:find_path(agent, goal, { clearance = 0.4 })
      if path then
        agent:move_to(goal)
        local _, time = run(crowd, 90, function() return agent:state() == "arrived" end, 30)
        assert.is_true(time < path:length() / 1.5 + 1.8, "seed " .. seed)
      end
    end
  end)

  it("a giant wades through small idle agents", function()
    local crowd = field(30, 0.25)
    for i = 0, 399 do
      crowd:add { position = { i % 20 * 0.6, math.floor(i / 20) * 0.6 - 5.7 } }
    end
    local giant = crowd:add { position = { -5, 0 }, radius = 3 }
    giant:move_to(20, 0)
    await(crowd, giant, "arrived", 15)
  end)

  it("a heap spreads out", function()
    local crowd = field(50, 0.4)
    for _ = 1, 400 do
      crowd:add { position = { 0, 0 } }
    end
    run(crowd, 14, nil, 25)
    for agent in crowd:each() do
      assert.equal(1, #crowd:near(agent, 0.7))
    end
  end)

  it("a crowd keeps to the cheap ground that its paths took", function()
    local crowd, zone = helpers.floor(nil, { defaults = { radius = 0.4, speed = 3, costs = { mud = 100 } } })
    zone:add_area("mud", box(15, -1, 25, 15))
    for i = 0, 19 do
      crowd:add({ position = { 6 + i % 5, 3 + math.floor(i / 5) } }):move_to(33, 5)
    end
    local deepest = -1
    local counts = run(crowd, 25, function()
      for agent in crowd:each() do
        local x, y = agent:position()
        deepest = math.max(deepest, math.min(x - 15, 25 - x, 15 - y))
      end
    end)
    assert.same({ arrived = 20 }, counts)
    assert.is_true(deepest < 0.5, deepest)
  end)
end)

describe("on Iron Harvest with an inset of 0", function()
  it("every order ends, and a save made while the ground is still being cut resumes exactly", function()
    if not corpus.present then return pending "PROWL_CORPUS is not set" end
    local file = corpus.path "paths/ironharvest"
    local zone = assert(prowl.zone.load(file .. ".obj", { inset = 0 }))
    local crowd = prowl.crowd.new(zone, { defaults = { radius = 0.4, speed = 7 } })
    crowd:update(0.01) -- the level has loaded
    for i, q in ipairs(corpus.queries(file .. ".paths")) do
      local agent = i % 25 == 0 and crowd:add { position = { q[1], 0, q[2] } }
      if agent then agent:move_to(q[3], 0, q[4]) end
    end
    local early = run(crowd, 0.2)
    local copy = assert(prowl.crowd.decode(crowd:encode(), { zone = assert(prowl.zone.decode(zone:encode())) }))
    local middle = run(crowd, 3)
    assert.same(middle, (run(copy, 3)))
    assert.equal(helpers.hash(crowd), helpers.hash(copy))
    local ended = 0
    for _, counts in ipairs { early, middle, (run(crowd, 60)) } do
      ended = ended + (counts.arrived or 0) + (counts.unreachable or 0)
    end
    assert.equal(#crowd, ended)
  end)
end)
