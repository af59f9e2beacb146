local helpers = require "spec.crowd.helpers"
local prowl = require "prowl"
local box, run, hash = helpers.box, helpers.run, helpers.hash

local function fixture(version)
  local file = assert(io.open(("spec/fixtures/crowd-%d.bin"):format(version), "rb"))
  local bytes = file:read "*a"
  file:close()
  return bytes
end

describe("a crowd's results", function()
  local PINNED = 292348552

  it("are the same on every Lua and platform", function()
    local crowd = helpers.bustle { seed = 3 }
    run(crowd, 12)
    assert.equal(PINNED, hash(crowd))
  end)

  it("are the same on any number of threads #threads", function()
    for threads = 2, 3 do
      local crowd = helpers.bustle { seed = 3, threads = threads }
      run(crowd, 12)
      assert.equal(PINNED, hash(crowd))
    end
  end)

  it("do not depend on being asked questions, or on being saved", function()
    local crowd, _, agents = helpers.bustle { seed = 3 }
    run(crowd, 12, function(time)
      crowd:near(agents[1], 5)
      agents[8]:path()
      if time % 1 == 0 then crowd:encode() end
    end)
    assert.equal(PINNED, hash(crowd))
  end)
end)

describe("a saved crowd", function()
  it("continues identically, from any moment", function()
    local crowd, zone, agents = helpers.bustle { seed = 5 }
    for round = 1, 8 do
      local copy = assert(prowl.crowd.decode(crowd:encode(), { zone = zone }))
      for _, each in ipairs { crowd, copy } do
        each:get(agents[round * 11]:id()):move_to(30, 3)
        each:add { position = { 10, 10 } }
      end
      assert.same(run(crowd, 1.5), (run(copy, 1.5)))
      assert.is_true(crowd:encode() == copy:encode())
      agents[round * 7 + 5]:remove()
    end
  end)

  it("continues identically when it is large and in formation, on other threads #threads", function()
    local crowd, zone = helpers.floor({ box(12, 8, 14, 10) }, { defaults = { radius = 0.1, speed = 3, clearance = 0 } })
    local agents = {}
    for i = 0, 1199 do
      agents[i + 1] = crowd:add { position = { 1 + i % 30 * 0.3, 2 + math.floor(i / 30) * 0.4 } }
    end
    crowd:move_group(agents, 13, 9)
    run(crowd, 1.5)
    local copy = assert(prowl.crowd.decode(crowd:encode(), { zone = zone, threads = 2 }))
    assert.same(run(crowd, 1.5), (run(copy, 1.5)))
    assert.is_true(crowd:encode() == copy:encode())
  end)

  it("continues identically in a zone that was saved and loaded with obstacles, areas and links", function()
    local crowd, zone, agents = helpers.bustle { seed = 5 }
    local crate = zone:add_obstacle(box(8, 8, 10, 10))
    zone:add_area("mud", box(25, 5, 30, 15))
    zone:add_link { from = { 18, 3 }, to = { 22, 3 }, both_ways = true, kind = "window" }
    agents[1]:set { costs = { window = 0.5, mud = 3 }, links = "manual" }
    agents[8]:set { clearance = 0.3 }
    run(crowd, 5, function(time) crate:move_to(9, 5 + time) end)
    local copy = assert(prowl.crowd.decode(crowd:encode(), { zone = assert(prowl.zone.decode(zone:encode())) }))
    assert.same(agents[1]:settings(), copy:get(1):settings())
    assert.same(run(crowd, 5), (run(copy, 5)))
    assert.equal(hash(crowd), hash(copy))
  end)

  for _, plans in ipairs { 64, 1 } do
    it(
      "continues identically from every update among doors, queues and a moving crate, with plans = " .. plans,
      function()
        local crowd, zone = helpers.household { plans = plans }
        local other = helpers.house()
        local copy, crates =
          prowl.crowd.new(other), { zone:add_obstacle(box(4, 3, 5, 4)), other:add_obstacle(box(4, 3, 5, 4)) }
        for update = 1, 400 do
          assert(copy:restore(crowd:encode()))
          for i, each in ipairs { crowd, copy } do
            if update % 8 < 5 then crates[i]:move_to(4.5 + update / 80, 3.5) end
            each:get("player"):set_position(6, 19 - update / 30)
            each:update(1 / 25)
          end
          assert.is_true(crowd:encode() == copy:encode(), update)
        end
      end
    )
  end

  it("is restored in place, keeping the handles whose ids survive", function()
    local crowd, _, agents = helpers.bustle()
    run(crowd, 1)
    local bytes, kept = crowd:encode(), agents[20]
    kept.data = "mine"
    run(crowd, 2)
    local expected = { agents[30]:position() }
    agents[1]:remove()
    agents[30]:remove()
    local again = crowd:add { position = { 3, 3 }, id = "agent 30" } -- in another slot
    local newcomer = crowd:add { position = { 3, 3 } }
    assert.equal(crowd, crowd:restore(bytes))
    assert.same({ 300, "mine" }, { #crowd, crowd:get("agent 20").data })
    assert.equal(again, crowd:get "agent 30")
    assert.equal("Agent(removed)", tostring(newcomer))
    assert.equal("Agent(removed)", tostring(agents[1]))
    assert.equal(1, crowd:get(1):id())
    run(crowd, 2)
    assert.same(expected, { again:position() })
  end)

  it("is refused whole when it is damaged", function()
    local crowd, zone = helpers.bustle()
    local bytes = crowd:encode()
    run(crowd, 1)
    local before = crowd:encode()
    for _, bad in ipairs { "", "PRWC", bytes:sub(1, -2), bytes:sub(1, 999) .. "?" .. bytes:sub(1001), zone:encode() } do
      local restored, message = crowd:restore(bad)
      assert.is_nil(restored)
      assert.matches("crowd", message)
    end
    assert.matches("version 9", select(2, crowd:restore("PRWC\9" .. bytes:sub(6))))
    assert.is_true(before == crowd:encode())
  end)

  it("puts its agents on the nearest ground of a zone that has changed", function()
    local crowd = helpers.floor()
    crowd:add({ position = { 20, 9 }, id = "scout" }):move_to(38, 10)
    run(crowd, 0.1)
    local _, other = helpers.floor { box(15, 8, 25, 15) }
    local copy = assert(prowl.crowd.decode(crowd:encode(), { zone = other }))
    assert.is_true(other:contains(copy:get "scout"))
    assert.same({ arrived = 1 }, (run(copy, 10)))
  end)

  for version = 2, 3 do
    it("opens from version " .. version, function()
      local crowd = assert(prowl.crowd.decode(fixture(version), { zone = helpers.house() }))
      local waits = {}
      for agent in crowd:each() do
        waits[agent:waiting() or "nothing"] = true
      end
      assert.same({ agent = true, passage = true, link = true, door = true, nothing = true }, waits)
      assert.same(
        { 21, true, "pursue" },
        { #crowd, crowd:get("player"):settings().driven, crowd:get("hunter"):order() }
      )
      assert.same({ "iron" }, crowd:get(18):settings().keys)
      run(crowd, 60)
      for id = 1, 18 do
        assert.equal("arrived", crowd:get(id):state())
      end
    end)
  end

  it("traps a walker whose ground has since been covered", function()
    local zone = assert(prowl.zone.from_shapes { walkable = { box(0, 0, 40, 40) } })
    local crowd = prowl.crowd.new(zone, { defaults = { radius = 0.4, speed = 3 } })
    local walker = crowd:add { position = { 5, 5 } }
    walker:move_to(35, 35)
    run(crowd, 0.3)
    local bytes, before = crowd:encode(), { walker:position() }
    zone:add_obstacle(box(-5, -5, 55, 55))
    assert(crowd:restore(bytes))
    run(crowd, 0.3)
    assert.same(before, { walker:position() })
  end)

  it("opens from version 1", function()
    local _, zone = helpers.floor { box(19, -1, 21, 15) }
    local crowd = assert(prowl.crowd.decode(fixture(1), { zone = zone }))
    local scout, dog = crowd:get "scout", crowd:get(1)
    assert.same({ 2, "moving", "follow", 38, 2 }, { #crowd, scout:state(), dog:order(), scout:goal() })
    assert.same({ 0.25, 4, { water = false } }, { dog:radius(), dog:speed(), dog:settings().costs })
    helpers.await(crowd, scout, "arrived", 20)
    assert.is_true(helpers.distance(dog, scout) < 3)
    assert.equal(0.4, crowd:add({ position = { 2, 2 } }):radius())
  end)
end)
