-- Many sets of keys share a few views of the zone.
local helpers = require "spec.crowd.helpers"
local prowl = require "prowl"
local random = require "spec.support.random"
local box, run = helpers.box, helpers.run

local SIDE, PITCH, NAMES = 4, 8, { "a", "b", "c", "d", "e", "f" }

-- Rooms in a square, with a doorway between each two. `fill(zone, shape, key)` puts something in each.
local function rooms(inset, fill)
  local walkable, doorways, dice = {}, {}, random(5)
  for cell = 0, SIDE * SIDE - 1 do
    local x, y, along = cell % SIDE * PITCH, math.floor(cell / SIDE) * PITCH, dice.number(0.5, 4)
    walkable[#walkable + 1] = box(x, y, x + 7, y + 7)
    if x > 0 then
      walkable[#walkable + 1] = box(x - 1, y + along, x, y + along + 2)
      doorways[#doorways + 1] = box(x - 0.6, y + along, x - 0.4, y + along + 2)
    end
    if y > 0 then
      walkable[#walkable + 1] = box(x + along, y - 1, x + along + 2, y)
      doorways[#doorways + 1] = box(x + along, y - 1.2, x + along + 2, y + 0.2)
    end
  end
  local zone = assert(prowl.zone.from_shapes { walkable = walkable, radius = inset })
  for _, shape in ipairs(doorways) do
    fill(zone, shape, dice.pick(NAMES))
  end
  return zone
end

local function add_door(zone, shape, key) zone:add_door(shape, { keys = key }) end

-- The keys that a number's bits stand for, as a list and as a set.
local function keys_of(bits)
  local list, set = {}, {}
  for i, name in ipairs(NAMES) do
    if math.floor(bits / 2 ^ (i - 1)) % 2 == 1 then
      list[#list + 1], set[name] = name, true
    end
  end
  return list, set
end

local function somewhere(dice)
  local function coordinate() return dice.integer(0, SIDE - 1) * PITCH + dice.number(1.5, 5.5) end
  return { coordinate(), coordinate() }
end

describe("with many sets of keys", function()
  for _, clearance in ipairs { 0, 0.3 } do
    it("paths are those of a zone walled up for each, with a clearance of " .. clearance, function()
      local zone, dice, bytes = rooms(0, add_door), random(1), {}
      local crate = zone:add_obstacle(box(-1, -1, 1, 1))
      for bits = 1, 63 do
        local list, set = keys_of(bits * 37 % 64)
        local walled = rooms(0, function(other, shape, key) return set[key] or other:add_obstacle(shape) end)
        crate:move_to(somewhere(dice))
        walled:add_obstacle(box(-1, -1, 1, 1), { position = crate })
        for _ = 1, 3 do
          local from, to = somewhere(dice), somewhere(dice)
          local found = zone:find_path(from, to, { keys = list, clearance = clearance })
          local right = walled:find_path(from, to, { clearance = clearance })
          assert.near(right and right:length() or -1, found and found:length() or -1, 1e-6)
          assert.equal(right ~= nil, zone:reachable(from, to, { keys = list, clearance = clearance }))
        end
        bytes[bits] = zone:info().bytes
      end
      assert.is_true(bytes[63] < 1.5 * bytes[36], bytes[63] / bytes[36])
    end)
  end

  for _, inset in ipairs { 0, 0.4 } do
    it("agents get just where their keys let them, and resume from a save, with an inset of " .. inset, function()
      local zone, dice, bytes, reaches = rooms(inset, add_door), random(2), {}, {}
      local crowd = prowl.crowd.new(zone, { defaults = { radius = 0.4, speed = 6 } })
      for bits = 1, 63 do
        assert(crowd:add { position = somewhere(dice), keys = (keys_of(bits)), id = bits })
        bytes[bits] = zone:info().bytes
      end
      assert.equal(bytes[36], bytes[63])
      -- They go one at a time, since anybody may slip through a door that another has opened.
      for bits = 63, 1, -1 do
        if bits % 3 > 0 then crowd:get(bits):remove() end
      end
      for agent in crowd:each() do
        local goal = somewhere(dice)
        local path = zone:find_path(agent, goal, { keys = agent:settings().keys, clearance = 0.4 - inset })
        agent:move_to(goal)
        helpers.await(crowd, agent, path and "arrived" or "unreachable", path and 8 + path:length() / 3 or 30)
        reaches[path ~= nil] = true
      end
      assert.same({ [true] = true, [false] = true }, reaches)

      for agent in crowd:each() do
        agent:move_to(somewhere(dice))
      end
      run(crowd, 1.5)
      local copy = assert(prowl.crowd.decode(crowd:encode(), { zone = assert(prowl.zone.decode(zone:encode())) }))
      assert.same((run(crowd, 25)), (run(copy, 25)))
      assert.equal(helpers.hash(crowd), helpers.hash(copy))
      for agent in crowd:each() do
        assert.is_nil(agent:order())
      end
    end)
  end

  it("a search finds room for its view when all that the zone keeps are in use", function()
    local crowd, zone = helpers.floor { box(29, -1, 31, 9), box(29, 11, 31, 21) }
    zone:add_door(box(29.9, 9, 30.1, 11), { keys = "iron" })
    for hundredths = 11, 60 do
      crowd:add { position = { 5, 5 }, clearance = hundredths / 100 }
    end
    assert.near(36, zone:find_path(2, 10, 38, 10, { keys = "iron", clearance = 0.7 }):length(), 1e-9)
    assert.equal(50, #crowd)
  end)

  it("an agent takes a door that lies far off the straight way, if that is the shortest", function()
    for _, gap in ipairs { 19, 21 } do -- the way round is long, or there is none
      local crowd, zone = helpers.floor { box(29, -1, 31, 9), box(29, 11, 31, gap) }
      zone:add_door(box(29.9, 9, 30.1, 11), { keys = "iron" })
      local agent = crowd:add { position = { 28, 1 }, keys = "iron" }
      agent:move_to(32, 1)
      run(crowd, 0.1)
      local shortest = zone:find_path(28, 1, 32, 1, { keys = "iron", clearance = agent:settings().clearance })
      assert.near(shortest:length(), agent:path():length(), 0.3)
    end
  end)

  it("an agent that goes nowhere near a door needs no view for its keys", function()
    local crowd, zone = helpers.floor { box(4, 4, 6, 16) }
    for i = 1, 40 do
      zone:add_door(box(38, i / 2 - 0.4, 39, i / 2 - 0.1), { keys = "key " .. i })
      crowd:add { position = { 1 + i % 2, i / 2.1 }, keys = "key " .. i, radius = 0.2 }
    end
    run(crowd, 0.1)
    local cut = zone:stats().obstacles.count
    for agent in crowd:each() do
      agent:move_to(9, 10)
    end
    run(crowd, 1)
    assert.equal(cut, zone:stats().obstacles.count)
  end)

  it("an agent turns back when the lock ahead is changed, and sets off again when it gets the key", function()
    local crowd, zone = helpers.floor { box(29, -1, 31, 9), box(29, 11, 31, 21) }
    local door = zone:add_door(box(29.9, 9, 30.1, 11), { keys = "iron" })
    local agent = crowd:add { position = { 2, 2 }, keys = "iron" }
    agent:move_to(38, 18)
    run(crowd, 1)
    door:set_keys "gold"
    assert.same({ cut_off = 1 }, (run(crowd, 0.2)))
    agent:set { keys = { "iron", "gold" } }
    helpers.await(crowd, agent, "arrived", 16)
  end)
end)
