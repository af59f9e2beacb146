local plain = require "prowl.world.plain"
local random = require "prowl.world.random"

describe("plain data", function()
  local function round_trip(value) return assert(plain.decode((plain.encode { value })))[1] end

  it("has the same bytes on every Lua, whatever the order of its keys", function()
    local data = { 1, -3, "a\0b", [true] = false, B = 0.5, a = { "B", 300 } }
    local bytes = "\7\3\3\11\3\5\5\3a\0b" .. "\2\1" .. "\5\1B\4\0\0\0\0\0\0\224\63" .. "\5\1a\7\2\0\9\3\3\216\4"
    assert.equal(bytes, (plain.encode(data)))
    assert.same(data, plain.decode(bytes))
  end)

  it("keeps a float a float, but seals and digests it as the whole number that it is", function()
    assert.near(1.6e19, round_trip(4e9) * round_trip(4e9), 1e6)
    assert.same({ tostring(2.0), "2" }, { tostring(round_trip(2.0)), tostring(round_trip(2)) })
    assert.equal(plain.seal { 2, [3] = 4000000000 }, plain.seal { 2.0, [3] = 4e9 })
    assert.equal(plain.digest { 2 }, (plain.digest { 2.0 }))
    assert.are_not.equal(plain.digest { 2 }, (plain.digest { 2.5 }))
  end)

  it("keeps every number exactly", function()
    local draw = require "spec.support.random"(1)
    for _, number in ipairs { 0.1 + 0.2, 5e-324, 1.7976931348623157e308, -2 ^ 63, 2 ^ 63, math.maxinteger } do
      assert.equal(number, round_trip(number))
    end
    for _ = 1, 500 do
      local number = draw.number(-1, 1) * 10 ^ draw.integer(-300, 300)
      assert.equal(number, round_trip(number))
    end
    assert.equal(-math.huge, 1 / round_trip(-1 / math.huge))
    assert.are_not.equal(round_trip(0 / 0), round_trip(0 / 0))
  end)

  it("keeps shared tables shared, at any depth", function()
    local shared, deep = {}, {}
    shared.self = shared
    for _ = 1, 5000 do
      deep = { deep }
    end
    for _, copy in ipairs { round_trip { shared, shared, deep }, (plain.copy { shared, shared, deep }) } do
      assert.is_true(copy[1] == copy[2] and copy[1].self == copy[1] and copy[1] ~= shared)
    end
  end)

  it("leaves out, and names, what is not plain", function()
    local copy, problem = plain.copy { kept = 1, inner = { callback = print } }
    assert.same({ kept = 1, inner = {} }, copy)
    assert.matches("'callback'", problem)
    assert.same({ 1 }, round_trip { 1, [print] = 2, object = setmetatable({}, {}) })
  end)

  it("refuses malformed bytes", function()
    local cut, nil_key, nan_key = "\7\2\0\11", "\7\0\1\0\11", "\7\0\1\4" .. ("\255"):rep(8) .. "\11"
    local unknown, long, surplus = "\7\1\0\9\2", "\7\1\0\5\9a", "\7\0\0\0"
    for _, bytes in ipairs { "", "\11", cut, nil_key, nan_key, unknown, long, surplus, ("\7\1\0"):rep(99) .. "\1" } do
      local data, problem = plain.decode(bytes)
      assert.is_nil(data, bytes)
      assert.matches("bad data", problem)
    end
  end)
end)

describe("the seeded generator", function()
  it("gives the same numbers on every Lua", function()
    local generator, rolls = random.new(-7), {}
    for i = 1, 3 do
      rolls[i] = random.integer(generator, 1, 1000000)
    end
    assert.same({ 422335, 478638, 907002 }, rolls)
  end)

  it("spreads the first numbers of neighbouring seeds evenly, and unrelated", function()
    local counts, previous = {}, 0
    for seed = 1, 1600 do
      local roll = random.integer(random.new(seed), 0, 3)
      counts[previous * 4 + roll], previous = (counts[previous * 4 + roll] or 0) + 1, roll
    end
    for pair = 0, 15 do
      assert.near(100, counts[pair], 40)
    end
  end)
end)
