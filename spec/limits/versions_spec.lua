-- Each saved format refuses a newer version by name. The fixtures of version 1 are never renewed.
local inputs = require "spec.fuzz.inputs"
local make = require "spec.limits.inputs"
local prowl = require "prowl"
local support = require "spec.formats.support"

local function as_version_9(save) return make.seal(save:sub(1, 4) .. "\9" .. save:sub(6, -9)) end

local function refused(text, result, message)
  assert.is_nil(result)
  assert.matches(text, message, 1, true)
end

describe("a newer version is refused by name in", function()
  it("a zone", function()
    local newer = support.edit(support.read "indexed-1.json", '"version":1', '"version":9')
    refused("saved as version 9, and this Prowl reads up to", prowl.zone.decode(newer))
  end)

  it("a zone's index, which can then be left out", function()
    local newer = support.read("indexed-1.json"):gsub(
      '("index":")([^"]*)',
      function(key, index) return key .. inputs.to_base64(as_version_9(inputs.from_base64(index))) end
    )
    refused("the saved index has version 9, and this Prowl reads up to", prowl.zone.decode(newer))
    assert.is_false((assert(prowl.zone.decode(newer, { index = false })):is_prepared()))
  end)

  it("an exported OBJ", function()
    local newer = support.edit(make.field(10):encode { format = "obj" }, "o prowl[v1,", "o prowl[v9,")
    refused("line 3: the settings in the object's name have version 9, and this Prowl", prowl.zone.decode(newer))
    refused("have version 9", prowl.zone.decode(support.edit(newer, "o prowl", "g prowl")))
  end)

  it("a crowd", function()
    local newer = as_version_9(make.fixture "crowd-1.bin")
    refused("the saved crowd has version 9", prowl.crowd.decode(newer, { zone = make.field(40) }))
  end)

  it(
    "a fog",
    function() refused("the saved fog has version 9", prowl.fog.decode(as_version_9(make.fixture "fog-1.bin"))) end
  )

  it("a world", function()
    local newer = support.edit(make.fixture "world-1.save", "prowl-world 1", "prowl-world 9")
    local world = prowl.world.new { zone = make.field(10) }
    refused("the world was saved in version 9", world:restore(newer))
    refused("the saved world has version 9", world:restore(as_version_9(make.fixture "world-2.save")))
  end)
end)

describe("version 1 opens", function()
  local function assert_yard(zone)
    assert.same({ 2, "xy", 0 }, { zone:info().dimensions, zone:info().plane, zone:info().inset })
    assert.near(20 * 10 - 4 - 2, zone:info().area, 1e-9)
    assert.is_false(zone:can_walk(9, 1, 11, 1))
    assert.is_false(zone:reachable(1, 1, 19, 9, { costs = { ["deep water"] = false } }))
  end

  it("as a zone whose index gives the shortest paths, with the ground that sight crosses", function()
    local zone = assert(prowl.zone.load(support.path "indexed-1.json"))
    local bare = assert(prowl.zone.load(support.path "indexed-1.json", { index = false }))
    assert_yard(zone)
    assert.is_true((zone:is_prepared()))
    for seed = 1, 200 do
      local from, to = { zone:random_point { seed = seed } }, { zone:random_point { seed = -seed } }
      assert.near(bare:find_path(from, to):length(), zone:find_path(from, to):length(), 1e-9)
    end
    local fog = prowl.fog.new { zone = zone }
    assert.same({ true, false }, { fog:line_of_sight(12, 5, 16, 5), fog:line_of_sight(3, 5, 7, 5) })
  end)

  it("as an exported OBJ, and so does a name without a version", function()
    assert_yard(assert(prowl.zone.load(support.path "exported-1.obj")))
    assert_yard(assert(prowl.zone.decode(support.edit(support.read "exported-1.obj", "[v1,", "["))))
  end)
end)
