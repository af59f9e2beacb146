local helpers = require "spec.path.helpers"
local maze = require "spec.path.maze"
local prowl = require "prowl"
local raises = require "spec.support.raises"
local seeded = require "spec.support.random"

local level = maze.new(seeded(5), 40, 0.25, true)

local function trips(zone, count)
  local list = {}
  for i = 1, count do
    list[i] = { from = { zone:random_point { seed = i } }, to = { zone:random_point { seed = 1000 + i } } }
  end
  list[2].to = { -5, -5 }
  return list
end

local function outcome(path, reason) return type(path) == "userdata" and path:coordinates() or path or reason end

describe("zone:start_search", function()
  it("gives what find_path gives, a little at a time", function()
    local zone, most_steps = helpers.zone_of(level), 0
    for i, trip in ipairs(trips(zone, 40)) do
      local options = { method = i % 3 == 0 and "funnel" or "shortest" }
      local job, steps, progress = zone:start_search(trip.from, trip.to, options), 1, 0
      while not job:step(5) do
        assert(job:progress() >= progress and job:progress() < 1)
        steps, progress = steps + 1, job:progress()
        zone:find_path(trip.to, trip.from)
      end
      assert.equal(1, job:progress())
      assert.same(outcome(zone:find_path(trip.from, trip.to, options)), outcome(job:result()))
      most_steps = math.max(most_steps, steps)
    end
    assert.is_true(most_steps > 10)
  end)

  it("is finished by result, and outlives the last reference to its zone", function()
    local zone = helpers.zone_of(level)
    local trip = trips(zone, 2)[1]
    local path = assert(zone:find_path(trip.from, trip.to))
    local expected, job = path:coordinates(), zone:start_search(trip.from, trip.to, { into = path })
    zone:find_path(trip.from, trip.from, { into = path })
    zone = nil -- luacheck: ignore 311
    collectgarbage()
    assert.equal(path, job:result())
    assert.same(expected, path:coordinates())
    raises("job:step: 'budget' must be a number, 1 or more, got 0", function() job:step(0) end)
  end)
end)

describe("zone:find_paths #threads", function()
  it("gives what find_path gives, on any number of threads", function()
    for threads = 1, 3 do
      local zone = helpers.zone_of(level)
      local list = trips(zone, 80)
      for _ = 1, 2 do
        local found = zone:find_paths(list, { threads = threads })
        assert.equal("goal_off_mesh", found[2])
        for i, trip in ipairs(list) do
          assert.same(outcome(zone:find_path(trip.from, trip.to)), outcome(found[i]))
        end
        zone:prepare()
      end
    end
  end)

  it("reuses the list and the Paths that it is given", function()
    local zone = helpers.zone_of(level)
    local found = zone:find_paths(trips(zone, 9))
    local first = found[1]
    assert.equal(found, zone:find_paths(trips(zone, 3), { into = found }))
    assert.equal(3, #found)
    assert.equal(first, found[1])
    raises("trip 1 must be a table", function() zone:find_paths { 1 } end)
    raises("'to' must be a 2D point", function() zone:find_paths { { from = { 1, 1 } } } end)
  end)
end)

describe("preparing", function()
  local function lengths(zone)
    local list = {}
    for i, path in ipairs(zone:find_paths(trips(zone, 60))) do
      list[i] = type(path) == "string" and path or ("%.8f"):format(path:length())
    end
    return list
  end

  it("can be spread over frames, while searches go on", function()
    local zone = helpers.zone_of(level)
    local expected, job, steps, progress = lengths(zone), zone:start_prepare(), 0, 0
    while not job:step(2000) do
      assert(job:progress() >= progress and job:progress() < 1 and not zone:is_prepared())
      steps, progress = steps + 1, job:progress()
      if steps == 3 then assert.same(expected, lengths(zone)) end
    end
    assert.is_true(steps > 10)
    assert.equal(zone, job:result())
    assert.same({ true, 1 }, { zone:is_prepared() })
    assert.same(expected, lengths(zone))
  end)

  it("can be saved, in a form that later releases read", function()
    local zone = assert(prowl.zone.load "spec/fixtures/formats/indexed-2.json")
    local bare = assert(prowl.zone.load("spec/fixtures/formats/indexed-2.json", { index = false }))
    assert.is_true((zone:is_prepared()))
    for _, trip in ipairs(trips(zone, 200)) do
      assert.same(outcome(bare:find_path(trip.from, trip.to)), outcome(zone:find_path(trip.from, trip.to)))
    end
  end)

  it("can be sent to the background #threads", function()
    local zone = helpers.zone_of(level)
    local expected = lengths(zone)
    assert.equal(zone, zone:prepare { background = true })
    assert.same(expected, lengths(zone))
    assert.is_true((zone:sync():is_prepared()))
    assert.same(expected, lengths(zone))
  end)

  it("stops when its zone is collected #threads", function()
    local zones = setmetatable({ helpers.zone_of(level):prepare { background = true } }, { __mode = "v" })
    collectgarbage()
    collectgarbage()
    assert.is_nil(zones[1])
  end)
end)
