local prowl = require "prowl"
local new_random = require "spec.support.random"
local sight = require "spec.support.sight"

describe("a stalker", function()
  local fog, explorer

  local function step(dt)
    fog:update(dt or 0.1)
    return sight.events(fog)
  end

  before_each(function()
    fog = prowl.fog.new { width = 30, height = 5 }
    explorer = fog:add_explorer { position = { 0.5, 2.5 }, radius = 5 }
  end)

  it("gives one event for each change, and is remembered where it was last seen", function()
    local stalker = fog:add_stalker { id = "thief", position = { 20, 2 } }
    assert.are.same({}, step())
    assert.is_nil(stalker:last_seen())
    assert.is_nil(stalker:last_seen_age())
    stalker:set_position(3, 2)
    assert.are.same({ "revealed thief 1" }, step())
    stalker:set_position(4, 2.25)
    assert.are.same({}, step())
    assert.are.equal(0, stalker:last_seen_age())
    stalker:set_position(20, 2)
    assert.are.same({ "concealed thief 1" }, step(0.5))
    assert.are.same({}, step(0.25))
    assert.are.same({ 4, 2.25 }, { stalker:last_seen() })
    assert.near(0.75, stalker:last_seen_age(), 1e-9)
    assert.are.same({ false, true }, { stalker:is_visible(), stalker:is_visible(2) })
    fog:reset()
    assert.is_nil(stalker:last_seen())
  end)

  it("is visible when any part of its radius is", function()
    local stalker = fog:add_stalker { position = { 8, 2.5 }, radius = 2 }
    step()
    assert.are.same({ false, false }, { stalker:is_visible(), explorer:can_see(stalker) })
    stalker:set { radius = 2.01 }
    step()
    assert.are.same({ true, true }, { stalker:is_visible(), explorer:can_see(stalker) })
  end)

  it("does not show through a wall that it leans on, unless it stands in it", function()
    for row = 1, 5 do
      fog:set_opaque(4, row, true)
    end
    local stalker = fog:add_stalker { position = { 4.1, 2.5 }, radius = 1.5 }
    step()
    assert.is_false(stalker:is_visible())
    fog:set_opaque(5, 3, true)
    step()
    assert.is_true(stalker:is_visible())
  end)

  it("lingers instead of flickering, without giving its new place away", function()
    local stalker = fog:add_stalker { id = "a", position = { 5.9, 2.5 }, linger = 1 }
    assert.are.same({ "revealed a 1" }, step())
    for update = 1, 20 do
      stalker:set_position(update % 2 == 0 and 5.9 or 6.1, 2.5)
      assert.are.same({}, step())
    end
    stalker:set_position(9, 2.5)
    for _ = 1, 9 do
      assert.are.same({}, step())
    end
    assert.are.same({ 5.9, 2.5 }, { stalker:last_seen() })
    assert.are.same({ "concealed a 1" }, step())
  end)

  it("is revealed by force for a time, and for at least one update", function()
    local stalker = fog:add_stalker { id = "sniper", position = { 20, 2 } }
    stalker:reveal(0.3)
    stalker:reveal(0, 7)
    assert.is_true(stalker:is_visible())
    assert.are.same({ "revealed sniper 1", "revealed sniper 7" }, step())
    stalker:set_position(21, 2)
    assert.are.same({ "concealed sniper 7" }, step())
    assert.are.same({ "concealed sniper 1" }, step())
    assert.are.same({ 21, 2 }, { stalker:last_seen() })
    assert.are.equal("hidden", fog:state_at(stalker))
  end)

  it("is concealed when the explorer goes, and says nothing once removed itself", function()
    fog:add_stalker { id = "a", position = { 2, 2 } }
    local other = fog:add_stalker { id = "b", position = { 2, 2 } }
    step()
    explorer:remove()
    fog:update(0)
    other:remove()
    assert.are.same({ "concealed a 1" }, sight.events(fog))
  end)

  it("changes team quietly, and is then seen by its old one", function()
    fog:add_explorer { position = { 2, 2 }, radius = 3, team = 2 }
    local stalker = fog:add_stalker { id = "spy", position = { 2, 2 } }
    assert.are.same({ "revealed spy 1" }, step())
    stalker:set { team = 1 }
    assert.are.same({ "revealed spy 2" }, step())
  end)

  it("is listed by exactly the explorers of other teams that can see it, nearest first", function()
    local random, explorers, stalkers = new_random(5), {}, {}
    fog = prowl.fog.new { width = 150, height = 100 }
    for _ = 1, 600 do
      fog:set_opaque(random.integer(1, 150), random.integer(1, 100), true)
    end
    local function anywhere() return { random.number(-5, 155), random.number(-5, 105) } end
    for i = 1, 80 do
      local team = random.integer(1, 3)
      explorers[i] = fog:add_explorer { position = anywhere(), radius = random.number(0, 40), team = team }
      stalkers[i] = fog:add_stalker { position = anywhere(), radius = random.pick { 0, 0.4, 6 }, team = team }
    end
    for _, update_first in ipairs { false, true } do
      if update_first then fog:update(0) end
      local pairs_seen = {}
      for _, watcher in ipairs(explorers) do
        local x, y = watcher:position()
        local expected, distances = {}, {}
        for _, stalker in ipairs(stalkers) do
          local stalker_x, stalker_y = stalker:position()
          distances[stalker] = (stalker_x - x) ^ 2 + (stalker_y - y) ^ 2
          if stalker:team() ~= watcher:team() and watcher:can_see(stalker) then expected[#expected + 1] = stalker end
        end
        table.sort(expected, function(a, b) return distances[a] < distances[b] end)
        assert.are.same(expected, watcher:seen_stalkers { 1, 2, 3 })
        for _, stalker in ipairs(expected) do
          assert.is_true(not update_first or stalker:is_visible(watcher:team()))
          pairs_seen[#pairs_seen + 1] = watcher
          pairs_seen[#pairs_seen + 1] = stalker
        end
      end
      assert.is_true(#pairs_seen > 100)
      assert.are.same(pairs_seen, fog:sightings())
    end
  end)
end)

describe("explorers and stalkers with agents", function()
  local crowd, fog, guard, thief, explorer, stalker

  before_each(function()
    local zone = assert(prowl.zone.from_shapes { walkable = { { x = 0, y = 0, width = 40, height = 10 } } })
    crowd = prowl.crowd.new(zone, { defaults = { radius = 0.4, speed = 5 } })
    fog = prowl.fog.new { zone = zone, cell_size = 0.5 }
    guard, thief = crowd:add { position = { 2, 5 } }, crowd:add { position = { 6, 5 } }
    explorer = fog:add_explorer { agent = guard, radius = 8, angle = 1 }
    stalker = fog:add_stalker { id = "thief", agent = thief, linger = 5 }
    fog:update(0)
  end)

  it("follow their position and heading, until given a position", function()
    assert.are.same({ true, 0.4 }, { explorer:can_see(stalker), stalker:radius() })
    guard:teleport(10, 5)
    assert.are.same({ 10, 5 }, { explorer:position() })
    fog:update(0)
    assert.is_false(explorer:can_see(stalker))
    guard:set_heading(math.pi)
    fog:update(0)
    assert.is_true(explorer:can_see(stalker))
    explorer:set_position(30, 5)
    fog:update(0)
    assert.are.same({ 30, 5 }, { explorer:position() })
  end)

  it("neither see nor are seen once the agent is removed, even if its slot is reused", function()
    thief:remove()
    crowd:add { position = { 5, 5 } }
    assert.is_false(stalker:is_present())
    fog:update(0)
    assert.are.same({ "concealed thief 1" }, sight.events(fog))
    assert.are.same({ 6, 5 }, { stalker:last_seen() })
    guard:remove()
    fog:update(0)
    assert.are.same({ "explored", false }, { fog:state_at(explorer), explorer:can_see(3, 5) })
    explorer:set { agent = crowd:add { position = { 20, 5 } } }
    fog:update(0)
    assert.are.same({ "visible", true }, { fog:state_at(22, 5), explorer:is_present() })
  end)

  it("outlive every other reference to the level", function()
    crowd, fog, guard, thief = nil, nil, nil, nil
    collectgarbage()
    collectgarbage()
    assert.is_true(explorer:can_see(stalker))
  end)

  it("do not see through a grid's wall from its very border", function()
    local grid = assert(prowl.grid.from_rows { "..#..", "..#.." })
    local walkers = prowl.crowd.new(assert(prowl.zone.from_grid(grid)), { defaults = { radius = 0.1, speed = 1 } })
    fog = prowl.fog.new { grid = grid }
    fog:add_explorer { agent = walkers:add { position = { 2, 1 }, clearance = 0 }, radius = 9 }
    fog:update(0)
    assert.are.same({ "...##", "...##" }, sight.picture(fog))
  end)
end)
