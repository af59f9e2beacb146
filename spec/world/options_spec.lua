local B = require "prowl.behaviour"
local check = require "prowl.check"
local raises = require "spec.support.raises"

describe("the option reader", function()
  local schema = check.schema "radius:length! behaviour:text order:loop|random lit:flag turn:angle"
  local function read(given) return (check.read("try", given, schema)) end

  it("copies what is given, and keeps false", function()
    local given = { radius = 2, order = "loop", lit = false, turn = 4 * math.pi }
    assert.same(given, read(given))
    assert.are_not.equal(given, read(given))
  end)

  it("names the option that was meant", function()
    for typed, meant in pairs { behavior = "behaviour", raduis = "radius", Order = "order", lt = "lit" } do
      raises(
        ("try: unknown option '%s' (did you mean '%s'?)"):format(typed, meant),
        function() read { [typed] = 1 } end
      )
    end
    raises("unknown option 'colour'; use \"radius\", ", function() read { colour = 1 } end)
  end)

  it("says what each option must be", function()
    raises("'radius' must be a positive number, got nil", function() read {} end)
    raises("'radius' must be a positive number, got NaN", function() read { radius = 0 / 0 } end)
    raises('\'order\' must be "loop" or "random", got 3', function() read { radius = 1, order = 3 } end)
    raises("'options' must be a table of options, got 5", function() read(5) end)
  end)

  it("tells degrees from radians", function()
    raises("for degrees write math.rad(-90)", function() read { radius = 1, turn = -90 } end)
    raises("behaviour.guard: 'look' must be an angle in radians, got 45; for", function() B.guard { look = 45 } end)
  end)
end)
